"""What a project asks of a commit: a sign-off, a signature, a title in a certain form."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from setpoint.scan import history
from setpoint.scan.ci.github import workflows
from setpoint.scan.history import Commit, is_usual
from setpoint.scan.lenient_yaml import is_on, items, table, text, texts
from setpoint.scan.repo_files import RepoFiles
from setpoint.scan.runners import pre_commit

_GUIDES = r"(?i)(contributing|contribute|pull_request_template|development)(\.(md|rst|txt|adoc))?"
_COMMITLINT = r"commitlint\.config\.\w+|\.commitlintrc.*"
_WAIVED = re.compile(
    r"(?i)(\b(not|no longer|never)|n['’]t) (\w+ )?(need|requir|necessary|use\b|have to|ask)"
    r"|\boptional\b|\bno (need|DCO|CLA or|sign)"
)
_SIGN_OFF = (
    r"(?i:certificate of origin|signed-off-by|--signoff|commits? (\w+ ){0,3}signed[- ]off)"
    r"|\bDCO\b|git commit (-\w+ )*-[a-z]*s[a-z]*\b"
)
_SIGNED = (
    r"(?i:\b(requires?|only accepts?) (\w+[- ])?(signed|verified) commits"
    r"|(commit signing is|(signed|verified) commits are) (required|mandatory)"
    r"|commits (\w+ ){0,4}(must|need to|have to) (be|have) (\w+[- ])?(signed|verified))"
)
_SIGNATURE = rf"^(?!.*({_SIGN_OFF})).*?{_SIGNED}"  # many say "signed" when they mean signed off
_TITLE_CHECKS = r"semantic-pull-request|commitlint|conventional-(pr|commit)|release-please|commitizen"
_CONVENTIONAL = re.compile(
    r"(build|chore|ci|docs?|feat|fix|perf|refactor|release|revert|style|tests?)(\(([\w./-]+)[^)]*\))?!?: "
)
_TYPES = ("refactor", "chore", "style", "fix")  # the last would start a release
_OTHER_FORMS = {
    r"[A-Z]{2,6}(?:[/,] ?[A-Z]+)*\b(?!-\d)": r"(MAINT|MNT|CLN|REF|STY)\b:?",
    r"[\u2190-\u2bff\U0001f300-\U0001faff]|:\w+: ": r"\u267b\ufe0f?|:recycle:",
}
"""How any title of that form starts, and how one that tidies code does."""


def sign_off(repo_files: RepoFiles, commits: Sequence[Commit]) -> str | None:
    """What shows that each commit needs a `Signed-off-by` line."""
    checks = (*workflows(repo_files), pre_commit.CONFIG, *repo_files.matching(".husky", "commit-msg"))
    return (
        repo_files.first(".", ".github/dco.yml", "DCO", "DCO.md", "DCO.txt")
        or repo_files.mentioning(r"(?im)^[^#\n]*(\bdco(\b|check)|grep.*signed-off-by)", *checks)
        or repo_files.mentioning(
            r"signed-off-by\W+(2|RuleConfigSeverity\.Error)\W+always", *_commitlint(repo_files)
        )
        or _demanded(repo_files, _SIGN_OFF)
        or (history.SOURCE if is_usual([each.signed_off for each in commits]) else None)
    )


def signing(repo_files: RepoFiles, commits: Sequence[Commit]) -> str | None:
    """What shows that each commit must be signed."""
    settings = (".github/settings.yml", ".asf.yaml", *repo_files.matching(".github/rulesets", r".*\.json"))
    signed = [each.signed for each in commits if not each.by_github]
    # Where most are squashed, the rest show only the habit of whoever may push.
    is_habit = is_usual(signed, share=1) and 2 * len(signed) >= len(commits)
    return (
        repo_files.mentioning(r'(?m)^[^#\n]*(required_signatures: *true|: *"required_signatures")', *settings)
        or repo_files.mentioning(
            r"uses:.*(check|verify|require)-(signed-commits|commit-sign)", *workflows(repo_files)
        )
        or _demanded(repo_files, _SIGNATURE)
        or (history.SOURCE if is_habit else None)
    )


def conventional_titles(repo_files: RepoFiles, commits: Sequence[Commit]) -> str | None:
    """What shows that titles follow Conventional Commits."""
    configs = repo_files.matching(".github", r"semantic\.ya?ml") + repo_files.matching(".", r"\.releaserc.*")
    return (
        repo_files.mentioning(_TITLE_CHECKS, *workflows(repo_files), pre_commit.CONFIG)
        or next(iter([*_commitlint(repo_files), *configs]), None)
        or _demanded(repo_files, r"(?i:conventional ?commit)")
        or (history.SOURCE if is_usual([_CONVENTIONAL.match(each.subject) for each in commits]) else None)
    )


def title_prefix(repo_files: RepoFiles, commits: Sequence[Commit]) -> str | None:
    """How the title of a change that tidies code has to start, if there is a rule."""
    if conventional_titles(repo_files, commits):
        return _conventional_prefix(repo_files, commits)
    for any_title, tidying in _OTHER_FORMS.items():
        starts = Counter(found[0] for each in commits if (found := re.match(tidying, each.subject)))
        if starts and is_usual([re.match(any_title, each.subject) for each in commits]):
            return starts.most_common(1)[0][0]
    return None


def _conventional_prefix(repo_files: RepoFiles, commits: Sequence[Commit]) -> str:
    types, scopes, needs_scope = list[str](), list[str](), False
    for path in _commitlint(repo_files):
        config = repo_files.text(path)
        types, scopes = _enum(config, "type") or types, _enum(config, "scope") or scopes
        needs_scope |= bool(re.search(r"scope-empty\W+(2|RuleConfigSeverity\.Error)\W+never", config))
    for given in _title_checks(repo_files):
        types, scopes = _words(given, "types") or types, _words(given, "scopes") or scopes
        needs_scope |= is_on(given, "requireScope")
    kind = next(
        (each for wanted in _TYPES for each in types if each.lower() == wanted), [*types, _TYPES[0]][0]
    )
    used = Counter(found[3] for each in commits if (found := _CONVENTIONAL.match(each.subject)) and found[3])
    allowed = [scope for scope, _ in used.most_common() if scope in (scopes or used)]
    return f"{kind}({[*allowed, *scopes, 'code'][0]}):" if needs_scope else f"{kind}:"


def _commitlint(repo_files: RepoFiles) -> list[str]:
    inline = ["package.json"] * ("commitlint" in repo_files.data("package.json"))
    return repo_files.matching(".", _COMMITLINT) + repo_files.matching(".github", _COMMITLINT) + inline


def _enum(config: str, part: str) -> list[str]:
    """The literal list of a commitlint rule, in JSON, YAML or JavaScript."""
    rule = rf"{part}-enum\W+(?:2|RuleConfigSeverity\.Error)\W+always['\",\s-]*"
    code = re.sub(r"(?m)(//|#).*$", "", config)
    found = re.search(rule + r"(?:\[([^\]]*)\]|(?<=- )(\w+(?:\s+- +\w+)*))", code)
    return re.findall(r"\w[\w/-]*", found[1] or found[2] or "") if found else []


def _title_checks(repo_files: RepoFiles) -> Iterator[object]:
    """The settings of the Semantic PRs app, and of the action that does the same."""
    yield from map(repo_files.data, repo_files.matching(".github", r"semantic\.ya?ml"))
    for path in workflows(repo_files):
        for job in table(repo_files.data(path), "jobs").values():
            steps = items(job, "steps")
            yield from (
                table(step, "with") for step in steps if "semantic-pull-request" in text(step, "uses")
            )


def _words(settings: object, key: str) -> list[str]:
    """Without the entries that are regular expressions."""
    words = re.split(r"[\s,]+", " ".join(texts(settings, key)))
    return [word for word in words if re.fullmatch(r"\w[\w/-]*", word)]


def _demanded(repo_files: RepoFiles, pattern: str) -> str | None:
    """The contributors' guide that speaks of this, unless it does so to waive it."""
    for path in (
        path for folder in (".", ".github", "docs") for path in repo_files.matching(folder, _GUIDES)
    ):
        sentences = (
            " ".join(each.split()) for each in re.split(r"[.!?]\s|\n\s*[-*#\n]", repo_files.text(path))
        )
        said = [each for each in sentences if re.search(pattern, re.sub(r"[*`\[\]]", "", each))]
        if said and not any(map(_WAIVED.search, said)):
            return path
    return None
