"""Work out what a command would do, by reading it and every script and task that it starts."""

import re
import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from setpoint.model.survey import Purpose
from setpoint.scan import known_programs, node_workspace
from setpoint.scan.ci_branches import shell_in_ci
from setpoint.scan.ecosystems import python
from setpoint.scan.ecosystems.project import Install
from setpoint.scan.repo_files import RepoFiles, join, once
from setpoint.scan.runners.registry import RUNNERS
from setpoint.scan.runners.task import Task
from setpoint.scan.shell import ASSIGNMENT, after_options, operands, option, simple_commands

_MAX_DEPTH = 12
_RUNNER_OF = {program: runner for runner in RUNNERS.values() for program in runner.PROGRAMS}
_KNOWN = [(re.compile(rf"(?:{each.pattern})(?= |$)"), each) for each in known_programs.PROGRAMS]
_INSTALL = re.compile("|".join(rf"(?P<{name}>{how})(?= |$)" for name, how in known_programs.INSTALLS.items()))


@dataclass
class Effect:
    purposes: set[Purpose] = field(default_factory=set)
    ecosystems: set[str] = field(default_factory=set)
    tools: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    """Those that must be on PATH."""
    installs: list[Install] = field(default_factory=list)
    task_names: list[str] = field(default_factory=list)
    unsafe: bool = False
    """It publishes, deploys, rewrites files, needs root or never ends."""
    alters_project: bool = False
    heavy: bool = False
    reads_venv: bool = False
    """It would lint the `.venv` that a loop's setup makes in the tree."""
    runs_every_environment: bool = False
    """tox or nox, with no environment named."""
    checked: set[tuple[str, str]] = field(default_factory=set)
    """The ecosystem and the folder or file of each tool that it starts."""
    skipped_in_ci: set[str] = field(default_factory=set)
    """Tools that it starts only outside CI."""


@once
def effect_of(repo_files: RepoFiles, script: str, cwd: str) -> Effect:
    """In CI, as every command of a loop runs. What is unsafe anywhere is unsafe."""
    in_ci = _Reading(repo_files, in_ci=True)
    in_ci.script(script, cwd, _Place(0, on_path=True))
    if in_ci.has_branched:
        whole = _Reading(repo_files, in_ci=False)
        whole.script(script, cwd, _Place(0, on_path=True))
        in_ci.effect.unsafe |= whole.effect.unsafe
        in_ci.effect.skipped_in_ci = whole.effect.tools - in_ci.effect.tools
    return in_ci.effect


class _Place(NamedTuple):
    depth: int
    on_path: bool
    """False inside `uv run`, a package script and the like, which bring their own programs."""


class _Reading:
    def __init__(self, repo_files: RepoFiles, in_ci: bool) -> None:
        self.repo_files = repo_files
        self.in_ci = in_ci
        self.has_branched = False
        self.effect = Effect()
        self.seen: set[tuple[str, str]] = set()

    def script(self, script: str, cwd: str, place: _Place) -> None:
        if (script, cwd) in self.seen or place.depth > _MAX_DEPTH:
            return
        self.seen.add((script, cwd))
        here, taken = cwd, shell_in_ci(script) if self.in_ci else script
        self.has_branched |= taken != script
        for words in simple_commands(taken):
            if words[0] in ("cd", "pushd", "popd"):
                moved = (join(start, words[-1]) for start in (here, cwd))
                here = next((folder for folder in moved if folder in self.repo_files.folders), cwd)
            else:
                self.command(words, here, place._replace(depth=place.depth + 1))

    def command(self, words: list[str], cwd: str, place: _Place) -> None:
        if not words or place.depth > _MAX_DEPTH or self._shell_script(words, cwd, place):
            return None
        program, effect = _program_name(words[0]), self.effect
        if re.fullmatch(r"python[\d.]*|coverage", program):
            effect.ecosystems.add("python")
            module = next((i for i, word in enumerate(words) if re.fullmatch(r"-\w?m", word)), None)
            rest = words[module + 1 :] if module else after_options(words[1:], "-W -X")
            if rest and (module or rest[0].endswith(".py")):
                effect.programs |= {program} if place.on_path else set()
                inner = place._replace(depth=place.depth + 1, on_path=place.on_path and bool(module))
                return self.command(rest, cwd, inner)
        if place.on_path and program not in known_programs.WRAPPERS and not words[0].startswith("./"):
            effect.programs.add(program)
        arguments = [word for word in words[1:] if not (program == "cargo" and word.startswith("+"))]
        words = [program, *arguments]
        if program not in ("echo", "printf"):
            self._judge(words, cwd, place)
            self._follow(words, cwd, place._replace(depth=place.depth + 1))
        return None

    def _shell_script(self, words: list[str], cwd: str, place: _Place) -> bool:
        if words[0] in ("sh", "bash"):
            if inline := option(words, "-c", "-ec"):
                self.script(inline, cwd, place)
                return True
            words = after_options(words[1:]) or words
        path = join(cwd, words[0])
        if not self.repo_files.has(path) or path.endswith(("gradlew", "mvnw")):
            return False
        content = self.repo_files.text(path)
        if not (path.endswith(".sh") or re.match(r"#!.*\b(ba|z|da)?sh\b", content)):
            return False
        self._task(Task(path.rpartition("/")[2].removesuffix(".sh"), "", content, cwd, ""), place)
        self.effect.unsafe |= bool(known_programs.REWRITES.match(" ".join(words)))
        return True

    def _judge(self, words: list[str], cwd: str, place: _Place) -> None:
        line, effect = " ".join(words)[:500], self.effect
        alters = bool(known_programs.ALTERS_PROJECT.match(line))
        if words[0] == "rm":
            alters = any(join(cwd, word) in self.repo_files.folders - {"."} for word in operands(words[1:]))
        if words[0] == "flake8" and set(operands(words[1:])) <= {"."}:
            settings = (self.repo_files.text(join(cwd, name)) for name in (".flake8", "setup.cfg", "tox.ini"))
            effect.reads_venv |= ".venv" not in " ".join([line, *settings])
        refusals = (
            known_programs.PUBLISHES,
            known_programs.NEEDS_ROOT,
            known_programs.REWRITES,
            known_programs.NEVER_ENDS,
        )
        effect.alters_project |= alters
        effect.unsafe |= alters or any(refusal.match(line) for refusal in refusals)
        effect.heavy |= bool(known_programs.HEAVY.match(line))
        if install := _INSTALL.match(line):
            effect.purposes.add("install")
            if place.on_path:
                effect.installs.append(Install(str(install.lastgroup), tuple(words), cwd))
            return
        for pattern, known in _KNOWN:
            if match := pattern.match(line):
                effect.purposes.add(known.purpose)
                effect.ecosystems |= {known.ecosystem} - {""}
                effect.tools |= {match.expand(known.tool)} - {""}
                effect.checked |= {(known.ecosystem, place) for place in self._places(words, cwd, known)}
                effect.heavy |= known.purpose == "test" and known_programs.names_heavy_tests(words)
                if known.reads_only_with:
                    effect.unsafe |= not set(known.reads_only_with.split()) & set(words)
                elif words[0] == "ruff" and not {"--no-fix", "--diff"} & set(words):
                    effect.unsafe |= python.ruff_fixes(self.repo_files, cwd)
                return

    def _places(self, words: list[str], cwd: str, known: known_programs.Program) -> list[str]:
        """Where a linter looks. Tests and type checkers follow imports, so they reach their whole folder."""
        paths = (join(cwd, word) for word in operands(words[1:], "--config -c --exclude --ignore-path"))
        named = [path for path in paths if path in self.repo_files.folders]
        return named if named and known.purpose in ("lint", "format") else [cwd]

    def _follow(self, words: list[str], cwd: str, place: _Place) -> None:
        program, effect = words[0], self.effect
        if program in known_programs.WRAPPERS:
            rest = after_options(words[1:], known_programs.WRAPPERS[program])
            return self.command([word for word in rest if not ASSIGNMENT.match(word)], cwd, place)
        inside = place._replace(on_path=False)
        if (runner := _RUNNER_OF.get(program)) and (tasks := runner.called(self.repo_files, cwd, words)):
            before = set(effect.ecosystems)
            for task in tasks:
                self._task(task, inside if runner.ECOSYSTEM else place)
            if runner is RUNNERS["pre-commit"]:  # it installs what each hook needs, in any language
                effect.ecosystems = before
            effect.ecosystems |= {runner.ECOSYSTEM} - {""}
            effect.tools |= {program} & {"tox", "nox", "pre-commit"}
            effect.runs_every_environment |= program in ("tox", "nox") and not option(
                words, "-e", "-f", "-s", "--session"
            )
            return None
        for start, (ecosystem, valued) in known_programs.LAUNCHERS.items():
            if words[: start.count(" ") + 1] == start.split():
                effect.ecosystems.add(ecosystem)
                rest = after_options(words[start.count(" ") + 1 :], valued)
                return self.command(rest, join(cwd, option(words, "--directory") or "."), inside)
        if (program in node_workspace.MANAGERS and program != "npm") or words[:2] == ["npm", "exec"]:
            rest = after_options(words[1:], "--filter -F")
            rest = after_options(rest[1:]) if rest[:1] in (["exec"], ["dlx"], ["run"], ["x"]) else rest
            self.script(shlex.join(rest), cwd, inside)
        return None

    def _task(self, task: Task, place: _Place) -> None:
        effect = self.effect
        effect.task_names.append(task.name)
        effect.unsafe |= bool(known_programs.UNSAFE_NAME.search(task.name))
        effect.heavy |= bool(known_programs.HEAVY_NAME.search(task.name))
        before, effect.purposes = effect.purposes, set()
        self.script(task.script, task.cwd, place)
        named = known_programs.named_purpose(task.name)
        if named == "build":  # a build may well run a compiler that can also check types
            effect.purposes = effect.purposes - {"types", "lint", "format"} | {named}
        elif named == "types":  # and tests of the annotations are not the test suite
            effect.purposes = effect.purposes - {"test"} | {named}
        elif named and not effect.purposes - {"build", "install"}:
            effect.purposes.add(named)
        effect.purposes |= before


def _program_name(word: str) -> str:
    """`ruff` for `.venv/bin/ruff`, `${PREFIX}ruff`, `ruff@0.6.1` and Hatch's `lint:ruff`."""
    name = re.sub(r"^\$\{\w+\}(?=.)", "", word).rpartition("/")[2]
    return re.sub(r"(@|==).*|^\w+:", "", name) or word
