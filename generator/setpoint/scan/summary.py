"""A survey as people read it, in 80 columns."""

import textwrap
from collections.abc import Iterable, Iterator

from setpoint.model.design import Command
from setpoint.model.survey import Survey
from setpoint.scan.history import SOURCE
from setpoint.text.words import count

WIDTH = 80
_LABEL = 13
_SHOWN = 6


def summary(survey: Survey) -> str:
    """What was found, with the commands that a loop on the main language would start with."""
    main, ready = survey.conventions, survey.defaults_for()
    expected = {
        f'titles like "{main.title_prefix}"': main.title_prefix and (main.conventional_titles or SOURCE),
        "a sign-off": main.sign_off,
        "signed commits": main.signed_commits,
        "a changelog fragment": main.changelog_fragments,
        "a template": main.pr_template,
        "code owners": main.codeowners,
        "an autofix bot": main.autofix_bot,
        "a stale bot": main.stale_bot,
    }
    has_ci = any(tool.enforced for tool in survey.tool_details)
    idle = [
        name for name in survey.tools if not any(t.enforced for t in survey.tool_details if t.name == name)
    ]
    policy = survey.ai_policy
    rows = {
        "Branch": [survey.default_branch],
        "Languages": _listed(f"{each.name} ({count(each.files, 'file')})" for each in survey.languages),
        "Managers": _listed(survey.package_managers),
        "Packages": _listed(dict.fromkeys(each.path for each in survey.packages if each.path != ".")),
        "Toolchains": _listed(
            f"{each.name} {_version(each.version, each.version_file)}" for each in survey.toolchains
        ),
        "Tools": _listed((name for name in survey.tools if not has_ci or name not in idle), 20)
        + [f"not run by CI: {line}" for line in _listed(idle, 20) if has_ci],
        "CI": _listed(survey.ci) or ["none found"],
        "Setup": list(_commands(survey, ready.setup)),
        "Checks": list(_commands(survey, ready.checks)) or ["none found"],
        "Left out": _listed(survey.generated + survey.vendored),
        "PRs have": [f"{what} ({path})" for what, path in expected.items() if path],
        "Agent files": _listed(survey.agent_files),
        "Skills": [survey.skills_dir],
        "Loops": _listed(survey.loops),
        "AI policy": [f'"{policy.sentence}" ({policy.path}:{policy.line})'] if policy else [],
        "Warnings": list(survey.warnings),
    }
    return "\n".join(row(label, entries) for label, entries in rows.items() if entries)


def row(label: str, entries: Iterable[str]) -> str:
    """Entries beside a label, each on lines of its own."""
    lines = [
        line
        for entry in entries
        for line in textwrap.wrap(entry, WIDTH - _LABEL, subsequent_indent="  ", break_on_hyphens=False)
    ]
    return label.ljust(_LABEL) + ("\n" + " " * _LABEL).join(lines)


def _listed(names: Iterable[str], limit: int = _SHOWN) -> list[str]:
    every = list(names)
    more = f" and {len(every) - limit} more" if len(every) > limit else ""
    return [", ".join(every[:limit]) + more] if every else []


def _version(version: str | None, file: str | None) -> str:
    return " and ".join(version.split("\n")) if version else f"from {file}"


def _commands(survey: Survey, commands: Iterable[Command]) -> Iterator[str]:
    sources = {(offer.command, offer.cwd): offer.source for offer in survey.install + survey.validation}
    for command in commands:
        first, _, rest = command.run.partition("\n")
        notes = [f"in {command.cwd}" if command.cwd != "." else "", sources.get((command.run, command.cwd))]
        note = ", ".join(filter(None, notes))
        yield first + (" ..." if rest else "") + (f"  ({note})" if note else "")
