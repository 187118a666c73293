"""The scripts that a check runs through make, a package script, another task runner or a shell script."""

import posixpath
import re
from collections.abc import Iterator

from setpoint.model.design import Command
from setpoint.scan.known_programs import LAUNCHERS, WRAPPERS
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.registry import RUNNERS
from setpoint.scan.shell import ASSIGNMENT, after_options, operands, option, simple_commands
from setpoint.system.git import Repo

_RUNNER_OF = {program: runner for runner in RUNNERS.values() for program in runner.PROGRAMS}
_SHELLS = ("sh", "bash", "dash", "zsh", "source", ".")
_INTERPRETER = re.compile(r"python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|go")
_NODE_LAUNCHERS = dict.fromkeys(["pnpm exec", "npm exec", "pnpm", "yarn"], "")
_DEEPEST = 8


class _Committed(RepoFiles):
    """The files as a commit has them, whatever the work tree holds."""

    def __init__(self, repo: Repo, commit: str) -> None:
        super().__init__(repo.path, repo.names("ls-tree", "-r", "-z", "--name-only", commit))
        self._repo, self._commit = repo, commit

    @once
    def text(self, path: str) -> str:
        data = self._repo.read(self._commit, path) if self.has(path) else None
        return (data or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def scripts_run(repo: Repo, commit: str, commands: tuple[Command, ...]) -> dict[str, Command]:
    """Each file that is executed, with a command that leads to it. A file that is only checked is not one."""
    if not commands:
        return {}
    files = _Committed(repo, commit)
    found: dict[str, Command] = {}
    seen: set[tuple[str, str]] = set()

    def follow(command: Command, script: str, cwd: str, depth: int) -> None:
        if depth > _DEEPEST or (script, cwd) in seen:
            return
        seen.add((script, cwd))
        start = cwd
        for words in simple_commands(script):
            if words[0] == "cd":
                cwd = join(cwd, words[-1])
            for rest in _programs(words):
                runner = _RUNNER_OF.get(posixpath.basename(rest[0]))
                for task in runner.called(files, cwd, rest) if runner else ():
                    follow(command, task.script, task.cwd, depth + 1)
                # A `cd` may have been in a subshell, which has ended since.
                for path in _executed(files, rest, cwd) or _executed(files, rest, start):
                    found.setdefault(path, command)
                    if rest[0] in _SHELLS or path.endswith(".sh") or re.match(r"#!.*sh\b", files.text(path)):
                        follow(command, _from_its_folder(files.text(path), path, cwd), cwd, depth + 1)

    for command in commands:
        follow(command, command.run, join(command.cwd, "."), 0)
    return found


def _programs(words: list[str]) -> Iterator[list[str]]:
    """The command, and what each wrapper or launcher at its start hands on to."""
    while words:
        yield words
        launchers = {start: valued for start, (_, valued) in LAUNCHERS.items()} | WRAPPERS | _NODE_LAUNCHERS
        start = next((start for start in launchers if words[: start.count(" ") + 1] == start.split()), None)
        if start is None and not words[0].startswith("$"):  # a variable such as $PYTHON
            return
        rest = (
            after_options(words[start.count(" ") + 1 :], launchers[start])
            if start
            else ["python", *words[1:]]
        )
        words = [word for word in rest if not ASSIGNMENT.match(word)]


def _executed(files: RepoFiles, words: list[str], cwd: str) -> list[str]:
    program = posixpath.basename(words[0])
    names = [words[0]] if "/" in words[0] or "." in words[0] else []
    if module := _INTERPRETER.fullmatch(program) and option(words[:3], "-m"):
        names += [module.replace(".", "/") + ending for ending in (".py", "/__main__.py")]
    elif (program in _SHELLS or _INTERPRETER.fullmatch(program)) and not {"-n", "--check", "-c"} & set(
        words[1:2]
    ):
        given = [word for word in operands(words[1:], "-r --require --import --loader") if word != "run"]
        names += [name + ending for name in given[:1] for ending in ("", ".js")]
    return [join(cwd, name) for name in names if files.has(cwd, name)]


def _from_its_folder(script: str, path: str, cwd: str) -> str:
    """With the usual way in which a script names its own folder spelt out."""
    folder = posixpath.relpath(posixpath.dirname(path) or ".", cwd)
    return re.sub(r"""\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)""", folder, script)
