"""Turn a preset, or any `loop.yml` with gaps, into a whole design for one repository."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from msgspec.structs import replace

from setpoint.config.constraints import regex_problem
from setpoint.config.load import read_design
from setpoint.config.typed_yaml import Document, Where, suggestion
from setpoint.errors import UsageError
from setpoint.model.design import Actuator, ActuatorKind, Design, GitHub, Scope, SetPoint, Texts
from setpoint.model.path_patterns import covered, holds, matches
from setpoint.model.sensor_kinds import KINDS, KindTraits, kind_of
from setpoint.model.survey import SUFFIXES, Defaults, Language, Survey, language_of
from setpoint.model.value import Value
from setpoint.presets.catalogue import PresetInfo, built_in
from setpoint.presets.evidence import Derived, Search, derive
from setpoint.presets.evidence.ignore_lists import LISTS
from setpoint.presets.house_rules import with_house_rules
from setpoint.presets.tool_commands import launcher, pinned
from setpoint.system.git import Repo


class _Preset(Design, frozen=True, kw_only=True):
    preset: PresetInfo = PresetInfo()


class Draft(Value, frozen=True):
    """A design that is not written yet, and what its preset knows besides."""

    design: Design
    about: PresetInfo = PresetInfo()
    from_scan: Texts = ()
    """Which of `setup`, `verify.commands` and `github.steps` the preset left to the scan."""
    given: Texts = ()
    """The keys that the preset sets, such as `flow.fix_ci`. No default replaces those."""


@dataclass(frozen=True)
class TargetRepo:
    """The repository that presets are fitted to."""

    repo: Repo
    survey: Survey
    agent: ActuatorKind = "claude-code"

    @cached_property
    def files(self) -> list[str]:
        return self.repo.files()

    @cached_property
    def derived(self) -> dict[str, Derived]:
        return {each.name: each for each in derive(Search(self.repo, self.survey))}

    def load(self, name: str) -> Draft:
        """The preset of that name, built in or derived from this repository; or else the one in that file."""
        known = built_in()
        path = known.get(name.strip().lower(), Path(name))
        if not path.exists():
            if PurePath(name).suffix or "/" in name:
                raise UsageError(f"there is no file {name}", "give a preset's file, or a built-in one's name")
            return self._derived(name)
        if path.is_dir():
            raise UsageError(f"{name} is a folder", "name the preset's file in it")
        return self.fit(path.read_bytes(), name)

    def _derived(self, name: str) -> Draft:
        if found := self.derived.get(name.strip().lower()):
            return self.fit(found.text, found.name)
        if name.strip().lower() in LISTS:
            help = "to count a list that is there by design, set `sensor.count_ignored` in a loop of your own"
            raise UsageError(f"{name} found no ignore list to work off in this repository", help)
        raise UsageError(f'there is no preset named "{name}"', suggestion(name, [*built_in(), *self.derived]))

    def fit(self, data: bytes, file_name: str) -> Draft:
        """Whatever the file says stands. Generated and vendored code is left out in any case."""
        document = Document(data, file_name)
        given = document.read(dict[str, Any])
        about = _about(document)
        kind = document.read(str, ("sensor", "kind")).strip().lower() if _has(given, "sensor", "kind") else ""
        traits = KINDS.get(kind, KINDS["command"])  # an unknown kind is reported when the design is read
        about = replace(about, languages=about.languages or traits.languages)
        languages = about.languages_in(self.survey)
        if about.languages and not languages and not _has(given, "scope", "change"):
            raise UsageError(
                f"{file_name} is for {' or '.join(about.languages)}, and this repository has no such code",
                "`setpoint scan` lists the presets that fit",
            )

        document.gaps = self._gaps(kind) | {("name",): _name_from(file_name)}
        # A file that names no language and no tool may be about anything, such as the docs.
        scope = (
            self._scope(about, languages, traits) if "preset" in given or about.languages else Scope((".",))
        )
        document.gaps |= {("scope",): scope, ("scope", "change"): scope.change}
        if not _has(given, "scope", "change"):
            document.gaps["scope", "measure"] = scope.measure
        if "preset" in given and about.counts != "coverage":
            document.gaps["dampener",] = "advisory"
        read = read_design(document, _Preset)

        unwanted = [*about.leave_out, *self.survey.generated, *self.survey.vendored]
        if not _has(given, "scope", "change"):
            unwanted = [*scope.exclude, *unwanted]
        within = [path for path in self.files if matches((*read.scope.change, *read.scope.measure), path)]
        own = read.scope.exclude if _has(given, "scope", "exclude") else ()
        exclude = tuple(dict.fromkeys([*own, *_in_use(unwanted, within)]))
        design = Design(**{key: getattr(read, key) for key in Design.__struct_fields__})
        is_given = {
            "setup": given.get("setup") is not None,
            "verify.commands": _has(given, "verify", "commands"),
            "github.steps": _has(given, "github", "steps"),
        }
        from_scan = tuple(key for key in is_given if not is_given[key])
        keys = tuple(
            f"{part}.{key}" for part in given if isinstance(given[part], dict) for key in given[part]
        )
        design = replace(design, scope=replace(read.scope, exclude=exclude))
        design = with_house_rules(design, self.survey, self.files, keys)
        return self.equipped(Draft(design, about, from_scan, keys))

    def equipped(self, draft: Draft) -> Draft:
        """With the setup, checks and workflow steps that suit the code in its scope."""
        design, ready = draft.design, self.defaults_for(draft.design, draft.about)
        if "setup" in draft.from_scan:
            runs_pytest = design.sensor.kind == "coverage" and not design.sensor.run
            design = replace(design, setup=ready.setup + (ready.coverage or ()) * runs_pytest)
        if "verify.commands" in draft.from_scan:
            checks = tuple(pinned(check, self.survey) for check in ready.checks)
            design = replace(design, verify=replace(design.verify, commands=checks))
        if "github.steps" in draft.from_scan:
            design = replace(design, github=replace(design.github, steps=ready.steps))
        return replace(draft, design=design)

    def defaults_for(self, design: Design, about: PresetInfo) -> Defaults:
        """Those of the languages and the projects that the design's scope holds."""
        scope, wanted = design.scope, about.languages or kind_of(design.sensor).languages or SUFFIXES
        inside = covered((*scope.change, *scope.measure), self.files)
        code = [path for path in inside - covered(scope.exclude, inside) if language_of(path) in wanted]
        sizes = Counter(map(language_of, code))
        present = [
            replace(each, files=sizes[each.name]) for each in self.survey.languages if sizes[each.name]
        ]
        present.sort(key=lambda each: (not each.sources, -each.files))
        ready = replace(self.survey, languages=tuple(present)).defaults_for(*wanted)

        def is_needed(folder: str) -> bool:
            return not code or any(holds(folder, path) for path in code)

        checks = tuple(each for each in ready.checks if is_needed(each.cwd))
        # A check at the root may enter any project's folder.
        setup = [
            each
            for each in ready.setup
            if is_needed(each.cwd) or any(holds(check.cwd, each.cwd) for check in checks)
        ]
        offers = tuple(each for each in ready.offers if is_needed(each.cwd))
        return replace(ready, setup=tuple(setup), checks=checks, offers=offers)

    def _gaps(self, kind: str) -> dict[Where, object]:
        survey = self.survey
        return {
            ("set_point",): SetPoint(at_most=0),
            ("sensor", "run"): launcher(kind, survey),
            ("actuator",): Actuator(self.agent),
            ("actuator", "kind"): self.agent,
            ("github",): GitHub(survey.runner),
            ("github", "runner"): survey.runner,
        }

    def _scope(self, about: PresetInfo, languages: list[Language], kind: KindTraits) -> Scope:
        def patterns(of_tests: bool) -> Texts:
            pairs = [(p, each.name) for each in languages for p in (each.tests if of_tests else each.sources)]
            if kind.runs != "nothing":
                return tuple(dict.fromkeys(pattern for pattern, _ in pairs))
            return _in_use((typed for pair in pairs for typed in _typed(*pair)), self.files)

        code, tests = patterns(of_tests=False) or (".",), patterns(of_tests=True)
        if about.counts == "code":
            return Scope(code, exclude=tuple(p for each in languages for p in each.tests))
        tests = tests or ("tests/",)
        if about.counts == "tests":
            return Scope(tuple(dict.fromkeys([*tests, *code])), measure=tests)
        return Scope(tests, measure=code)


def unfitted(data: bytes, file_name: str) -> Draft:
    """A preset with stand-ins in its gaps. Raises for each mistake that it would have in any repository."""
    document = Document(data, file_name)
    document.gaps = {
        ("name",): _name_from(file_name),
        ("set_point",): SetPoint(at_most=0),
        ("scope",): Scope((".",)),
        ("scope", "change"): (".",),
        ("actuator",): Actuator(TargetRepo.agent),
        ("actuator", "kind"): TargetRepo.agent,
    }
    return Draft(read_design(document, _Preset), _about(document))


def _about(document: Document) -> PresetInfo:
    about = document.read(PresetInfo, ("preset",))
    if problem := regex_problem(about.golden):
        raise document.error(("preset", "golden"), problem, r"escape symbols, like `print\(`")
    return about


def _has(given: dict[str, Any], section: str, key: str) -> bool:
    return isinstance(given.get(section), dict) and given[section].get(key) is not None


def _name_from(file_name: str) -> str:
    path = PurePath(file_name)
    stem = path.parent.name if path.stem == "loop" and path.parent.name else path.stem
    return "-".join(re.findall(r"[a-z0-9]+", stem.lower()))


def _typed(pattern: str, language: str) -> list[str]:
    """A folder's pattern narrowed to one language's files, so that a text search skips docs and data."""
    if pattern in (".", "./", "/"):
        return [f"*{suffix}" for suffix in SUFFIXES[language]]
    if not pattern.endswith("/"):
        return [pattern]
    anywhere = "" if "/" in pattern[:-1] else "**/"
    return [f"{anywhere}{pattern}**/*{suffix}" for suffix in SUFFIXES[language]]


def _in_use(patterns: Iterable[str], files: list[str]) -> Texts:
    """Without those that match nothing, which would only lengthen the file."""
    return tuple(each for each in dict.fromkeys(patterns) if any(matches((each,), path) for path in files))
