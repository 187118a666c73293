"""Going through the findings, and doing something about those that the user calls wrong."""

from collections import Counter

from msgspec.structs import replace

from setpoint.design import output, prompts
from setpoint.design.interview.asking import Asking
from setpoint.design.prompts import Entry
from setpoint.design.trial_run import described
from setpoint.model.measurement import Finding
from setpoint.model.path_patterns import literal
from setpoint.text.markdown import fenced, one_line
from setpoint.text.words import count, some

_LISTED = 200


def strike_out(asking: Asking) -> str | None:
    """Returns what to tell the agent, if it is to draft again."""
    measured = asking.trial_tree.measure(asking.design)
    findings = [each for each in measured.findings if each.path] if measured else []
    listed = _spread(findings)
    rows = described(listed, asking.trial_tree.tree(asking.design), asking.design)
    prompt = "Which are wrong?" + f" ({len(listed)} of {len(findings):,} are listed)" * (listed != findings)
    ticked = prompts.tick(prompt, [Entry(place, one_line(text, 60)) for place, text in rows], 0, lines=1)
    if not ticked:
        return None
    wrong = [listed[index] for index in ticked]
    output.decided("Struck out", some([each.place for each in wrong]))
    paths = list(dict.fromkeys(str(each.path) for each in wrong))
    others = sum(each.path in paths for each in findings) - len(wrong)
    ways = {
        Entry("Have the agent narrow the sensor", "it also spares others of their kind"): bool(
            asking.drafter
        ),
        Entry("Tell the skill to skip them", "they still count, so the value will not reach zero"): others
        > 0,
        Entry("Leave their files out", f"with {count(others, 'other finding')} in them" * (others > 0)): True,
    }
    offered = [entry for entry in ways if ways[entry]]
    way = offered[prompts.choose("What should become of them?", offered) if len(offered) > 1 else 0]
    places = "\n".join(f"{rows[index][0]}: {one_line(rows[index][1], 120)}" for index in ticked)
    match list(ways).index(way):
        case 0:
            return f"The user struck out these findings as wrong. Make the sensor spare them:\n{places}"
        case 1:
            skip = (
                f"Always skip these, which are no findings. Their lines may have moved.\n\n{fenced(places)}"
            )
            asking.skill = replace(asking.skill, skip=f"{asking.skill.skip.strip()}\n\n{skip}".strip())
            output.decided("To be skipped", count(len(wrong), "finding"))
        case _:
            asking.change({"scope.exclude": (*asking.design.scope.exclude, *map(literal, paths))})
            output.decided("Left out", some(paths))
    return None


def _spread(findings: list[Finding]) -> list[Finding]:
    """Of too many, as many files' first ones as can be, in the sensor's order."""
    seen: Counter[str | None] = Counter()
    turns = []
    for finding in findings:
        seen[finding.path] += 1
        turns.append(seen[finding.path])
    chosen = sorted(range(len(findings)), key=turns.__getitem__)[:_LISTED]
    return [findings[index] for index in sorted(chosen)]
