"""A design in its repository: where the loop's files are, and which paths are its business."""

from pathlib import Path

from setpoint.model.design import Design, Texts, Token
from setpoint.model.path_patterns import covered, literal

LOOPS_DIR = ".github/loops"
RUNTIME_DIR = f"{LOOPS_DIR}/runtime"
MEMORY_DIR = ".github/agent-memory"
SKILL_DIRS = (".claude/skills", ".agents/skills")


def loop_folder(name: str) -> str:
    return f"{LOOPS_DIR}/{name}"


def loop_config_path(name: str) -> str:
    return f"{loop_folder(name)}/loop.yml"


class Loop(Design, frozen=True, kw_only=True):
    """A design in its place. Paths are relative to the repository's root."""

    root: Path
    """The folder that holds the loop's own files. The code that it works on may be in another tree."""
    neighbours: Texts = ()
    """Patterns for the files of the repository's other loops."""
    only: Texts | None = None
    """When set, a measurement covers just these files."""
    sandboxed: bool = False
    """When set, the project's commands run in the actuator's sandbox, since they may run its edits."""

    @property
    def folder(self) -> str:
        return loop_folder(self.name)

    @property
    def config_path(self) -> str:
        return loop_config_path(self.name)

    @property
    def scripts_dir(self) -> str:
        return self.paths.scripts or self.folder

    @property
    def skill_dir(self) -> str:
        own = (f"{home}/{self.name}" for home in SKILL_DIRS)
        usual = f"{skills_home(self.root)}/{self.name}"
        return self.paths.skill or next((path for path in own if (self.root / path).is_dir()), usual)

    @property
    def memory_path(self) -> str:
        return self.paths.memory or f"{MEMORY_DIR}/{self.name}.md"

    @property
    def workflow_path(self) -> str:
        return f".github/workflows/loop-{self.name}.yml"

    @property
    def dampener_path(self) -> str:
        return f".github/workflows/loop-{self.name}-dampener.yml"

    @property
    def relay_path(self) -> str:
        return f".github/workflows/loop-{self.name}.relay.yml"  # no loop's name holds a dot

    @property
    def status_name(self) -> str:
        return f"setpoint/{self.name}"

    def script_path(self, part: str) -> str:
        return f"{self.scripts_dir}/{part}.py"

    @property
    def label(self) -> str:
        return self.flow.label or f"loop:{self.name}"

    @property
    def branch_prefix(self) -> str:
        return self.flow.branch_prefix or f"loop/{self.name}/"

    @property
    def own_files(self) -> Texts:
        """Patterns for every file that belongs to a loop, this one or another."""
        scripts = map(self.script_path, ("sensor", "controller", "actuator"))
        workflows = (self.workflow_path, self.dampener_path, self.relay_path)
        paths = (LOOPS_DIR, MEMORY_DIR, self.skill_dir, self.memory_path, *scripts, *workflows)
        return (*map(literal, paths), *self.neighbours)

    def counted(self, paths: list[str]) -> list[str]:
        """Those of the paths whose findings count."""
        inside = self._within(self.scope.measure or self.scope.change, paths)
        companions = covered(self.scope.also, inside) if self.scope.also else ()
        return [path for path in inside if path not in companions]

    def changeable(self, paths: list[str]) -> list[str]:
        """Those of the paths that the actuator may edit."""
        return self._within(self.scope.change, paths)

    def companions(self, paths: list[str]) -> list[str]:
        """Those of the paths that it may edit beside a fix."""
        return self._within(self.scope.also, paths)

    def _within(self, patterns: Texts, paths: list[str]) -> list[str]:
        inside = covered(patterns, paths)
        inside -= covered(self.scope.exclude, inside) | covered(self.own_files, inside)
        return [path for path in paths if path in inside]

    @property
    def secret_names(self) -> Texts:
        """Every secret that the design names. A program gets only those that its own command names."""
        commands = (
            *self.setup,
            *self.verify.commands,
            self.sensor.run,
            self.actuator.run,
            self.actuator.codemod,
        )
        token = self.github.token or Token()
        names = [self.actuator.key_name, (self.reviewer or self.actuator).key_name]
        names += [token.secret, token.app_key_secret, self.github.checkout.token]
        names += [self.github.index.secret] if self.github.index else []
        names += [name for command in commands if command for name in command.secrets]
        return tuple(dict.fromkeys(filter(None, names)))


def skills_home(root: Path) -> str:
    """The folder in which this repository keeps skills."""
    # A link into a virtual environment dangles in a fresh clone.
    free = next((home for home in SKILL_DIRS if not (root / home).is_symlink()), SKILL_DIRS[0])
    return next((home for home in SKILL_DIRS if (root / home).is_dir()), free)
