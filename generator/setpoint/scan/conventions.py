"""What a project expects of a pull request, and what it tells coding agents."""

import re

from setpoint.model.survey import Conventions
from setpoint.scan import codeowners
from setpoint.scan.ci.github import workflows
from setpoint.scan.lenient_yaml import table, text
from setpoint.scan.repo_files import RepoFiles, join
from setpoint.scan.runners import pre_commit

_AGENT_FILES = re.compile(
    r"(.*/)?(AGENTS|CLAUDE|GEMINI)\.md|\.(cursor|windsurf|cline)rules|\.cursor/rules/.*"
    r"|\.github/(copilot-instructions\.md|instructions/.*)"
)
_FRAGMENTS = (
    ".changeset",
    "changelog.d",
    "newsfragments",
    "news",
    ".changes",
    "changes",
    "releasenotes/notes",
)
_TITLES = r"semantic-pull-request|commitlint|conventional-(pr|commit)|release-please"


def conventions(repo_files: RepoFiles) -> Conventions:
    def named(pattern: str, *folders: str) -> str | None:
        return next(
            (path for folder in folders or "." for path in repo_files.matching(folder, pattern)), None
        )

    def mentioning(pattern: str, *paths: str) -> str | None:
        return next((path for path in paths if re.search(pattern, repo_files.text(path))), None)

    own = workflows(repo_files)
    return Conventions(
        codeowners=repo_files.first(".", *codeowners.PLACES),
        pr_template=named(r"(?i)pull_request_template(\.\w+)?", ".github", ".", "docs"),
        conventional_titles=mentioning(_TITLES, *own, pre_commit.CONFIG)
        or named(r"commitlint\.config\.\w+|\.commitlintrc.*|semantic\.yml|\.releaserc.*", ".", ".github")
        or mentioning(r"(?i)conventional ?commits", "CONTRIBUTING.md", ".github/CONTRIBUTING.md"),
        changelog=named(r"(?i)(change(log|s)|history|news)(\.(md|rst|txt))?"),
        changelog_fragments=_fragments(repo_files),
        git_hooks=named(r"pre-commit|commit-msg", ".husky")
        or named(r"\.?lefthook\.ya?ml")
        or mentioning(r'"(simple-git-hooks|husky)": *\{', "package.json"),
        autofix_bot=mentioning(r"autofix-ci/|pre-commit-ci/lite|git-auto-commit", *own)
        or mentioning(r"(?m)^ci:(?![\s\S]*autofix_prs: *false)", pre_commit.CONFIG),
        stale_bot=mentioning(r"actions/stale@(?![\s\S]*days-before-pr-(close|stale): *-1)", *own)
        or repo_files.first(".github", "stale.yml"),
    )


def agent_files(repo_files: RepoFiles) -> tuple[str, ...]:
    """Instructions for contributors' agents. A SKILL.md may be a product, so it is not one of them."""
    return tuple(
        p for p in repo_files.files if p.endswith((".md", "rules", ".mdc")) and _AGENT_FILES.fullmatch(p)
    )


def _fragments(repo_files: RepoFiles) -> str | None:
    tool = table(repo_files.data("pyproject.toml"), "tool") | table(repo_files.data("towncrier.toml"), "tool")
    if configured := text(tool, "towncrier", "directory") or text(tool, "scriv", "fragment_directory"):
        return join(".", configured)
    usual = (folder for folder in _FRAGMENTS if folder in repo_files.folders)
    return next(
        (folder for folder in usual if not repo_files.matching(folder, r".*\.(py|js|ts|go|rb)")), None
    )
