"""Find the sentence in which a project restricts contributions made with AI."""

import re
from collections.abc import Iterator

from setpoint.model.survey import Quote
from setpoint.scan.repo_files import RepoFiles

_FILES = (
    r"(?i)((ai|llm|genai)([-_]\w+)*|\w+[-_](ai|llm)([-_]\w+)*|contributing|agents|claude|copilot-instructions"
    r"|pull_request_template|code[-_]of[-_]conduct|readme)(\.(md|rst|txt|adoc))?"
)
_AGENTS = r"(?i:(autonomous|coding) agents?|agentic)"
_AI = re.compile(
    rf"\b(AI|LLMs?|{_AGENTS}|(?i:language models?|chatgpt|copilot|vibe.cod\w+|machine.generated))\b"
)
_CONTRIBUTION = re.compile(
    r"(?i)\b(contribut\w+|pull.requests?|PRs?|patch(es)?|submi\w+|this (project|repository)"
    r"|(generated|assisted|written) (code|content|changes))\b"
)
_FORBIDS = re.compile(
    r"(?i)(\b(not|never)|n['’]t) (be |currently )?"
    r"(accept|allow|permit|welcome|submit|open|tolerate|use (AI|LLM|gen))"
    r"|\b(prohibit|forbid|banned|unacceptable)|\b(will|may) be (\w+ )?(closed|rejected|blocked)"
    r"|\bno (AI|LLM|autonomous|unsupervised)"
)
_SETS_TERMS = re.compile(r"(?i)\b(disclos\w+|must|required?)\b")
_SENTENCE = re.compile(
    r"\w(?:[^.!?\n]|[.!?](?![*_]*\s)|(?<=e\.g|i\.e)\.|\n(?![ \t]*([-*#>=|\n]|\d+\.)))*[.!?]?"
)


def ai_policy(repo_files: RepoFiles) -> Quote | None:
    """A ban if there is one, on agents before any other; else a condition such as disclosure."""
    paths = [path for folder in (".", ".github", "docs") for path in repo_files.matching(folder, _FILES)]
    found = [each for path in paths for each in _restrictions(path, repo_files.text(path))]
    return min(found, key=lambda each: each[0])[1] if found else None


def _restrictions(path: str, content: str) -> Iterator[tuple[tuple[bool, ...], Quote]]:
    is_policy = bool(re.search(r"(?i)(^|[/_-])(ai|llm|genai)[-_.]", path))
    for match in _SENTENCE.finditer(content) if _AI.search(content) else ():
        if not _AI.search(match[0]) or match[0].count(" ") < 3:
            continue
        sentence = " ".join(re.sub(r"\]\(\S*\)|[*`\[]|-->", "", match[0]).split())
        forbids = bool(_FORBIDS.search(sentence))
        # A README that speaks of AI is most often describing the product.
        sets_terms = _SETS_TERMS.search(sentence) and "readme" not in path.lower()
        if (forbids or sets_terms) and (is_policy or _CONTRIBUTION.search(sentence)):
            line = content.count("\n", 0, match.start()) + 1
            yield (
                (not forbids, not re.search(_AGENTS, sentence), not is_policy),
                Quote(path, line, sentence[:400]),
            )
