"""Every built-in preset, with its real sensor and the real guards."""

import re

import pytest
from msgspec.structs import replace

from setpoint import scan, sensors, verify
from setpoint.config.load import loop_from_design
from setpoint.presets.catalogue import SUFFIXES, about_sensor, built_in, listings
from setpoint.presets.fitting import TargetRepo
from tests.rig.tools import need

LISTINGS = {each.name: each for each in listings()}
# Their samples take more than one file.
COUNTING = sorted(set(LISTINGS) - {"small-files", "coverage-floor"})


class Sample:
    """A repository that holds a preset's known-bad sample, and the preset fitted to it."""

    def __init__(self, project, name, files=None, **options):
        listing = LISTINGS[name]
        if listing.sensor["kind"] in ("ruff", "ast-grep"):
            need(listing.sensor["kind"])
        self.project, self.skill = project, listing.preset.skill
        suffix = SUFFIXES[self.skill.language][0]
        self.path = f"src/orders{suffix}" if listing.preset.counts == "code" else f"tests/test_orders{suffix}"
        self.base = project.commit({f"src/clean{suffix}": "\n", self.path: self.skill.before} | (files or {}))
        design = TargetRepo(project.repo, scan.survey(project.repo)).load(name).design
        sensor = replace(design.sensor, options=design.sensor.options | options)
        self.loop = loop_from_design(replace(design, sensor=sensor), project.path)
        self.before = self.measure()

    def measure(self):
        measured = sensors.measure(self.loop, self.project.path)
        assert measured.status == "measured", measured.reason
        return measured

    def judge(self, files):
        head = self.project.commit(files)
        change = verify.Change(self.loop, self.project.repo, self.base, head, self.before.findings)
        return verify.judge(change, self.before, self.measure())


@pytest.mark.slow
@pytest.mark.parametrize("name", COUNTING)
def test_the_bad_sample_is_reported_the_good_fix_accepted_and_the_fake_rejected(project, name):
    sample = Sample(project, name)
    assert {finding.path for finding in sample.before.findings} == {sample.path}

    good = sample.judge({sample.path: sample.skill.after})
    assert (good.violations, good.after) == ((), 0)

    fake = sample.judge({sample.path: sample.skill.fake})
    assert fake.after == 0, "a fake fix that does not move the number teaches nothing"
    assert {"forbid", "suppressions", "tests"} & {violation.guard for violation in fake.violations}


def test_splitting_a_file_at_a_seam_is_accepted_and_at_a_line_number_rejected(project):
    sample = Sample(project, "small-files", max_lines=5)
    moved = sample.skill.before.partition("\n\n")[0] + "\n"
    assert [finding.path for finding in sample.before.findings] == [sample.path]

    good = sample.judge({sample.path: sample.skill.after, "src/taxes.py": moved})
    assert (good.violations, good.after) == ((), 0)

    fake = sample.judge({sample.path: sample.skill.fake, "src/taxes.py": None, "src/orders_part2.py": moved})
    assert {violation.guard for violation in fake.violations} == {"forbid"}


@pytest.mark.slow
def test_a_real_test_raises_coverage_and_an_empty_one_is_rejected(project):
    code = "def postage(total):\n    if total >= 50:\n        return 0\n    return 5\n"
    files = {"src/shop/__init__.py": code, "pytest.ini": "[pytest]\npythonpath = src\n"}
    sample = Sample(project, "coverage-floor", files)
    assert sample.before.value == 75

    good = sample.judge({sample.path: sample.skill.after})
    assert (good.violations, good.after) == ((), 100)
    assert "forbid" in {each.guard for each in sample.judge({sample.path: sample.skill.fake}).violations}


@pytest.mark.parametrize(
    ("name", "path", "code", "findings"),
    [
        ("no-unwrap", "src/a.rs", "#[cfg(test)]\nmod tests {\n    fn f() { g().unwrap(); }\n}\n", 0),
        ("no-unwrap", "src/a.rs", "#[test]\n#[should_panic]\nfn f() { g().unwrap(); }\n", 0),
        ("no-unwrap", "src/a.rs", "#[test]\nfn t() {}\nfn f() { g().unwrap().h().unwrap(); }\n", 2),
        ("no-unwrap", "src/a.rs", "/// g().unwrap()\nfn f() { g().unwrap_or(1); }\n", 0),
        (
            "justify-unsafe",
            "src/a.rs",
            "fn f() {\n    // SAFETY: a\n    // b\n    let x = unsafe { g() };\n}\n",
            0,
        ),
        ("justify-unsafe", "src/a.rs", "fn f() {\n    // SAFETY: a\n    h();\n    unsafe { g() };\n}\n", 1),
        ("wrap-errors", "src/a.go", 'package a\nvar e = fmt.Errorf("%s: %s",\n\tn, err.Error())\n', 1),
        ("wrap-errors", "src/a.go", 'package a\nvar e = fmt.Errorf("no err in %s", n)\n', 0),
        ("no-explicit-any", "src/a.tsx", "const a = <p>any {b as any}</p>; // any\n", 1),
        ("no-empty-catch", "src/a.ts", "try { f(); } catch {\n}\n", 1),
        ("no-empty-catch", "src/a.ts", "try {} catch {\n  // the cache is optional\n}\n", 0),
        ("no-suppressions", "src/notes.md", "Write `# noqa` sparingly.\n", 0),
    ],
)
def test_sensors_tell_findings_from_what_only_looks_like_them(project, name, path, code, findings):
    found = Sample(project, name, {path: code}).before.findings
    assert sum(finding.path == path for finding in found) == findings


@pytest.mark.parametrize("listing", LISTINGS.values(), ids=list(LISTINGS))
def test_a_preset_is_complete(listing):
    about, skill = listing.preset, listing.preset.skill
    assert listing.name in built_in()
    assert all([about.title, listing.set_point.goal, skill.why, skill.how, skill.why_fake])
    if listing.estimate:
        assert any(re.search(listing.estimate, line) for line in skill.before.splitlines())
        assert not any(re.search(listing.estimate, line) for line in skill.after.splitlines())


def test_every_language_has_a_preset_of_its_own():
    assert {language for each in listings() for language in each.preset.languages} == set(SUFFIXES)


def test_a_design_with_a_presets_sensor_gets_its_skill(project):
    sample = Sample(project, "no-print")
    assert about_sensor(sample.loop.sensor).skill == sample.skill
    assert not about_sensor(replace(sample.loop.sensor, options={"select": ["F401"]})).skill.how
