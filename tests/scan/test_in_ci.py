"""Commands are read as they act in CI, and under the names that they really have."""

import pytest


@pytest.mark.parametrize(
    ("script", "skips"),
    [
        ("if [ -z $GITHUB_ACTIONS ]; then\n  mypy .\nfi", True),
        ('if [[ "${CI:-}" != "true" ]]\nthen\n  if [ -d src ]; then mypy .; fi\nfi', True),
        ('if [ -n "$CI" ]; then echo skipped; else mypy .; fi', True),
        ('if [ ! "$CI" ]; then mypy .; fi', True),
        ('[ -z "$CI" ] && mypy .', True),
        ('test -n "$CI" || mypy .', True),
        ('if [ "$CI" = true ]; then mypy .; fi', False),
        ('if [ -z "$CIRCLE" ]; then mypy .; fi', False),
        ('if [ -z "$CI" ] || [ -n "$ALL" ]; then mypy .; fi', False),
    ],
)
def test_a_branch_that_ci_does_not_take_checks_nothing(scan, script, skips):
    offer = scan({"test.sh": f"{script}\npytest\n"}, "- run: sh test.sh").validation[0]
    assert ("types" in offer.purposes, offer.skipped_in_ci) == (not skips, ("mypy",) * skips)


@pytest.mark.parametrize(
    ("condition", "skips"),
    [("ifndef CI", True), ("ifneq ($(CI),true)", True), ("ifeq ($(CI),)", True), ("ifdef CI", False)],
)
def test_so_does_one_in_a_makefile(scan, condition, skips):
    found = scan({"Makefile": f"test:\n{condition}\n\tmypy .\nendif\n\tpytest\nlint:\n\truff check .\n"})
    offers = {offer.command: offer for offer in found.validation}
    assert offers["make test"].skipped_in_ci == ("mypy",) * skips
    assert offers["make lint"].source == "Makefile:6"


def test_what_is_unsafe_only_outside_ci_is_still_not_offered(scan):
    found = scan({"test.sh": 'if [ -z "$CI" ]; then ruff check --fix .; fi\npytest\n'}, "- run: sh test.sh")
    assert found.validation == ()


def test_a_rake_task_from_a_library_has_the_name_that_it_is_given(scan):
    rakefile = "# RuboCop::RakeTask.new\nRuboCop::RakeTask.new(:investigate)\nRSpec::Core::RakeTask.new\n"
    found = scan({"Gemfile": "", "Rakefile": rakefile, "lib/a.rb": ""}, "- run: bundle exec rake investigate")
    checks = [check.run for check in found.defaults["ruby"].checks]
    assert checks == ["bundle exec rake investigate", "bundle exec rake spec"]
