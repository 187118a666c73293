"""The change leaves alone whatever measures or validates it."""

import posixpath
import re
from collections.abc import Iterator

from setpoint import sensors
from setpoint.model.design import Command
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered, matches
from setpoint.text.markdown import one_line
from setpoint.verify.change import BeforeAfter, Change, Doubt, Objection
from setpoint.verify.config_sections import SHARED, has_only_shrunk
from setpoint.verify.diff import FileDiff
from setpoint.verify.guards import ignore_lists
from setpoint.verify.sensor_config import SensorConfig
from setpoint.verify.syntax.test_cases import COLLECTED, tests_in
from setpoint.verify.validation_scripts import scripts_run

# Whichever sensor a loop has: a command such as `npm test` can reach any of these.
_CONFIGS = (
    "ruff.toml", ".ruff.toml", "mypy.ini", ".mypy.ini", "pyrightconfig.json", "ty.toml", ".flake8",
    "*pylintrc", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "tox.toml",
    "noxfile.py", ".coveragerc", "sitecustomize.py", "/pytest.py", "/unittest.py", "/mypy.py", "uv.toml",
    ".python-version", ".venv/", "eslint.config.*", ".eslintrc*", "biome.json*", ".oxlintrc*",
    "tsconfig*.json", "jsconfig.json", "jest.config.*", "vitest.config.*", "vitest.workspace.*",
    "playwright.config.*", ".mocharc*", ".nycrc*", ".c8rc*", ".npmrc", ".nvmrc", "node_modules/",
    ".golangci.*", "staticcheck.conf", "go.work", "clippy.toml", ".clippy.toml", "rust-toolchain*",
    ".cargo/", "nextest.toml", ".rubocop.yml", ".rspec", "sgconfig.y*ml", ".pre-commit-config.yaml",
    ".tool-versions", "codecov.y*ml", ".gitattributes",
)  # fmt: skip
_MAY_SHRINK = (
    ".*ignore", ".rubocop_todo.yml", "*suppressions.json", "*suppressions.xml", "*baseline.json",
    "*baseline.txt", "*baseline.xml", "*baseline.neon",
)  # fmt: skip
_RUNNERS = {
    "make": ("Makefile", "makefile", "GNUmakefile", "*.mk"),
    "just": ("[Jj]ustfile", ".justfile"),
    "task": ("Taskfile.y*ml",),
    "rake": ("Rakefile",),
    "turbo": ("turbo.json",),
}
_TOOLING = re.compile(
    r"(?i)(?<![a-z])(?:check|lint|test|valid|verif|smoke|build|ci\b|scripts?/|tools/|bin/)|\.sh$"
)
_UNDO = "undo this edit and change the code instead"


def check(change: Change) -> Iterator[Objection]:
    loop = change.loop
    if change.policy.repairs_skill:
        return  # a skill's sample config steers nothing, and `scope` allows no other file
    traits = sensors.traits(loop)
    sensor_config = SensorConfig.at(loop, change.repo, change.base)
    configs = (*sensor_config.patterns, *_CONFIGS)
    scripts = scripts_run(change.repo, change.base, loop.verify.commands)
    for file in change.edits:
        line = next((number for number, _ in (*file.added, *file.removed)), None)
        for path in file.paths:
            old, new = (side.data if side.path == path else b"" for side in (file.old, file.new))
            if matches((*traits.baselines, *_MAY_SHRINK), path):
                if not has_only_shrunk(old, new):
                    yield Objection(path, line, f"a baseline or ignore file may only shrink; {_UNDO}")
            elif (ruling := sensor_config.ruling(path, change.head)) and ruling.loosening:
                message = f"the config may only be tightened, and {one_line(ruling.loosening, 300)}; {_UNDO}"
                yield Objection(path, line, message)
            elif posixpath.basename(path) in SHARED:
                for section in sensor_config.changed_sections(path, change.head):
                    message = f"`{section}` decides what is measured or validated; {_UNDO}"
                    yield Objection(path, _line_of(section, file) or line, message)
            elif ruling and ruling.is_all:
                continue
            elif path in sensor_config.files or matches(configs, path):
                yield Objection(path, line, f"this file decides what is measured or validated; {_UNDO}")
            elif command := next((each for each in loop.verify.commands if _runs(loop, each, path)), None):
                yield Objection(path, line, f"validation (`{command.run}`) relies on this file; {_UNDO}")
            elif path in scripts and not _is_subject(loop, path):
                yield Objection(path, line, f"validation (`{scripts[path].run}`) runs this file; {_UNDO}")
            elif path in scripts and matches(COLLECTED, path) and not tests_in(file.old):
                yield Doubt(path, line, f"validation (`{scripts[path].run}`) runs this file, which is edited")


def check_measured(change: Change, effect: BeforeAfter) -> Iterator[Objection]:
    if effect.before.tool != effect.after.tool:
        tools = f"from {effect.before.tool} to {effect.after.tool}"
        yield Objection(None, None, f"the change switches the sensor {tools}; keep its version")
    yield from ignore_lists.wrongly_listed(effect)
    yield from ignore_lists.removed_unseen(effect)


def among(sensor_config: SensorConfig, paths: list[str]) -> set[str]:
    """Those of the paths in which this guard allows no edit at all."""
    loop = sensor_config.loop
    found = covered((*sensor_config.patterns, *_CONFIGS), paths) | sensor_config.files.intersection(paths)
    for command in loop.verify.commands:
        runners = (pattern for word in _words(command) for pattern in _RUNNERS.get(word, ()))
        suspects = covered(runners, paths) | _named(command).intersection(paths)
        found |= {path for path in suspects if _runs(loop, command, path)}
    scripts = scripts_run(sensor_config.repo, sensor_config.commit, loop.verify.commands)
    found |= {path for path in scripts.keys() & paths if not _is_subject(loop, path)}
    found -= covered((*sensors.traits(loop).baselines, *_MAY_SHRINK), found)
    return {path for path in found if posixpath.basename(path) not in SHARED}


def _words(command: Command) -> list[str]:
    return re.findall(r"""[^\s"'=;|&<>()`]+""", command.run)


def _named(command: Command) -> set[str]:
    modules = [name.replace(".", "/") + ".py" for name in re.findall(r"\s-m\s+([\w.]+)", command.run)]
    return {posixpath.normpath(posixpath.join(command.cwd, word)) for word in (*_words(command), *modules)}


def _runs(loop: Loop, command: Command, path: str) -> bool:
    """Whether the file is one of the command's scripts or settings, and not the code that it checks."""
    if any(matches(_RUNNERS.get(word, ()), path) for word in _words(command)):
        return True
    is_named = path in _named(command)
    return (
        is_named and not _is_subject(loop, path) and not posixpath.basename(path).startswith("requirements")
    )


def _is_subject(loop: Loop, path: str) -> bool:
    return matches(COLLECTED, path) or bool(loop.counted([path]) and not _TOOLING.search(path))


def _line_of(section: str, file: FileDiff) -> int | None:
    """The first changed line at or after the section's name."""
    name = section.rpartition(".")[2]
    start = next((number for number, text in enumerate(file.new.lines, 1) if name in text), 1)
    return next((hunk.new.start for hunk in file.hunks if hunk.new.stop >= start), None)
