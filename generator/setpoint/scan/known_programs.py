"""What well-known programs do, as patterns over a simple command's words joined by spaces."""

import re
from typing import NamedTuple

from setpoint.model.survey import Purpose


class Program(NamedTuple):
    pattern: str
    ecosystem: str
    purpose: Purpose
    tool: str = ""
    reads_only_with: str = ""
    """For a program that rewrites files by default, the options that stop it."""


_CHECK = "--check --diff --check-only"
# The first match counts.
PROGRAMS = (
    Program(r"ruff format", "python", "format", "ruff", _CHECK),
    Program(r"ruff(?! --version)", "python", "lint", "ruff"),
    Program(r"black", "python", "format", "black", _CHECK),
    Program(r"isort", "python", "format", "isort", _CHECK + " -c"),
    Program(r"(flake8|pylint|bandit)", "python", "lint", r"\1"),
    Program(r"(mypy|pyright|basedpyright|pyrefly|ty)", "python", "types", r"\1"),
    Program(r"py\.?test", "python", "test", "pytest"),
    Program(r"unittest|(manage\.py|django|django-admin) test|runtests\.py", "python", "test"),
    Program(r"hatch test", "python", "test", "pytest"),
    Program(r"hatch fmt", "python", "lint", "ruff", "--check"),
    Program(r"hatch check", "python", "lint"),
    Program(r"(eslint|oxlint|xo|standard|stylelint)", "node", "lint", r"\1"),
    Program(r"(next|ng|vue-cli-service) lint", "node", "lint", "eslint"),
    Program(r"biome format", "node", "format", "biome"),
    Program(r"biome", "node", "lint", "biome"),
    Program(r"prettier", "node", "format", "prettier"),
    Program(r"oxfmt", "node", "format", "oxfmt", "--check --list-different"),
    Program(r"tsc|tsgo|vue-tsc", "node", "types", "tsc"),
    Program(r"(vitest|jest|mocha|ava|playwright(?= test))", "node", "test", r"\1"),
    Program(r"bun test|node (\S+ )*--test|(react-scripts|ng) test|tap|uvu|karma|jasmine", "node", "test"),
    Program(r"(vite|next|astro) build|tsup|tsdown|rollup|rolldown|webpack|esbuild", "node", "build"),
    Program(r"go test|gotestsum", "go", "test"),
    Program(r"go vet", "go", "lint", "go-vet"),
    Program(r"go build", "go", "build"),
    Program(r"(golangci-lint(?= run)|staticcheck)", "go", "lint", r"\1"),
    Program(r"(gofmt|gofumpt|goimports)", "go", "format", r"\1"),
    Program(r"cargo (test|nextest run|llvm-cov)", "rust", "test"),
    Program(r"cargo clippy", "rust", "lint", "clippy"),
    Program(r"cargo fmt|rustfmt", "rust", "format", "rustfmt", "--check"),
    Program(r"cargo (build|check)", "rust", "build"),
    Program(r"mvnw? .*-D(skipTests|maven\.test\.skip)(=true)?", "jvm", "build"),
    Program(r"mvnw? (\S+ )*(test|verify|package|install)", "jvm", "test"),
    Program(r"gradlew? .*(-x|--exclude-task) test", "jvm", "lint"),
    Program(r"gradlew? (\S+ )*(\S*:)?(test|check|build|\w+Tests?)", "jvm", "test"),
    Program(r"(?:mvnw?|gradlew?) .*(spotless|checkstyle|ktlint|detekt)\S*", "jvm", "lint", r"\1"),
    Program(r"(rubocop|standardrb)", "ruby", "lint", r"\1"),
    Program(r"(rspec)", "ruby", "test", r"\1"),
    Program(r"rails test", "ruby", "test"),
    Program(r"(shellcheck|semgrep|ast-grep|codespell)", "", "lint", r"\1"),
)

# By package manager.
INSTALLS = {
    "uv": r"uv sync",
    "pip": r"(uv )?pip[\d.]* install",
    "poetry": r"poetry (install|sync)",
    "pdm": r"pdm (install|sync)",
    "pipenv": r"pipenv (install|sync)",
    "npm": r"npm (ci|clean-install|i|install)(?!.* (-g|--global)\b)",
    "pnpm": r"pnpm (i|install)",
    "yarn": r"yarn( install|( --(frozen-lockfile|immutable|non-interactive|prefer-offline))*$)",
    "bun": r"bun (ci|i|install)",
    "go": r"go mod download",
    "cargo": r"cargo fetch",
    "bundler": r"bundle( install|$)",
}

PUBLISHES = re.compile(
    # Whatever the program, these words say so: as its name, or as an argument.
    r"\S*(publish|deploy|release|upload)|.* (publish|(gh-)?deploy|upload|(--)?push)( |$)"
    r"|gh (release|pr|issue|api)|(mvnw?|gradlew?) .*(?i:deploy|publish|release|upload|push|\bjib\b)"
    r"|curl .*(-T|--upload-file|-F|-X ?P(OST|UT))\b|rsync .*\S:"
    r"|(kubectl|helm|terraform|pulumi|ansible-playbook|aws|gcloud|az|ssh|scp|vercel|netlify|flyctl|gh-pages"
    r"|np|codecov|coveralls)( |$)"
)
NEEDS_ROOT = re.compile(r"(sudo|apt|apt-get|apk|yum|dnf|brew|choco)( |$)")
# After one of these, the rest of a CI job tests something other than the repository as committed.
ALTERS_PROJECT = re.compile(
    r"(sed|perl) (\S+ )*(-p?i|--in-place)"
    r"|(npm|pnpm|yarn|bun|uv|poetry|pdm|cargo|bundle) (add|up|update|upgrade|remove) "
    r"(?!.*(-g|--global)\b)|go get |(uv )?pip[\d.]* uninstall|mvnw? .*versions\S*:(set|use|update)"
    r"|(npm|pnpm|yarn|uv|poetry|hatch|lerna) version (--bump|(?!-)\S)|changeset version"
    r"|(bump(-my-|2)?version|standard-version)\b"
)
REWRITES = re.compile(
    r"git (-[Cc] \S+ )*(commit|checkout|switch|restore|reset|clean|stash|apply|merge|rebase|pull|tag \w)(?!-)"
    r"|go (fmt|fix|generate|mod tidy(?!.* -diff))|cargo fix"
    r"|(pyupgrade|autoflake|autopep8|yapf|lint-staged|golangci-lint fmt|dprint fmt)\b"
    r"|(uv|poetry|pdm) lock(?!.* --(check|locked))"
    r"|.* --(fix|fix-only|write|apply|apply-unsafe|in-place|auto-?correct(-all)?"
    r"|update-?[sS]napshots?|snapshot-update|add-noqa|accept)( |=true|$)"
    r"|(prettier|gofmt|gofumpt|goimports|codespell|shfmt) (\S+ )*-w\b|rubocop (\S+ )*-[aAx]\b"
    r"|(jest|vitest) (\S+ )*(-u|--update)\b"
    r"|.*(spotless:?[aA]pply|ktlintFormat)|mvnw? .*\w:format\b"
)
NEVER_ENDS = re.compile(
    r".* --watch(All)?( |=true|$)|(vitest|cargo) (watch|dev)|(tsc|mocha|vitest) (\S+ )*-w\b"
)
# Needs a browser, a container, a device or far more time than a check of one small change should take.
HEAVY = re.compile(r"(docker|docker-compose|podman|playwright|cypress|karma|xvfb-run|cross)( |$)|.*graal")
HEAVY_NAME = re.compile(r"(?i)(?<![a-z])(e2e|integration|acceptance|browser|bench|fuzz|smoke|android|native)")

# Found on any runner or developer's machine.
_BASIC = """
    [ [[ : . awk basename break case cat cd chmod command cp cut date diff dirname echo eval exit export
    false find for function git grep head local ls make mkdir mktemp mv popd printf pushd pwd read return rm
    sed set shift sleep sort source tail tee test touch tr trap true type uname uniq unset wc which
"""
BASIC = frozenset(_BASIC.split())

# Programs that start another, and those of their options that take a value.
_UV_OPTIONS = (
    "--group --only-group --no-group --extra --with --with-requirements --with-editable --python -p "
    "--package --directory --project --from --env-file --resolution"
)
LAUNCHERS = {
    "uv run": ("python", _UV_OPTIONS),
    "uv tool run": ("python", _UV_OPTIONS),
    "uvx": ("python", _UV_OPTIONS),
    "pipx run": ("python", "--spec --python"),
    "poetry run": ("python", ""),
    "pdm run": ("python", "-p --venv"),
    "pipenv run": ("python", ""),
    "hatch run": ("python", ""),
    "npx": ("node", "-p --package"),
    "bunx": ("node", "-p --package"),
    "bundle exec": ("ruby", ""),
    "go tool": ("go", "-modfile"),
    "go run": ("go", "-modfile"),
}
# These change nothing about where the program is found.
WRAPPERS = {
    "env": "-u", "cross-env": "", "time": "", "exec": "", "xargs": "-n -I -P", "dotenv": "-e",
    "nyc": "-r --reporter --exclude -x", "c8": "-r --reporter --exclude -x",
}  # fmt: skip

_NAMES: dict[Purpose, str] = {
    "types": r"types?|typing|type-?check(ing)?|check[:_-]types?|mypy|pyright|tsc",
    "format": r"(fmt|format|prettier)[:_-]check|check[:_-](fmt|format)",
    "lint": r"lint(ing|ers?)?|style|vet|rubocop|flake8|check",
    "test": r"(run[_-]?)?tests?|spec|unit|pytest|py[\d.]*",
    "build": r"build|compile",
}
UNSAFE_NAME = re.compile(
    r"(?i)(?<![a-z])(publish|deploy|release|upload|fix|write|update|watch|bump)(?![a-z])"
)


def named_purpose(name: str) -> Purpose | None:
    """What a task's name promises. Only its commands can say whether it writes."""
    return next((kind for kind, word in _NAMES.items() if re.match(rf"({word})($|[:_.-])", name)), None)


def is_plain_name(name: str) -> bool:
    """`test` is the whole suite, where `test:lambda` is a corner of it."""
    return any(re.fullmatch(rf"({word})([:_-](unit|ci|all))?|ci|default", name) for word in _NAMES.values())


def names_heavy_tests(words: list[str]) -> bool:
    """`pytest tests/e2e` does, but neither `mocha test/ test/acceptance/` nor `pytest -m "not e2e"`."""
    is_whole_suite = any(re.fullmatch(r"tests?/", word) for word in words)
    return not is_whole_suite and bool(HEAVY_NAME.search(re.sub(r"(--ignore.|not )\S+", "", " ".join(words))))


def is_entry_name(name: str) -> bool:
    """Whether a task of this name is worth reading, though the name does not say what it does."""
    return name in ("ci", "default", "validate", "verify", "format", "fmt", "install", "setup", "deps")
