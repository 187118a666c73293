"""`init --from-commit`: design a loop from a commit that does its job once. No model is involved."""

from setpoint.design import output
from setpoint.design.from_commit.codebase import Codebase
from setpoint.design.from_commit.commit import ends, read_commit
from setpoint.design.from_commit.drafting import draft, for_pattern
from setpoint.design.from_commit.known_rules import RuleSearch
from setpoint.design.from_commit.pattern import find_pattern
from setpoint.design.from_commit.scope import file_types
from setpoint.design.from_commit.worked_example import subject_of
from setpoint.design.trial_tree import TrialTree
from setpoint.errors import UsageError
from setpoint.model.loop import LOOPS_DIR
from setpoint.presets.fitting import Draft, TargetRepo
from setpoint.system.git import Repo

_OTHER_WAYS = "name a commit that replaces one thing with another, or say what you want with --goal TEXT"


def check_revision(repo: Repo, revision: str) -> None:
    """Raises UsageError unless it names a change that can be read."""
    ends(repo, revision)


def draft_from_commit(revision: str, target_repo: TargetRepo, trial_tree: TrialTree) -> Draft:
    """Asks nothing. Raises UsageError if the commit shows no pattern, or if nothing of it is left."""
    repo, survey = target_repo.repo, target_repo.survey
    foreign = (*survey.generated, *survey.vendored, f"/{LOOPS_DIR}/")
    commit = read_commit(repo, revision, foreign)
    output.heading("The commit")
    output.row("Commit", f"{commit.label} {subject_of(commit)}")
    if not commit.edits:
        what = "only layout, names of files, or files such as lock files" if commit.paths else "nothing"
        raise UsageError(f"{commit.label} shows no pattern: it changes {what}", _OTHER_WAYS)

    types = file_types(edit.file.path for edit in commit.edits)
    with output.busy("Reading the commit"):
        codebase = Codebase(repo, types, foreign)
        pattern = find_pattern(commit, codebase)
        # What the commit did in another language is beside the point.
        if pattern and {*(own := file_types(edit.file.path for edit, _ in pattern.lines))} != {*types}:
            pattern = find_pattern(commit, codebase := Codebase(repo, own, foreign))
    rules = RuleSearch(commit, types, target_repo, trial_tree)
    lesson = rules.best(pattern, codebase) or (for_pattern(pattern, commit, codebase) if pattern else None)
    if rules.untried:
        why = "could not measure here" if trial_tree.consent else "needs your consent, or --yes"
        output.note(f"No rule of {' or '.join(rules.untried)} was considered: the tool {why}.")
    if not lesson:
        raise UsageError(
            f"{commit.label} shows no pattern: it does not consistently remove a call, an import or a phrase",
            _OTHER_WAYS,
        )
    return draft(lesson, commit, target_repo)
