"""What a drafted sensor has to show: findings here, the same twice, and the two examples told apart."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import asdict

from setpoint.control.pick import is_at_set_point
from setpoint.design.trial_run import agree
from setpoint.design.trial_tree import TrialTree
from setpoint.model.design import Design
from setpoint.model.measurement import Measurement
from setpoint.model.path_patterns import covered
from setpoint.model.sensor_kinds import kind_of
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.system.time_limit import SlowPatternError, pattern_time_limit
from setpoint.text.words import figure, some


def failures(draft: Draft, beside: str, target_repo: TargetRepo, trial_tree: TrialTree) -> Iterator[str]:
    """Each as a sentence for the agent. The examples are tried in the folder of the file `beside`."""
    design, skill = draft.design, draft.about.skill
    for key in ("why", "how", "not_a_fix", "skip"):
        if not asdict(skill)[key].strip():
            yield f"`skill.{key}` is empty."
    patterns = (*design.scope.change, *design.scope.measure, *design.sensor.config)
    if idle := [
        each for each in patterns if not each.startswith("!") and not covered([each], target_repo.files)
    ]:
        yield f"These patterns match no file: {some(idle)}."
        return
    measured = trial_tree.measure(design)
    if not measured or measured.status == "broken":
        yield f"The sensor could not measure: {measured.reason if measured else 'it may not run here'}"
    elif measured.is_count and not measured.findings:
        hidden = (
            f" The tool's config hides {measured.ignored}: see `count_ignored`." if measured.ignored else ""
        )
        yield f"The sensor has no findings in this repository.{hidden}"
    elif is_at_set_point(trial_tree.loop(design), measured):
        yield f"The value is {figure(measured.value)}, which already meets the set point."
    elif measured.is_count:
        yield from _of_a_count(draft, beside, measured, trial_tree)
    elif design.sensor.kind == "coverage" and not agree(measured, trial_tree.measure_again(design)):
        yield "The sensor gave two results for the same code."


def what_passed(draft: Draft, trial_tree: TrialTree) -> str:
    measured = trial_tree.earlier(draft.design)
    if not measured or not measured.is_count:
        return "It measures a number that is short of the set point. It was tried on no example."
    if kind_of(draft.design.sensor).whole_file:
        return "It has findings here, the same twice."
    return "It has findings here, the same twice. It reports its bad example, and passes its good one."


def _of_a_count(draft: Draft, beside: str, measured: Measurement, trial_tree: TrialTree) -> Iterator[str]:
    design, skill = draft.design, draft.about.skill
    if not design.set_point.wants_less:
        yield "A count of findings has to go down: use `at_most` or `direction: down`."
    if not agree(measured, trial_tree.measure_again(design)):
        yield "The sensor gave two results for the same code."
    faulty = list(dict.fromkeys(each.path for each in measured.findings if each.path))
    if kind_of(design.sensor).whole_file:
        return
    if beside not in faulty:
        yield f"`examples.beside` must be a file with a finding, such as {some(faulty) or 'none here'}."
    elif not (skill.before.strip() and skill.after.strip()):
        yield "`examples.bad` and `examples.good` are both needed."
    else:
        yield from _of_the_examples(design, beside, skill.before, skill.after, trial_tree)
        yield from _of_forbid(design, skill.before, skill.after)


def _of_the_examples(
    design: Design, beside: str, bad: str, good: str, trial_tree: TrialTree
) -> Iterator[str]:
    # Under a name that no tool loads as its config, plugin or build script.
    folder, name = posixpath.split(beside)
    path, more = posixpath.join(folder, f"setpoint_example_{name}"), ""
    if design.sensor.kind == "clippy":  # it reads only what a crate's root reaches
        path, more = f"{beside.rpartition('src/')[0]}src/bin/setpoint_example.rs", "\nfn main() {}\n"
    for which, text in (("bad", bad), ("good", good)):
        tried = trial_tree.measure_file(design, path, text + more * ("fn main" not in text))
        found = [each for each in tried.findings if each.path == path]
        if tried.status == "broken" or path in (*tried.unmeasured, *tried.partly_read):
            why = tried.reason or "it has to be a whole file that parses"
            yield f"The sensor could not read the {which} example, as {path}: {why}"
        elif which == "bad" and not found:
            yield f"The sensor does not report the bad example, as {path}."
        elif which == "good" and found:
            yield f"The sensor reports the good example, in line {found[0].line or 1}: {found[0].message}"


def _of_forbid(design: Design, bad: str, good: str) -> Iterator[str]:
    """That guard rejects only what a change adds."""
    for pattern in design.verify.forbid:
        try:
            with pattern_time_limit(pattern) as start_clock:
                start_clock("the examples")
                before, after = (len(re.findall(pattern, text, re.MULTILINE)) for text in (bad, good))
        except SlowPatternError as error:
            yield f"In `forbid`, {error.message}."
        else:
            if after > before:
                yield f"`forbid` holds `{pattern}`, which would reject the good example."
