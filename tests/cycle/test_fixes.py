"""Undoing some of a change's fixes gives what making only the others would have."""

import random

from setpoint.cycle.fixes import Fixes
from setpoint.model.measurement import Finding
from setpoint.verify import Change


def test_undoing_fixes_leaves_exactly_the_others(project):
    loop, chance = project.add_loop(), random.Random(1)
    files = {
        f"src/{n}.py": [
            (f"    print({k})\n", chance.choice([f"    log({k})\n", f"    log(\n        {k},\n    )\n", ""]))
            if chance.random() < 0.3
            else (f"    x = {k}\n",) * 2
            for k in range(20)
        ]
        for n in range(30)
    }
    targets = [
        Finding(f"{path}:{n}", path, n, "rule", "")
        for path, lines in files.items()
        for n, (old, new) in enumerate(lines, 1)
        if old != new
    ]

    def with_fixes_of(findings):
        ids = {finding.id for finding in findings}
        return {
            path: "".join(pair[f"{path}:{n}" in ids] for n, pair in enumerate(lines, 1))
            for path, lines in files.items()
        }

    base, head = project.commit(with_fixes_of([])), project.commit(with_fixes_of(targets))
    fixes = Fixes(Change(loop, project.repo, base, head, targets))
    undone = chance.sample(fixes.all, len(fixes.all) // 2)
    project.commit(with_fixes_of(f for fix in fixes.all if fix not in undone for f in fix.findings))

    assert len(fixes.all) > 0.6 * len(targets)
    assert project.repo.diff("HEAD", fixes.without(undone)) == ""
