"""No scope lets a change rewrite the loops, CI, or what the next agent is told."""

from collections.abc import Iterator

from setpoint.model.design import Texts
from setpoint.model.loop import Loop
from setpoint.model.path_patterns import covered, matches
from setpoint.verify.change import Change, Objection

# In lower case: some file systems ignore case, and so we do too.
_PROTECTED = {
    "it decides what CI runs or who reviews": (
        "/.github/workflows", "/.github/actions", "codeowners", "/.gitlab-ci.yml", "/.circleci",
        "/.buildkite", "/jenkinsfile", "/azure-pipelines.yml", "/.husky", "/.githooks",
    ),
    "it configures or instructs coding agents": (
        ".claude", ".agents", ".codex", ".gemini", ".opencode", ".cursor", ".cursorrules", ".mcp.json",
        "claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md", "opencode.json",
        "opencode.jsonc", "/.github/copilot-instructions.md", "/.github/copilot", "/.github/instructions",
        "/.github/agents", "/.github/hooks", "/.github/prompts", "/.github/skills",
    ),
}  # fmt: skip


def check(change: Change) -> Iterator[Objection]:
    for file in change.files:
        for path in file.paths:
            if change.policy.repairs_skill and path.startswith(f"{change.loop.skill_dir}/"):
                continue
            if reason := next(
                (why for why, patterns in _patterns(change.loop) if matches(patterns, path.lower())), None
            ):
                yield Objection(path, None, f"{reason}, so only a person may change it; undo this edit")


def among(loop: Loop, paths: list[str]) -> set[str]:
    """Those of the paths that this guard lets no change touch."""
    found = covered((each for _, patterns in _patterns(loop) for each in patterns), map(str.lower, paths))
    return {path for path in paths if path.lower() in found}


def _patterns(loop: Loop) -> list[tuple[str, Texts]]:
    return [("it belongs to a loop", tuple(map(str.lower, loop.own_files))), *_PROTECTED.items()]
