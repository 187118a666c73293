"""A repository whose last commit is written as a diff, and whose other files mark what should be found."""

import textwrap

from setpoint import scan
from setpoint.design.from_commit import draft_from_commit
from setpoint.design.trial_tree import TrialTree
from setpoint.presets.fitting import TargetRepo

MARK = " «"
CLIENT = """
    -from shop import legacy_http
    +from shop import client
     def orders():
    -    return legacy_http.fetch_json("/orders")
    +    return client.get("/orders").json()
"""
CALLER = """
    from shop import legacy_http «
    def stock():
        return legacy_http.fetch_json("/stock") «
"""


def lines(text):
    return textwrap.dedent(text).strip("\n").split("\n")


def side(diff, sign):
    return "".join(f"{line[1:]}\n" for line in lines(diff) if line[:1] in ("", " ", sign)) or None


def migrate(project, diffs, others, subject="Change"):
    """Commits the files as they were, and then the diffs. Returns the marked places."""
    before = {path: side(diff, "-") for path, diff in diffs.items() if side(diff, "-")}
    plain = {path: "\n".join(lines(text)).replace(MARK, "") + "\n" for path, text in others.items()}
    project.commit(before | plain, "Start")
    project.commit({path: side(diff, "+") for path, diff in diffs.items()}, subject)
    numbered = ((path, *each) for path, text in others.items() for each in enumerate(lines(text), 1))
    return {(path, number) for path, number, line in numbered if line.endswith(MARK)}


def drafted(project, revision="HEAD", consent=False):
    """The draft, and the places of its sensor's findings."""
    with TrialTree(project.repo, consent) as trial_tree:
        draft = draft_from_commit(revision, TargetRepo(project.repo, scan.survey(project.repo)), trial_tree)
        return draft, {(each.path, each.line) for each in trial_tree.measure(draft.design).findings}
