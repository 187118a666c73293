"""Every pattern against an error of its kind. Where a tool is at hand, the error is provoked afresh."""

import shutil
import sys
from typing import get_args

import pytest

from setpoint.errors import UsageError
from setpoint.heal.evidence import symptoms
from setpoint.heal.failure_patterns import PATTERNS_PATH, Category, built_in, learn, library, library_in
from setpoint.model.design import GuardName
from setpoint.model.records import Failure, Run
from setpoint.model.reply import FaultKind
from setpoint.model.verdict import Violation
from setpoint.verify import validate


def python(code):
    return f"{sys.executable} -S -c '{code}'"


def http_error(status):
    return python(f'from urllib.error import HTTPError; raise HTTPError("", {status}, "No", None, None)')


PROVOKED = [
    ("disk-full", "bash", "echo x > /dev/full"),
    ("out-of-memory", "bash", "ulimit -v 200000; " + python("bytearray(10**9)")),
    ("too-many-open-files", "bash", "ulimit -n 32; " + python('[open("/dev/null") for _ in range(99)]')),
    ("git-lock", "git", "touch .git/index.lock; git add ."),
    ("windows-line-ends", "bash", r"printf '#!/usr/bin/env bash\r\n' > s; chmod +x s; ./s"),
    ("command-not-found", "bash", "no-such-linter --check"),
    ("missing-task", "make", "make test"),
    ("missing-task", "npm", "echo {} > package.json; npm run lint --offline --no-update-notifier"),
    ("unknown-option", "ruff", "ruff check --no-such-option"),
    ("stale-lockfile", "uv", (
        r"""printf '[project]\nname="a"\nversion="1"\n' > pyproject.toml; uv lock --offline;"""
        "sed -i s/1/2/ pyproject.toml; uv lock --offline --locked"
    )),
    ("unresolved-package", "uv", "uv pip install --offline --no-index --target x absent"),
    ("unreachable-service", "bash", python(
        'import socket; own = socket.socket(); own.bind(("127.0.0.1", 0));'
        "socket.socket().connect(own.getsockname())"
    )),
    ("service-refusal", "bash", http_error(403)),
    ("service-error", "bash", http_error(503)),
    ("permission-denied", "bash", "echo true > s; ./s"),
    ("no-tests", "pytest", "pytest -q"),
    ("bad-configuration", "ruff", "echo '[[' > ruff.toml; ruff check"),
    ("syntax-error", "bash", python("def f(:")),
    ("syntax-error", "gofmt", "echo 'package a; func {' | gofmt"),
    ("unformatted", "ruff", "echo 'x=( 1 )' > a.py; ruff format --check a.py"),
    ("missing-module", "bash", python("import orders")),
    ("missing-module", "node", """node -e 'require("absent")'"""),
    ("undefined-name", "bash", python("logger.info(1)")),
    ("undefined-name", "ruff", "echo 'logger' > a.py; ruff check --select F821 a.py"),
    ("null-value", "bash", python("None.total")),
    ("null-value", "node", "node -e 'undefined.total'"),
    ("missing-attribute", "bash", python("import os; os.logger")),
    ("type-mismatch", "bash", python('1 + ""')),
    ("wrong-encoding", "bash", python("bytes([233, 97]).decode()")),
    ("missing-key", "bash", python('{}["id"]')),
    ("missing-table", "sqlite3", "sqlite3 :memory: 'select * from orders'"),
    ("broken-constraint", "sqlite3", (
        "sqlite3 :memory: 'create table t(x unique); insert into t values (1), (1)'"
    )),
    ("malformed-data", "bash", python('import json; json.loads("<")')),
    ("missing-file", "bash", "cat docs/style.md"),
    ("failed-test", "pytest", "echo 'def test_a(): assert 1 == 2' > test_a.py; pytest -q"),
    ("lint-error", "ruff", "echo 'import os' > a.py; ruff check --select F401 a.py"),
    ("failed-validation", "bash", "echo 'the changelog lacks an entry'; false"),
]  # fmt: skip
OWN = """version: 1
patterns:
  # Ours.
  - id: old-logger
    pattern: 'NameError: name .LOG.'
    category: data-access
    severity: high
    diagnosis: The skill names the old logger.
    fix_strategy: Use `log`.
"""


def named(violation, patterns=None):
    [symptom] = symptoms(Run(id="1", outcome="rejected", violations=(violation,)), patterns or built_in())
    return symptom.pattern.id


def failed(stage, kind, reason=""):
    failure = Failure(stage, kind, reason, "look")
    [symptom] = symptoms(Run(id="1", outcome="failed", reason=reason, failure=failure), built_in())
    return symptom


@pytest.mark.parametrize(("pattern", "tool", "command"), PROVOKED, ids=[f"{p}-{t}" for p, t, _ in PROVOKED])
def test_real_error_is_named(project, pattern, tool, command):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    loop = project.add_loop(verify={"commands": [command]})
    assert named(validate(loop, project.path)) == pattern


def test_command_past_its_time_limit_is_named(project):
    loop = project.add_loop(verify={"commands": ["sleep 60"], "timeout_minutes": 0.001})
    assert named(validate(loop, project.path)) == "command-timeout"


def test_scope_with_no_file_is_named(project):
    project.add_loop()
    project.commit()
    assert (
        failed("sensor", "broken", project.setpoint("sense", "no-print", "--json").json["reason"]).pattern.id
        == "empty-scope"
    )


def test_every_expression_is_tested_and_every_category_used():
    tested = {id for id, _, _ in PROVOKED} | {"command-timeout", "empty-scope", "unmeasurable-change"}
    assert {p.id for p in built_in().values() if p.pattern} <= tested and len(tested) >= 25
    assert {p.category for p in built_in().values()} == set(get_args(Category))


def test_every_guard_and_kind_of_failure_has_a_pattern_of_its_own():
    kinds = [*get_args(FaultKind), "broken", "base-invalid", "pr-refused", "lost", "github"]
    ids = [named(Violation(guard, None, "no")) for guard in get_args(GuardName)]
    ids += [failed("actuator", kind).pattern.id for kind in kinds]
    assert "unknown" not in ids and len(set(ids)) == len(ids)
    assert failed("actuator", "of-a-later-release").pattern.id == "unknown"


def test_guard_that_quotes_an_error_keeps_its_own_pattern():
    assert named(Violation("new-findings", "a.py", "F821 Undefined name `log`")) == "new-findings"
    assert (
        named(Violation("progress", None, "the sensor could not measure after the change"))
        == "unmeasurable-change"
    )


def test_error_before_the_agent_ran_is_not_the_skills_fault():
    symptom = failed("baseline", "base-invalid", "SyntaxError: invalid syntax")
    assert (symptom.pattern.id, symptom.at_fault) == ("syntax-error", "surroundings")


def test_change_that_does_not_parse_is_not_taken_for_hidden_code():
    assert (
        named(Violation("hidden-code", "a.py", "it no longer parses (invalid syntax)"))
        == "unmeasurable-change"
    )


@pytest.mark.parametrize(
    ("error", "pattern"),
    [("TypeError: x is undefined", "type-mismatch"), ("Invalid API key", "service-refusal")],
)
def test_crash_of_the_agent_is_named_and_is_not_the_skills_fault(error, pattern):
    symptom = failed("actuator", "crash", error)
    assert (symptom.pattern.id, symptom.at_fault) == (pattern, "surroundings")


def test_repositorys_pattern_comes_first():
    violation = Violation("validation", None, "NameError: name 'LOG' is not defined")
    assert (named(violation), named(violation, library(OWN.encode()))) == ("undefined-name", "old-logger")
    assert named(violation, library(OWN.replace("name .", "name\xa0.").encode())) == "old-logger"


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("version: 1", "version: 2", ":1: version is 2"),
        (".LOG.", "(", ":5: patterns[0].pattern is not a regular expression"),
        ("data-access", "data", ':6: patterns[0].category cannot be "data"'),
        ("pattern: 'NameError: name .LOG.'", "kinds: [scop]", ':5: patterns[0].kinds cannot hold "scop"'),
        ("pattern: 'NameError: name .LOG.'", "at_fault: skill", "patterns[0].pattern is missing"),
        ("severity: high", "severity: high\n    auto_fix: yes", ":8: patterns[0].auto_fix cannot be true"),
    ],
)
def test_mistake_in_the_repositorys_patterns_is_located(old, new, error):
    with pytest.raises(UsageError) as raised:
        library(OWN.replace(old, new).encode())
    assert raised.value.message.startswith(PATTERNS_PATH) and error in raised.value.message


def test_learned_pattern_knows_the_error_again_and_the_file_keeps_its_comments(project):
    project.write({PATTERNS_PATH: OWN})
    for _ in range(2):
        learn(project.path, "[validation]: `check` failed\nsrc/a.py:3 lacks a header (H1)", "Add one.")

    again = Violation("validation", None, "lib/b.py:70 lacks a header (H1)")
    assert named(again, library_in(project.path)) == "lacks-a-header"
    assert project.read(PATTERNS_PATH).startswith(OWN)


def test_unknown_kind_in_heal_auto_is_located(project):
    with pytest.raises(UsageError, match=r'loop.yml:\d+: heal.auto\[0\] cannot be "stale-paths"') as raised:
        project.add_loop(heal={"auto": ["stale-paths"]})
    assert raised.value.help == "did you mean `stale-path`?"
