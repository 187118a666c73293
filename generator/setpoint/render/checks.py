"""What can be wrong with a loop whose `loop.yml` is valid. Nothing here runs its code or uses the network."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from setpoint import __version__
from setpoint.config import constraints, skill
from setpoint.config.load import load_memory, loop_names, readable_loops
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import matches
from setpoint.model.value import Value
from setpoint.render import contents, git_status, runtime
from setpoint.render.header import State, state, version_of
from setpoint.system.git import Repo
from setpoint.text.markdown import one_line

_DIFF_LINES = 12
_FIXED = re.compile(r"@[0-9a-f]{40}|[#&]sha256=[0-9a-f]{64}")


class Problem(Value, frozen=True):
    path: str
    message: str
    help: str
    diff: str = ""
    """For drift, the start of what `render` would change."""


def problems(loop: Loop) -> list[Problem]:
    generated = _generated(loop)
    own = [loop.config_path, *contents.user_files(loop), *(path for path in generated if generated[path])]
    return [
        *drift(loop),
        *_user_files(loop),
        *named_paths(loop),
        *ignored(loop.root, own),
        *collisions(loop),
    ]


def warnings(loop: Loop) -> list[Problem]:
    """What deserves a look, but does not stop the loop."""
    found = [Problem(loop.memory_path, warning, "") for warning in load_memory(loop).warnings]
    if not loop.runtime.install and runtime.is_another_build(loop.root):
        message = f"is another build of Setpoint {__version__} than this one"
        found.append(Problem(runtime.WHEEL_PATH, message, "run `setpoint render` to vendor this one"))
    if "://" in (install := loop.runtime.install or "") and not _FIXED.search(install):
        message = "runtime.install can change under the job that holds the write token"
        found.append(
            Problem(loop.config_path, message, "end it in `@` and a whole commit id, or `#sha256=HASH`")
        )
    if loop.actuator.sign_in and not loop.github.environment:
        message = "the cloud cannot tell this loop from any other workflow on the default branch"
        found.append(Problem(loop.config_path, message, "set `github.environment`, and trust only that"))
    source = contents.script_source(loop)
    for path in map(loop.script_path, contents.SCRIPTS):
        code = (loop.root / path).read_text("utf-8", "replace") if (loop.root / path).is_file() else ""
        if "# /// script" in code and source not in code:
            message = "its header names another Setpoint than the loop's, so `uv run` may fail"
            found.append(Problem(path, message, f"make it name {source}"))
    return found


def drift(loop: Loop) -> list[Problem]:
    """The generated files that are not what `render` would write."""
    found = []
    for path, wanted in _generated(loop).items():
        now = state(loop.root / path, wanted)
        if now != "current":
            diff = _diff(loop.root / path, wanted) if now in ("stale", "edited") else ""
            found.append(about(loop.root, path, now, loop.name, diff))
    return found


def orphans(root: Path) -> list[Problem]:
    message, help = "is the workflow of a loop that is gone", "run `setpoint render` to delete it"
    return [Problem(path, message, help) for path in contents.orphans(root, loop_names(root))]


def about(root: Path, path: str, state: State, name: str = "", diff: str = "") -> Problem:
    """What to tell a person about a generated file that is not current."""
    render = f"setpoint render {name}".strip()
    message, help = {
        "missing": ("is missing", f"run `{render}`"),
        "stale": ("is out of date", f"run `{render}`"),
        "edited": ("was edited by hand", f"move the edit into loop.yml, then run `{render} --force`"),
        "newer": (
            f"is from Setpoint {version_of(root / path)}, and this is {__version__}",
            "upgrade Setpoint",
        ),
        "foreign": ("is in the way: Setpoint did not generate it", "move that file, or rename the loop"),
    }[state]
    return Problem(path, message, help, diff)


def ignored(root: Path, paths: Iterable[str]) -> list[Problem]:
    message = "is ignored by git, so CI would not have it"
    return [
        Problem(path, message, f"run `git add --force {path}`") for path in git_status.ignored(root, paths)
    ]


def collisions(loop: Loop) -> Iterator[Problem]:
    """Loops find their pull requests by label and branch, so no two may share either."""
    for other in readable_loops(loop.root, but=[loop.name]):
        prefixes = sorted([loop.branch_prefix, other.branch_prefix], key=len)
        for key, value, collides in (
            ("flow.label", loop.label, loop.label.casefold() == other.label.casefold()),
            ("flow.branch_prefix", loop.branch_prefix, prefixes[1].startswith(prefixes[0])),
            ("paths.scripts", loop.scripts_dir, loop.scripts_dir == other.scripts_dir),
        ):
            if collides:
                message = f'{key} "{value}" collides with that of the loop {other.name}'
                yield Problem(loop.config_path, message, f"give each loop its own `{key}`")


def _generated(loop: Loop) -> contents.Changes:
    files = contents.generated_files(loop) | runtime.common_files(loop.root)
    if loop.runtime.install:
        return files | runtime.hosted_files()
    if runtime.is_another_build(loop.root):
        return files
    return files | runtime.no_vendored_files(loop.root) | runtime.vendored_files()


def _diff(path: Path, wanted: bytes | None) -> str:
    if path.suffix == ".whl" or wanted is None:
        return ""
    old, new = (text.decode(errors="replace").splitlines()[1:] for text in (path.read_bytes(), wanted))
    changed = (line for line in islice(difflib.unified_diff(old, new, n=0), 2, None) if line[0] != "@")
    lines = [f"{line[0]} {one_line(line[1:], 100)}".rstrip() for line in islice(changed, _DIFF_LINES + 1)]
    return "\n".join(lines if len(lines) <= _DIFF_LINES else [*lines[:-1], "..."])


def _user_files(loop: Loop) -> Iterator[Problem]:
    missing = [path for path in contents.user_files(loop) if not (loop.root / path).is_file()]
    for path in missing:
        yield Problem(path, "is missing", f"restore it, or get a new one with `setpoint render {loop.name}`")
    for flaw in skill.flaws(loop.root / loop.skill_dir):
        if flaw.kind != "missing":
            yield Problem(f"{loop.skill_dir}/SKILL.md", flaw.message, flaw.help)
    for path in map(loop.script_path, contents.SCRIPTS):
        try:
            compile(b"" if path in missing else (loop.root / path).read_bytes(), path, "exec")
        except (SyntaxError, ValueError) as error:
            yield Problem(
                path, f"is not valid Python: {error}", "fix it, or delete it and run `setpoint render`"
            )


def named_paths(loop: Loop) -> Iterator[Problem]:
    files, own = Repo(loop.root).files(), loop.own_files

    def finds(pattern: str) -> bool:
        covered = (path for path in files if matches((pattern,), path) and not matches(own, path))
        return any((loop.root / path).exists() for path in chain([pattern.lstrip("/")], covered))

    named = [("actuator.golden", path) for path in loop.actuator.golden]
    named += [("cwd", command.cwd) for _, command in constraints.commands(loop)]
    absent = [(key, path) for key, path in named if not (loop.root / path).exists()]
    for key in ("change", "measure", "read"):
        patterns = [pattern for pattern in getattr(loop.scope, key) if not pattern.startswith("!")]
        idle = [pattern for pattern in patterns if not finds(pattern)]
        # Beside a pattern that matches, `*.tsx` may be there for files to come.
        absent += [(f"scope.{key}", p) for p in idle if idle == patterns or not re.search(r"[*?]", p)]
    for key, path in dict.fromkeys(absent):
        yield Problem(
            loop.config_path, f'{key} names "{path}", which matches no file', "fix it, or take it out"
        )
