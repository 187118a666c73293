"""Reading fleet.yml, and sharing out time and money."""

import pytest

from setpoint.config.schedule import cron_problem
from setpoint.fleet.fleet_file import read_fleet
from setpoint.fleet.members import Member
from setpoint.fleet.shares import shares
from setpoint.model.design import Flow

GOOD = "version: 1\npreset: preset.yml\nrepositories:\n  - ../shop\n  - acme/billing\nmonthly_usd: 50\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "fleet.yml:1: version is 2"),
        ("preset: preset.yml\n", "", "fleet.yml:1: preset is missing"),
        ("preset.yml", "gone.yml", 'fleet.yml:2: preset "gone.yml" is neither'),
        ("preset.yml", "no-prints", "did you mean `no-print`?"),
        ("repositories", "repos", "fleet.yml:3: repos is not a known key"),
        ("\n  - ../shop\n  - acme/billing", " []", "fleet.yml:3: repositories names no repository"),
        ("acme/billing", "../shop/", 'fleet.yml:5: repositories[1] "../shop/" is the same repository'),
        ("acme/billing", "acme/a, acme/b", 'fleet.yml:5: repositories[1] "acme/a, acme/b" is not one'),
        ("acme/billing", "..\\billing", "with forward slashes"),
        ("acme/billing", "https://gitlab.example/a/b", "is not the address of a repository on GitHub"),
        ("50", "$50", "fleet.yml:6: monthly_usd must be a number"),
        ("50", "0", "fleet.yml:6: monthly_usd must be above zero"),
        ("50", "0.01", "fleet.yml:6: monthly_usd leaves less than a cent"),
        ("monthly_usd: 50", "discover: {topic: python}", "fleet.yml:6: discover.org is missing"),
        ("monthly_usd: 50", "discover: {org: a/b}", "fleet.yml:6: discover.org must be"),
        ("monthly_usd: 50", "discover:\n  org: acme\n  topic:", "fleet.yml:8: discover.topic must be one"),
        ("batch: 3", "batch: some", "preset.yml:6: controller.batch must be a whole number"),
        ("{how:", "{hwo:", "preset.yml:9: preset.skill.hwo is not a known key"),
    ],
)
def test_a_mistake_is_located_before_anything_is_written(offline, old, new, message):
    shop = offline.clone("shop")
    offline.home.write({"fleet.yml": GOOD.replace(old, new)})
    if old not in GOOD:
        offline.change_preset(old, new)
    done = offline.fleet("apply")
    assert (done.code, shop.repo.branches()) == (2, ["main"])
    assert message in done.err
    assert "\nhelp: " in done.err


def test_names_addresses_and_paths_are_told_apart(offline):
    offline.clone("platform/clones/shop")
    names = ["clones/shop", "acme/a.js", "https://github.com/acme/b.git", "git@github.com:acme/c.git", "../d"]
    offline.write(repositories=names)
    members = read_fleet(offline.home.path / "fleet.yml").members
    assert [member.slug for member in members] == [None, "acme/a.js", "acme/b", "acme/c", None]
    assert members[4].path == offline.folder / "d"


def test_a_fleet_on_github_needs_a_token(offline):
    offline.write(repositories=["acme/shop"])
    done = offline.fleet("status")
    assert (done.code, "GITHUB_TOKEN is not set" in done.err) == (2, True)


def members(size):
    return [Member(f"acme/app-{number}", f"acme/app-{number}") for number in range(size)]


def test_schedules_are_spread_over_the_day_and_a_newcomer_moves_next_to_none():
    before, after = (shares(Flow("weekdays"), members(size), None) for size in (200, 201))
    lines = [share.schedule for share in before.values()]
    assert len(set(lines)) == 200
    assert len({line.split()[1] for line in lines}) == 24
    assert all(line.endswith(" * * 1-5") for line in lines)
    assert cron_problem(lines[0]) is None
    assert sum(before[member] != after[member] for member in before) <= 2


def test_a_cron_line_keeps_its_hours_and_a_manual_loop_stays_manual():
    lines = [share.schedule for share in shares(Flow("0 2 * * 6"), members(110), None).values()]
    assert {line.partition(" ")[2] for line in lines} == {"2 * * 6"}
    assert max(map(lines.count, lines)) == 2
    assert {share.schedule for share in shares(Flow("manual"), members(3), None).values()} == {"manual"}


@pytest.mark.parametrize(("own", "budget", "cap"), [(None, 200, 66.66), (20, 200, 20), (20, None, 20)])
def test_the_caps_add_up_to_no_more_than_the_budget(own, budget, cap):
    assert {each.monthly_usd for each in shares(Flow(monthly_usd=own), members(3), budget).values()} == {cap}
