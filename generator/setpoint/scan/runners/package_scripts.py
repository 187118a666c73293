"""The scripts of package.json, as npm, pnpm, Yarn, Bun and monorepo runners start them."""

import re
import shlex
from fnmatch import fnmatchcase

from setpoint.scan import node_workspace
from setpoint.scan.lenient_yaml import text, text_table
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import after_options, operands, option

_SEVERAL = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently")
_EVERYWHERE = ("turbo", "lerna", "nx")
PROGRAMS: tuple[str, ...] = (*node_workspace.MANAGERS, *_SEVERAL, *_EVERYWHERE)
ECOSYSTEM = "node"
_VALUED = "--filter -F --workspace --prefix --cwd -C --dir --include --exclude --from --scope"
_IN_MEMBERS = {"-r", "--recursive", "--filter", "-F", "--workspace", "--workspaces", "-ws", "workspaces"}
_PLACEHOLDER = "no test specified"


@once
def tasks(repo_files: RepoFiles, folder: str) -> dict[str, Task]:
    path = join(folder, "package.json")
    scripts, manager = (
        text_table(repo_files.data(path), "scripts"),
        node_workspace.manager(repo_files, folder),
    )
    found = {}
    for name, script in scripts.items():
        # `bun test` is Bun's own test runner, and not the script of that name.
        call = (
            f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {shlex.quote(name)}"
        )
        whole = "\n".join([scripts.get(f"pre{name}", ""), scripts.get(f"post{name}", ""), script])
        if _PLACEHOLDER not in script:
            source = repo_files.source(path, '"scripts"', f'"{re.escape(name)}" *:')
            found[name] = Task(name, call, whole, folder, source)
    return found


def called(repo_files: RepoFiles, folder: str, words: list[str]) -> list[Task]:
    program, known = words[0], tasks(repo_files, folder)
    if program in _SEVERAL:
        given = [re.sub(r"^(p?npm|yarn|bun):", "", word) for word in operands(words[1:])]
        inline = [
            Task("", "", line, folder, "") for line in given if " " in line and line.split()[0] not in known
        ]
        names = [word.partition(" ")[0] for word in given]
        return [task for name, task in known.items() if any(fnmatchcase(name, n) for n in names)] + inline
    if program in _EVERYWHERE:
        return _in_members(repo_files, folder, operands(words[1:], _VALUED))
    rest = after_options(words[1:], _VALUED)
    if words[:2] == ["bun", "test"] or not rest:
        return []
    if rest[0] == "workspace":
        return _in_members(repo_files, folder, rest[2:4], "".join(rest[1:2]))
    own = words[: words.index("--")] if "--" in words else words
    if _IN_MEMBERS & {word.partition("=")[0] for word in own} or (program == "npm" and "-w" in own):
        return _in_members(repo_files, folder, operands(rest, _VALUED))
    rest = after_options(rest[1:], _VALUED) if rest[0] in ("run", "run-script") else rest
    folder = join(folder, option(own, "--prefix", "--cwd", "-C", "--dir") or ".")
    if not rest or rest[0] == "install" or words[:2] in (["npm", "ci"], ["bun", "ci"]):
        return []
    task = tasks(repo_files, folder).get(rest[0])
    extra = shlex.join(word for word in rest[1:] if word != "--")
    return [task._replace(script=f"{task.script} {extra}")] if task else []


def _in_members(repo_files: RepoFiles, folder: str, names: list[str], package: str = "") -> list[Task]:
    return [
        task
        for member in node_workspace.members(repo_files, folder)
        if package in ("", text(repo_files.data(join(member, "package.json")), "name"))
        for name, task in tasks(repo_files, member).items()
        if name in names
    ]
