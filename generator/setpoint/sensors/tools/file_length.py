"""Text files of more lines than a limit."""

from setpoint.config.typed_yaml import decode_text
from setpoint.model.loop import Loop
from setpoint.model.sensor_options import FileLength
from setpoint.sensors.adapter import Hit, NoFiles, Reading, Traits, is_binary, options
from setpoint.sensors.tool_run import ToolRun


def traits(loop: Loop) -> Traits:
    return Traits(
        describe=f"files of more than {options(loop, FileLength).max_lines:,} lines",
        tradeoff="Instant and for any language, but length only hints at a file with too many jobs: "
        "a reviewer must judge whether a split makes sense.",
        per_file=True,
    )


def read(tool_run: ToolRun) -> Reading:
    limit = options(tool_run.loop, FileLength).max_lines
    hits, binaries = [], set()
    for path in tool_run.files:
        data = tool_run.contents(path)
        length = len(decode_text(data).removesuffix("\n").split("\n"))
        if is_binary(data):
            binaries.add(path)
        elif length > limit:
            message = f"{length:,} lines, {length - limit:,} over the limit of {limit:,}"
            hits.append(Hit(path, None, "file-length", message, length - limit))
    if len(binaries) == len(tool_run.files):
        raise NoFiles("the scope holds no text file", "correct `scope`")
    return Reading(hits, tool_run.files)
