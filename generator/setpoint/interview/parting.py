"""What was written, and what is left for a person to do."""

from collections import Counter
from collections.abc import Iterator

from setpoint.interview.screen import wrapped
from setpoint.model.loop import RUNTIME_DIR, Loop

_SETTING = "Allow GitHub Actions to create and approve pull requests"


def written_lines(loop: Loop, written: list[str]) -> list[str]:
    """A folder whose files nobody reads one by one stands as a single line."""
    folders = (f"{RUNTIME_DIR}/", f"{loop.skill_dir}/")
    places = Counter(
        next((each for each in folders if path.startswith(each)), path) for path in sorted(written)
    )
    return [f"  {place}" + (f"  ({files} files)" if files > 1 else "") for place, files in places.items()]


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
    yield "Try one cycle here. It ends in a local branch:", f"setpoint run {loop.name}"
    for secret in loop.secret_names:
        what = "the agent's key" if secret == loop.actuator.key_name else "a secret that loop.yml names"
        yield f"Store {what}:", f"gh secret set {secret}"
    if not loop.github.token:
        yield f'On GitHub, under Settings > Actions > General, tick\n"{_SETTING}".', ""
    yield "Commit the files and merge them into the default branch.\nNothing runs before that.", ""
    yield "Check the repository's settings:", "setpoint check --github"
