"""Judge a patch that is given as the files before and after it."""

from setpoint import user_scripts
from setpoint.verify import Change, judge


def verdict_of(project, pattern, before, after, goal="No findings.", **sections):
    """The sensor is a regular expression. `after` is files, or a function that edits the project."""
    design = {
        "sensor": {"kind": "regex", "with": {"pattern": pattern}},
        "scope": {"change": ["."], "measure": ["src/"]},
        "set_point": {"goal": goal, "at_most": 0},
    }
    loop = project.add_loop(**design | sections)
    base = project.commit(before)
    measured = user_scripts.measure(loop, project.path)
    assert measured.findings, measured.reason
    after(project) if callable(after) else project.write(after)
    change = Change(loop, project.repo, base, project.repo.snapshot())
    return judge(change, measured, user_scripts.measure(loop, project.path))


def sides(diff):
    """The text before and after, from lines that start with `-`, `+` or a space."""
    lines = diff.lstrip("\n").splitlines(keepends=True)
    return ["".join(line[1:] or line for line in lines if line[0] != other) for other in "+-"]


def files(diffs):
    before, after = ({path: sides(diff)[side] or None for path, diff in diffs.items()} for side in (0, 1))
    return {path: text for path, text in before.items() if text}, after
