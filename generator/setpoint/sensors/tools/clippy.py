"""Clippy. A compile error hides a crate's lints, and a file that two targets share is reported twice."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from setpoint.model.loop import Loop
from setpoint.model.sensor_options import Linter
from setpoint.sensors.adapter import Broken, Hit, Reading, Traits, by_place, described, instrument, options
from setpoint.sensors.tool_run import ToolRun
from setpoint.system.git import Repo

_CONFIGS = (
    "clippy.toml",
    ".clippy.toml",
    "Cargo.toml",
    "**/.cargo/config*",
    "rust-toolchain",
    "rust-toolchain.toml",
)
_UNKNOWN_LINT = ("E0602", "unknown_lints", "renamed_and_removed_lints")


class Span(msgspec.Struct):
    file_name: str
    line_start: int
    column_start: int
    is_primary: bool


class Code(msgspec.Struct):
    code: str


class Message(msgspec.Struct):
    message: str
    level: str
    code: Code | None = None
    spans: list[Span] = []
    children: list["Message"] = []


class Record(msgspec.Struct):
    reason: str
    message: Message | None = None
    filenames: list[str] = []
    package_id: str = ""


def traits(loop: Loop) -> Traits:
    given = options(loop, Linter)
    return Traits(
        describe=described("Clippy", given.select),
        tradeoff="The compiler's own view of the code, but it builds the project, which is slow and runs "
        "its build scripts and macros.",
        executes_code=True,
        instrument=instrument(loop, _CONFIGS, *given.args),
    )


def read(tool_run: ToolRun) -> Reading:
    given, files = options(tool_run.loop, Linter), tool_run.sources(".rs")
    tool_run.start("cargo clippy")
    manifest = tool_run.run(
        "--workspace", "--message-format=plain", program="cargo locate-project", codes=[0]
    )
    workspace = Path(manifest.out.strip()).parent
    if Repo(tool_run.tree).attempt("check-ignore", "--quiet", f"{workspace}/target/").returncode:
        tool_run.env["CARGO_TARGET_DIR"] = f"{tool_run.scratch}/target"
    with _lock_file_untouched(workspace / "Cargo.lock") as locked:
        flags = ["--workspace", "--message-format=json", *locked, *given.args]
        done = tool_run.run(*flags, *["--"] * ("--" not in given.args), *_levels(tool_run, given))
    records = tool_run.decode_lines(done, Record)
    messages = [record.message for record in records if record.message]
    if done.code or not any(record.reason == "build-finished" for record in records):
        errors = [f"\n{_place(m)}{m.message}" for m in messages if m.level.startswith("error")]
        raise tool_run.failed(done, "could not build the project" + "".join(errors[:3]))
    selected = {
        m.code.code for m in messages if m.code and (not given.select or _is_selected(m, _lints(given)))
    }
    hits = {}
    for message in messages:
        rule = message.code.code if message.code else ""
        if rule in _UNKNOWN_LINT and not message.spans:
            raise Broken(
                f"clippy: {message.message}", "name lints in `sensor.with.select` like `clippy::unwrap_used`"
            )
        if rule in selected and (span := next((span for span in message.spans if span.is_primary), None)):
            path = tool_run.path(str(workspace / span.file_name))
            hit = Hit(path, span.line_start, rule, message.message)
            hits[hit, span.column_start] = hit
    compiled = {tool_run.path(str(workspace / name)) for name in _inputs(records)}
    return Reading(by_place(hits.values()), files, set(files) - compiled)


def _levels(tool_run: ToolRun, given: Linter) -> list[str]:
    """No lint may stop the build, since that would hide those of later crates."""
    if tool_run.loop.sensor.count_suppressed:
        return ["--cap-lints=warn", *(f"--force-warn={lint}" for lint in _lints(given) or ["clippy::all"])]
    return ["--cap-lints=warn", *(f"--warn={lint}" for lint in _lints(given))]


def _lints(given: Linter) -> list[str]:
    return [lint.replace("-", "_") for lint in given.select]


def _is_selected(message: Message, lints: list[str]) -> bool:
    """A lint is named by its code, and a group of lints only in a note under the first of each kind."""
    notes = " ".join(child.message for child in message.children).replace("-", "_")
    return any(
        message.code == Code(lint) or re.search(rf"implied by `[^`]*\b{re.escape(lint)}\b", notes)
        for lint in lints
    )


def _place(message: Message) -> str:
    return "".join(f"{span.file_name}:{span.line_start}: " for span in message.spans[:1])


def _inputs(records: list[Record]) -> Iterator[str]:
    """The source files that the compiler read, from the dependency lists that it leaves beside its output."""
    for record in records:
        for output in map(Path, record.filenames if "path+file:" in record.package_id else []):
            for listing in (
                output.parent.glob(f"*-{output.stem.rpartition('-')[2]}.d") if "-" in output.stem else []
            ):
                for name in re.findall(r"(?m)^(.+):$", listing.read_text(errors="replace")):
                    yield name.replace("\\ ", " ")


@contextmanager
def _lock_file_untouched(lock: Path) -> Iterator[list[str]]:
    """Cargo writes a lock file where there is none, and updates one that is stale."""
    existed = lock.exists()
    try:
        yield ["--locked"] * existed
    finally:
        if not existed:
            lock.unlink(missing_ok=True)
