"""What the scan learns of a project's rules for commits, and what `init` makes of them."""

import pytest

from setpoint.scan import survey

WORKFLOW = ".github/workflows/pr.yml"
CODE = {"pkg/a.py": "x = 1  # noqa\n", "pkg/test_a.py": "y = 1  # noqa\n", "tests/test_b.py": ""}
SIGNED_OFF = "Mend it\n\nSigned-off-by: maintainer <maintainer@example.com>"
PERSON, GITHUB = "maintainer <maintainer@example.com>", "GitHub <noreply@github.com>"


def step(text):
    return {WORKFLOW: f"on: pull_request\njobs:\n  check:\n    runs-on: x\n    steps:\n      - {text}\n"}


def semantic(given):
    return step(f"{{uses: amannn/action-semantic-pull-request@v5, with: {given}}}")


def history(project, messages, author=PERSON, committer=PERSON, signed=False):
    head = project.commit({"a.py": ""})
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n \n -----END SSH SIGNATURE-----\n" * signed
    tree, parent = project.repo.tree_of(head), ""
    for message in messages:
        text = f"tree {tree}\n{parent}author {author} 1 +0000\ncommitter {committer} 1 +0000\n{signature}"
        made = project.repo.text(
            "hash-object", "-tcommit", "-w", "--stdin", input=f"{text}\n{message}\n".encode()
        )
        parent = f"parent {made}\n"
    project.git("update-ref", "HEAD", made)
    return survey(project.repo).conventions


@pytest.mark.parametrize(
    ("files", "sign_off", "signed"),
    [
        ({".github/dco.yml": "require: {members: false}"}, True, False),
        (step("uses: tim-actions/dco@v1"), True, False),
        (step("run: git log | grep -q '^Signed-off-by'"), True, False),
        (step("run: echo  # we dropped the DCO"), False, False),
        ({"commitlint.config.js": "rules: {'signed-off-by': [2, 'always']}"}, True, False),
        ({"CONTRIBUTING.md": "All commits must be\r\nsigned off.\r\n"}, True, False),
        ({"docs/contributing.rst": "Sign your work with ``git commit -s``."}, True, False),
        ({"CONTRIBUTING.md": "We don't require a DCO. Use `git commit --amend`."}, False, False),
        ({"CONTRIBUTING.md": "Commits must be signed: use `git commit -s`, for the DCO."}, True, False),
        ({"CONTRIBUTING.md": "All commits must be **GPG-signed**: `git commit -S`."}, False, True),
        ({"CONTRIBUTING.md": "We do not require signed commits."}, False, False),
        ({".github/rulesets/main.json": '{"rules": [{"type": "required_signatures"}]}'}, False, True),
    ],
)
def test_a_sign_off_and_a_signature_are_told_apart(scan, files, sign_off, signed):
    found, (path,) = scan(files).conventions, files
    assert (found.sign_off, found.signed_commits) == (path if sign_off else None, path if signed else None)


@pytest.mark.parametrize(
    ("files", "prefix"),
    [
        ({"README.md": ""}, None),
        (semantic("{}"), "refactor:"),
        (semantic('{types: "feat\\nfix\\nchore"}'), "chore:"),
        (semantic('{requireScope: true, scopes: "JIRA-\\\\d+\\ncore"}'), "refactor(core):"),
        ({".github/semantic.yml": "types: [feat, fix]"}, "fix:"),
        ({".commitlintrc.yml": "rules:\n type-enum:\n - 2\n - always\n - - feat\n   - chore\n"}, "chore:"),
        ({"commitlint.config.js": "'type-enum': [2, 'always', [\n'Feat', // refactor\n'Chore']]"}, "Chore:"),
        ({"package.json": '{"commitlint": {"extends": ["@commitlint/config-conventional"]}}'}, "refactor:"),
    ],
)  # fmt: skip
def test_the_title_prefix_is_one_that_the_projects_check_allows(scan, files, prefix):
    assert scan(files).conventions.title_prefix == prefix


@pytest.mark.parametrize(
    ("titles", "prefix"),
    [
        (["feat(ui): add", "fix: mend", "chore!: drop", "Oops"], "refactor:"),
        (["ENH: add", "MAINT: tidy", "BUG: mend"], "MAINT:"),
        (["✨ Add", "♻️ Tidy", "🐛 Mend"], "♻️"),
        (["net/http: add", "docs: mend", "Tidy"], None),
    ],
)
def test_a_form_of_title_that_only_the_history_shows(project, titles, prefix):
    assert history(project, titles * 2).title_prefix == prefix


@pytest.mark.parametrize(
    ("times", "how", "sign_off", "signed"),
    [
        (6, {"signed": True}, "git log", "git log"),
        (2, {"signed": True}, None, None),
        (6, {"signed": True, "committer": GITHUB}, "git log", None),
        (6, {"author": "dependabot[bot] <support@github.com>"}, None, None),
    ],
    ids=["a-habit", "too-few", "squashed-by-github", "a-bots"],
)
def test_only_peoples_own_habits_count_as_rules(project, times, how, sign_off, signed):
    found = history(project, [SIGNED_OFF] * times, **how)
    assert (found.sign_off, found.signed_commits) == (sign_off, signed)


def test_scan_reports_the_rules_with_their_sources(project):
    project.commit(CODE | {".github/dco.yml": "", "docs/PULL_REQUEST_TEMPLATE/fix.md": ""} | semantic("{}"))
    shown = project.setpoint("scan").out
    for said in (
        "a sign-off (.github/dco.yml)",
        "a template (docs/PULL_REQUEST_TEMPLATE/fix.md)",
        f'titles like "refactor:" ({WORKFLOW})',
    ):
        assert said in shown


@pytest.mark.parametrize(
    ("files", "notes"),
    [
        ({"CHANGELOG.md": ""}, ["CHANGELOG.md"]),
        ({"CHANGELOG.md": "", ".changeset/config.json": ""}, [".changeset/new.md"]),
        ({"CHANGELOG.md": "", "release-please-config.json": ""}, []),
        ({"pkg/newsfragments/.gitignore": ""}, ["pkg/newsfragments/1.misc"]),
        ({"changelog/v1.2.md": ""}, []),
    ],
)
def test_init_lets_a_fix_bring_its_tests_and_its_note_but_counts_neither(project, files, notes):
    project.commit(CODE | files | {".github/dco.yml": ""})
    assert project.setpoint("init", "--preset", "no-suppressions", "--design-only").code == 0
    loop = project.loop("no-suppressions")
    paths = [*CODE, "CHANGELOG.md", ".changeset/new.md", "pkg/newsfragments/1.misc", "changelog/a.md"]
    assert (loop.counted(paths), loop.companions(paths)) == (["pkg/a.py"], [*CODE][1:] + notes)
    assert (loop.flow.sign_off, loop.flow.sign) == (True, False)


def test_what_a_teams_preset_says_stands_and_what_it_counts_still_counts(project, tmp_path):
    project.commit(CODE | {".github/dco.yml": ""})
    (preset := tmp_path / "team.yml").write_text(
        "sensor: {kind: regex, with: {pattern: noqa}}\nscope: {change: pkg/}\nflow: {sign_off: false}\n"
    )
    assert project.setpoint("init", "--preset", preset, "--design-only").code == 0
    loop = project.loop("team")
    assert (loop.counted([*CODE]), loop.flow.sign_off) == (["pkg/a.py", "pkg/test_a.py"], False)


@pytest.mark.parametrize(
    ("ci", "lfs", "submodules"),
    [
        ({}, True, "recursive"),
        (step("uses: actions/checkout@v4"), False, False),
        (step("{uses: actions/checkout@v4, with: {submodules: true, lfs: false}}"), False, "recursive"),
        (step("uses: actions/checkout@v4\n      - run: git lfs pull"), True, False),
    ],
)
def test_a_loop_fetches_the_lfs_files_and_submodules_that_ci_does(project, ci, lfs, submodules):
    project.commit(CODE | ci | {".gitmodules": "", "art/.gitattributes": "*.psd filter=lfs -text\n"})
    assert project.setpoint("init", "--preset", "no-suppressions", "--design-only").code == 0
    checkout = project.loop("no-suppressions").github.checkout
    assert (checkout.lfs, checkout.submodules) == (lfs, submodules)
