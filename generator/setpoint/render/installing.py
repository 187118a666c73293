"""Put a loop into a repository, and bring its generated files up to date."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from setpoint import __version__
from setpoint.config.load import load_loop, loop_names, readable_loops
from setpoint.errors import UsageError
from setpoint.model.loop import SKILL_DIRS, Loop
from setpoint.model.skill_text import SkillText
from setpoint.render import checks, contents, exemptions, git_status, runtime, writer
from setpoint.render.contents import Changes
from setpoint.render.header import state, version_of
from setpoint.render.loop_file import loop_yml
from setpoint.system import log


def install(
    loop: Loop,
    skill_text: SkillText | None = None,
    source: bytes | None = None,
    design_only: bool = False,
    with_skill: bool = False,
) -> list[str]:
    """Write a new loop's files and return their paths. `source` is the user's own `loop.yml`, kept as typed.

    A user's file that is already there is kept and used. A loop that has only its design can be completed.
    `with_skill` counts the skill as part of the design.
    """
    root, config = loop.root, source or loop_yml(loop).encode()
    path = root / loop.config_path
    if os.path.lexists(path) and (_is_live(loop) or not path.is_file() or path.read_bytes() != config):
        help = f"choose another name, or take that loop out with `setpoint remove {loop.name}`"
        raise UsageError(f'the name "{loop.name}" is in use: {loop.config_path} exists', help)
    for clash in checks.collisions(loop):
        raise UsageError(clash.message, clash.help)

    loop = _with_trackable_skill(loop)
    first = contents.user_files(loop, skill_text) | exemptions.config_files(loop)
    if design_only:
        first = {path: first[path] for path in first if with_skill and path.startswith(f"{loop.skill_dir}/")}
    generated = contents.design_file(loop) if design_only else _generated(root, [loop], config)
    written = _write(root, {loop.config_path: config} | first, generated, force=False)
    for name in first:
        if name not in written:
            log.warn(f"{name} was already there; the loop uses it as it is")
    for problem in (*checks.ignored(root, written), *checks.named_paths(loop)):
        log.warn(f"{problem.path}: {problem.message}; {problem.help}")
    return written


def update(root: Path, names: Sequence[str] | None = None, force: bool = False) -> list[str]:
    """Render the named loops, or all, and return the paths that were written or deleted.

    `force` overwrites generated files that were edited by hand. A user's file is written only if missing.
    """
    loops = [_with_trackable_skill(load_loop(root, name)) for name in names or loop_names(root)]
    first = {path: content for loop in loops for path, content in contents.user_files(loop).items()}
    generated = _generated(root, loops) if loops else {}
    return _write(root, first, generated | ({} if names else contents.orphans(root, loop_names(root))), force)


def _generated(root: Path, loops: list[Loop], new_config: bytes = b"") -> Changes:
    names = [loop.name for loop in loops]
    others = [name for name in loop_names(root) if name not in names]
    hosted = [loop.name for loop in (*readable_loops(root, but=names), *loops) if loop.runtime.install]
    files = runtime.common_files(root, new_config) | runtime.no_vendored_files(root)
    files |= runtime.hosted_files() if hosted else dict.fromkeys(runtime.hosted_files())
    if set(hosted) != {*names, *others}:
        files |= runtime.vendored_files()
    # A workflow works only with the runtime that it was rendered for.
    if any(content and state(root / path, content) in ("stale", "edited") for path, content in files.items()):
        loops = [*loops, *filter(_is_live, (load_loop(root, name) for name in others))]
    return {path: new for loop in loops for path, new in contents.generated_files(loop).items()} | files


def _write(root: Path, first: dict[str, bytes], generated: Changes, force: bool) -> list[str]:
    states = {path: state(root / path, content) for path, content in generated.items()}
    for path in sorted(states, key=lambda path: states[path] != "newer"):
        if states[path] in ("newer", "foreign") or (states[path] == "edited" and not force):
            problem = checks.about(root, path, states[path])
            raise UsageError(f"{path} {problem.message}", problem.help)
    missing = {path: content for path, content in first.items() if not os.path.lexists(root / path)}
    changes = missing | {path: content for path, content in generated.items() if states[path] != "current"}
    earlier = {version_of(root / path) for path in generated} - {None, __version__}
    writer.apply(root, changes)
    git_status.note_written(root, missing.values())
    if earlier:
        log.say(f"upgraded from Setpoint {', '.join(sorted(map(str, earlier)))} to {__version__}")
    return list(changes)


def _is_live(loop: Loop) -> bool:
    return version_of(loop.root / loop.workflow_path) is not None


def _with_trackable_skill(loop: Loop) -> Loop:
    """Many repositories ignore `.claude/`. A skill there would never reach CI, so use the other home."""
    if loop.paths.skill or (loop.root / loop.skill_dir).exists():
        return loop
    folders = [loop.skill_dir, *(f"{home}/{loop.name}" for home in SKILL_DIRS)]
    ignored = git_status.ignored(loop.root, [f"{folder}/SKILL.md" for folder in folders])
    folder = next((folder for folder in folders if f"{folder}/SKILL.md" not in ignored), loop.skill_dir)
    return loop if folder == loop.skill_dir else replace(loop, paths=replace(loop.paths, skill=folder))
