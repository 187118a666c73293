"""What was written, and what is left for a person to do."""

from collections import Counter
from collections.abc import Iterator

from setpoint.design.cloud_settings import cloud_of
from setpoint.design.output import wrapped
from setpoint.model.loop import RUNTIME_DIR, Loop
from setpoint.render.design_md import files_to_review

_SETTING = "Allow GitHub Actions to create and approve pull requests"


def written_lines(loop: Loop, written: list[str]) -> list[str]:
    """The few files that a reviewer should read come first. A folder of the rest stands as a single line."""
    to_read = [path for path in (f"{loop.folder}/DESIGN.md", *files_to_review(loop)) if path in written]
    folders = (f"{RUNTIME_DIR}/", f"{loop.skill_dir}/references/")
    rest = Counter(
        next((each for each in folders if path.startswith(each)), path)
        for path in sorted(written)
        if path not in to_read
    )
    lines = ["  A reviewer should read:", *(f"    {path}" for path in to_read)]
    lines += ["  The rest needs no close reading:"] * bool(rest)
    return lines + [f"    {place}" + f"  ({files} files)" * (files > 1) for place, files in rest.items()]


def next_steps(loop: Loop, design_only: bool) -> list[str]:
    lines = []
    for number, (step, command) in enumerate(_steps(loop, design_only), 1):
        lines.append(f"  {number}." + wrapped(step, 5)[4:])
        lines += [f"       {command}"] * bool(command)
    return lines


def _steps(loop: Loop, design_only: bool) -> Iterator[tuple[str, str]]:
    if design_only:
        yield f"Read {loop.folder}/DESIGN.md, and edit loop.yml beside it.", ""
        yield "Write the rest of the loop:", f"setpoint init --from {loop.config_path} --yes"
        return
    yield "Try one cycle here. A verified fix becomes a local branch:", f"setpoint run {loop.name}"
    if cloud := cloud_of(loop):
        subject = f"repo:OWNER/REPO:environment:{loop.github.environment}"
        yield f"{cloud.trust}, for the subject {subject} only. Setpoint's docs/sign-in.md says how.", ""
    for secret in loop.secret_names:
        what = "the agent's key" if secret == loop.actuator.key_name else "a secret that loop.yml names"
        yield f"Store {what}:", f"gh secret set {secret}"
    if not loop.github.token:
        yield f'On GitHub, under Settings > Actions > General, tick\n"{_SETTING}".', ""
    yield "Commit the files and merge them into the default branch.\nNothing runs before that.", ""
    yield "Check the repository's settings:", "setpoint check --github"
