"""Score the rule-based classifier on a file of model-labelled replies.

python -m tests.feedback.scoring [held-out | tuning] [--misses]
"""

import sys
from pathlib import Path
from typing import NamedTuple, get_args

from setpoint.feedback.classifier import InputType, classify


class Reply(NamedTuple):
    type: str
    corrects: bool
    text: str


def replies(name):
    lines = (Path(__file__).parent / "replies" / f"{name}.tsv").read_text("utf-8").splitlines()[1:]
    rows = (line.split("\t") for line in lines)
    return [Reply(type, corrects == "yes", text) for type, corrects, text in rows]


def table(labelled):
    results = [(reply, classify(reply.text)) for reply in labelled]
    kept = [(reply.corrects, result.is_kept) for reply, result in results]
    rows = {
        "Kept as a correction": kept,
        "Kept, English": [pair for pair, r in zip(kept, labelled, strict=True) if r.text.isascii()],
        "Kept, Chinese": [pair for pair, r in zip(kept, labelled, strict=True) if not r.text.isascii()],
        "Kept without batch review": [
            (r.corrects, c.is_kept and not c.needs_batch_review) for r, c in results
        ],
    }
    for type in get_args(InputType):
        rows[f"`{type}`"] = [(reply.type == type, result.input_type == type) for reply, result in results]
    lines = ["| Decision | Precision | Recall |", "|---|---|---|"]
    for name, pairs in rows.items():
        hits = sum(truth and said for truth, said in pairs)
        truths, saids = map(sum, zip(*pairs, strict=True))
        lines.append(f"| {name} | {_share(hits, saids)} | {_share(hits, truths)} |")
    return "\n".join(lines)


def _share(part, whole):
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "none"


if __name__ == "__main__":
    chosen = replies("tuning" if "tuning" in sys.argv else "held-out")
    print(table(chosen))
    for reply in chosen if "--misses" in sys.argv else ():
        result = classify(reply.text)
        if (result.input_type, result.is_kept) != (reply.type, reply.corrects):
            print(f"{reply.type}, taken for {result.input_type} {result.confidence}: {reply.text}")
