"""What a loop's checks leave unchecked, as far as reading them tells."""

from collections import defaultdict
from collections.abc import Iterator

from setpoint.model.loop import Loop
from setpoint.model.path_patterns import holds
from setpoint.model.survey import language_of
from setpoint.scan.command_effects import Effect, effect_of
from setpoint.scan.languages import ecosystem_of
from setpoint.scan.repo_files import RepoFiles, join
from setpoint.system.git import Repo
from setpoint.text.words import some

_ADD = "add the project's tests or linters for it to `verify.commands`"


def blind_spots(loop: Loop, repo: Repo) -> Iterator[tuple[str, str]]:
    """Each as a message and its help."""
    if "validation" in loop.verify.relax:
        return
    if not loop.verify.commands:
        yield "a change has no check to pass", "add your tests to `verify.commands`"
        return
    repo_files = RepoFiles(repo.path, repo.files())
    checks = [(each, effect_of(repo_files, each.run, join(each.cwd, "."))) for each in loop.verify.commands]
    unchecked = defaultdict(list)
    for path in loop.changeable(repo_files.files):
        if language := language_of(path):
            is_checked = any(_reaches(effect, ecosystem_of(language), path) for _, effect in checks)
            unchecked[language].append("" if is_checked else path)
    for language, paths in unchecked.items():
        if all(paths):
            yield f"no check covers the {language} code in the scope, such as {paths[0]}", _ADD
    run = {tool for _, effect in checks for tool in effect.tools}
    for command, effect in checks:
        if lost := sorted(effect.skipped_in_ci - run):
            yield (
                f"`{command.run}` behaves differently in CI: there it skips {some(lost)}",
                "add a command that runs what it skips to `verify.commands`",
            )


def _reaches(effect: Effect, ecosystem: str, path: str) -> bool:
    """A command that the scan cannot read is given the benefit of the doubt."""
    if effect.programs & {"pre-commit", "prek"}:
        return True
    if effect.checked:
        return any(own in (ecosystem, "") and holds(place, path) for own, place in effect.checked)
    return not (effect.purposes and effect.ecosystems) or ecosystem in effect.ecosystems
