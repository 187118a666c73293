"""Take a loop out of a repository without losing anything of a person's."""

import tempfile
from pathlib import Path

from setpoint.config.load import load_loop, loop_names, readable_loops
from setpoint.errors import UsageError
from setpoint.model.design import Actuator, Scope, Sensor, SetPoint
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import matches
from setpoint.model.value import Value
from setpoint.render import contents, git_status, runtime, writer
from setpoint.render.header import state
from setpoint.system.files import write_whole
from setpoint.system.git import Repo


class Removal(Value, frozen=True):
    removed: list[str]
    kept: list[str]
    """Files left in place: they hold uncommitted work, or something else may use them."""
    saved: dict[str, str]
    """Files that had to go although they held uncommitted work, and where each one's copy is."""


def remove(root: Path, name: str) -> Removal:
    """Delete what git or Setpoint can bring back. The runtime goes with the last loop."""
    loop = _loop(root, name)
    generated = [f"{loop.folder}/DESIGN.md", loop.workflow_path, loop.dampener_path, loop.relay_path]
    if loop_names(root) == [name]:
        generated += [*runtime.common_files(root), *runtime.no_vendored_files(root), *runtime.hosted_files()]
    states = {path: state(root / path, None) for path in generated}
    # While these stay, the loop is still there.
    going = [loop.config_path, *(path for path in states if states[path] not in ("current", "foreign"))]
    precious = [path for path in going if states.get(path) != "stale" and not _can_be_restored(loop, path)]

    theirs = [path for path in _user_files(loop) if path not in going]
    spare = [
        path
        for path in theirs
        if _can_be_restored(loop, path) and not _is_shared(loop, path) and not _was_adopted(loop, path)
    ]
    saved = _save(root, name, precious) if precious else {}
    writer.apply(root, dict.fromkeys([*going, *spare]))
    return Removal(sorted([*going, *spare]), [path for path in theirs if path not in spare], saved)


def _loop(root: Path, name: str) -> Loop:
    try:
        return load_loop(root, name)
    except UsageError:
        if name not in loop_names(root):
            raise
    # A broken loop.yml must not make a loop impossible to remove. Its files are sought in the usual places.
    sensor, actuator = Sensor("command"), Actuator("command")
    return Loop(name=name, set_point=SetPoint(), scope=Scope(()), sensor=sensor, actuator=actuator, root=root)


def _user_files(loop: Loop) -> list[str]:
    paths = {loop.root / path for path in (loop.memory_path, *map(loop.script_path, contents.SCRIPTS))}
    for folder in (loop.root / loop.folder, loop.root / loop.skill_dir):
        paths |= {folder} if folder.is_symlink() else set(folder.rglob("*"))
    return sorted(p.relative_to(loop.root).as_posix() for p in paths if p.is_symlink() or p.is_file())


def _can_be_restored(loop: Loop, path: str) -> bool:
    if (loop.root / path).is_symlink() or not writer.real_name(loop.root, path):
        return False
    if git_status.is_as_written(loop.root, path):
        return True
    # A memory file that was chosen by hand may be a page of the team's, such as AGENTS.md.
    return path != loop.paths.memory and git_status.is_committed(loop.root, path)


def _is_shared(loop: Loop, path: str) -> bool:
    others = readable_loops(loop.root, but=[loop.name])
    return any(
        path in (other.memory_path, *map(other.script_path, contents.SCRIPTS))
        or matches((f"/{other.skill_dir}/",), path)
        for other in others
    )


def _was_adopted(loop: Loop, path: str) -> bool:
    """A skill or script that the team had before the loop may have other uses."""
    return git_status.predates(loop.root, path, loop.config_path)


def _save(root: Path, name: str, paths: list[str]) -> dict[str, str]:
    home = Repo(root).git_dir / "setpoint/removed"
    home.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=home, prefix=f"{name}-"))
    copies = {path: folder / Path(path).name for path in paths}
    for path, copy in copies.items():
        write_whole(copy, (root / path).read_bytes())
    return {path: str(copy) for path, copy in copies.items()}
