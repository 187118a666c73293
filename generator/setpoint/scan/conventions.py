"""What a project expects of a pull request, and what it tells coding agents."""

import re
from collections.abc import Sequence

from setpoint.model.survey import Conventions
from setpoint.scan import codeowners, commit_rules
from setpoint.scan.ci.github import workflows
from setpoint.scan.history import Commit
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
    "changelog/unreleased",
    "changelogs/fragments",
    "changelogs/unreleased",
    ".changelog",
    ".chloggen",
    "changelog",
)
_CHANGELOG = r"(?i)(change(log|s)|history|news|release[-_]?notes)(\.(md|rst|txt|adoc))?"
_WRITES_CHANGELOG = (
    r"release-please|semantic-release|git-cliff|release-plz|standard-version|conventional-changelog\b(?!-)"
)
_TEMPLATE_FOLDER = re.compile(r"(?i)(\.github/|docs/)?pull_request_template/[^/]+")


def conventions(repo_files: RepoFiles, commits: Sequence[Commit]) -> Conventions:
    def named(pattern: str, *folders: str) -> str | None:
        return next(
            (path for folder in folders or "." for path in repo_files.matching(folder, pattern)), None
        )

    own, mentioning, fragments = workflows(repo_files), repo_files.mentioning, _fragments(repo_files)
    return Conventions(
        codeowners=repo_files.first(".", *codeowners.PLACES),
        pr_template=named(r"(?i)pull_request_template(\.\w+)?", ".github", ".", "docs")
        or next(filter(_TEMPLATE_FOLDER.fullmatch, repo_files.files), None),
        conventional_titles=commit_rules.conventional_titles(repo_files, commits),
        title_prefix=commit_rules.title_prefix(repo_files, commits),
        sign_off=commit_rules.sign_off(repo_files, commits),
        signed_commits=commit_rules.signing(repo_files, commits),
        changelog=_changelog(repo_files),
        changelog_fragments=fragments,
        changelog_generated=fragments
        or named(r"\.releaserc.*|cliff\.toml|release-p(lease-config\.json|lz\.toml)")
        or mentioning(_WRITES_CHANGELOG, *own, "package.json"),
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


def _changelog(repo_files: RepoFiles) -> str | None:
    """The longest, since one at the root may only point to the real one."""
    paths = (path for folder in (".", "docs", "doc") for path in repo_files.matching(folder, _CHANGELOG))
    sizes = {path: file.stat().st_size for path in paths if (file := repo_files.root / path).is_file()}
    return max(sizes, key=sizes.__getitem__, default=None)


def _fragments(repo_files: RepoFiles) -> str | None:
    tool = table(repo_files.data("pyproject.toml"), "tool") | table(repo_files.data("towncrier.toml"), "tool")
    if configured := text(tool, "towncrier", "directory") or text(tool, "scriv", "fragment_directory"):
        return join(".", configured)
    in_package = sorted(folder for folder in repo_files.folders if folder.endswith("/newsfragments"))
    usual = (folder for folder in (*_FRAGMENTS, *in_package) if folder in repo_files.folders)
    # A folder of code, or of one page for each release, only has the name.
    others = r".*\.(py|js|ts|go|rb)|\D*\d+\.\d+(\.[\dx]+)?\.\w+"
    return next((folder for folder in usual if not repo_files.matching(folder, others)), None)
