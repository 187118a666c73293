"""`fleet apply` on GitHub."""

import pytest

from tests.fleet import large_run
from tests.fleet.company import BRANCH, CONFIG, COPY, code

pytestmark = pytest.mark.slow


def publish(company, code=0):
    return company.only("apply", "--publish", code=code)


def writes_nothing(company, *flags):
    before = len(company.github.writes)
    row = company.only("apply", "--publish", *flags)
    assert len(company.github.writes) == before
    return row


def test_through_limits_errors_and_an_interruption_each_gets_one_pull_request(company):
    large_run.run(company, 8)


def test_the_pull_request_says_what_will_happen_and_follows_the_preset(company):
    shop = company.on_github("shop")
    company.write(monthly_usd=40)
    company.change_preset("All HTTP", "Tell @everyone <img> HTTP")
    assert writes_nothing(company, "--dry-run")["outcome"] == "proposed"
    assert company.only("apply")["pull"] is None
    assert (BRANCH in shop.branches(), shop.pulls) == (True, [])

    assert publish(company)["pull"] == 1
    [pull] = shop.pulls
    assert len(shop.pushes) == 1
    for words in ("2 findings", "3 findings at a time", "$40.00", "ANTHROPIC_API_KEY", "No tests are run"):
        assert words in pull.body
    assert "@everyone" not in pull.body
    assert " <img>" not in pull.body

    shop.commit("main", code(5))
    assert writes_nothing(company)["outcome"] == "nothing-to-do"

    pull.body += "\n\nAgreed with the team."
    company.change_preset("batch: 3", "batch: 9")
    publish(company)
    assert shop.pulls == [pull]
    assert all(
        words in pull.body for words in ("5 findings", "9 findings at a time", "Agreed with the team.")
    )

    shop.merge(1, squash=True)
    assert writes_nothing(company)["reason"] == "The loop is up to date."
    company.change_preset("batch: 9", "batch: 7")
    assert publish(company)["pull"] == 2
    assert "| `controller.batch` | `9` | `7` |" in shop.pulls[1].body


def test_a_persons_commit_on_the_branch_is_kept(company):
    shop = company.on_github("shop")
    publish(company)
    theirs = shop.commit(BRANCH, {CONFIG: shop.file(BRANCH, CONFIG) + "controller: {batch: 1}\n"})
    company.change_preset("batch: 3", "batch: 9, order: worst")
    publish(company)
    company.change_preset("worst", "hotspot")
    publish(company)
    assert shop.storage.is_ancestor(theirs, BRANCH)
    assert "hotspot" in shop.file(BRANCH, COPY)
    assert "1 finding at a time" in shop.pulls[0].body
    writes_nothing(company)


def test_a_closed_pull_request_is_a_no_until_it_is_reopened(company):
    shop = company.on_github("shop")
    publish(company)
    shop.close(1)
    company.change_preset("batch: 3", "batch: 9")
    assert "#1 was closed" in writes_nothing(company)["reason"]
    assert company.only("status")["state"] == "declined"
    shop.reopen(1)
    assert publish(company)["pull"] == 1


def test_a_closed_update_is_a_no_to_that_update_and_a_needless_one_is_withdrawn(company):
    shop = company.on_github("shop")
    publish(company)
    shop.merge(1)
    company.change_preset("batch: 3", "batch: 9")
    publish(company)
    company.change_preset("batch: 9", "batch: 3")
    assert "Closed #2" in publish(company)["reason"]

    company.change_preset("batch: 3", "batch: 9")
    assert publish(company)["pull"] == 3
    shop.close(3)
    shop.delete_branch(BRANCH)
    assert "#3 was closed" in writes_nothing(company)["reason"]
    company.change_preset("batch: 9", "batch: 8")
    assert publish(company)["pull"] == 4


@pytest.mark.parametrize(
    ("withheld", "right"),
    [("contents", "Contents: write"), ("pull_requests", "Pull requests: write"), ("workflows", "Workflows")],
)
def test_a_token_that_lacks_a_right_is_told_so_and_leaves_nothing(company, github, withheld, right):
    shop = company.on_github("shop")
    rights = dict.fromkeys(["contents", "pull_requests", "workflows"], "write") | {withheld: "read"}
    company.env["GITHUB_TOKEN"] = github.token("maintainer", **rights)
    done = company.fleet("apply", "--publish", "--json")
    assert done.code == 3
    assert f"the token lacks {right}" in done.json["repositories"][0]["reason"]
    assert f"lacks {right}" in done.err.partition("[1/1]")[0]
    assert (list(shop.branches()), shop.pulls) == (["main"], [])


def test_missing_scopes_and_access_are_named_before_it_starts(company, github):
    company.on_github("shop")
    company.on_github("theirs").read_only.add("maintainer")
    github.tokens[company.env["GITHUB_TOKEN"]].scopes = "repo, read:org"
    done = company.fleet("apply", "--publish")
    before = done.err.partition("[1/2]")[0]
    assert "(the scope `workflow`) in 2 repositories" in before
    assert "Contents: write (the scope `repo`) in 1 repository: acme/theirs" in before
    assert (done.code, github.writes) == (3, [])


def test_discovery_adds_the_topics_repositories_but_no_fork_or_archived_one(company):
    sites = {name: company.on_github(name, {}) for name in ("listed", "found", "fork", "old", "untagged")}
    for name in ("listed", "found", "fork", "old"):
        sites[name].topics = ["python"]
    sites["fork"].parent, sites["old"].archived = "up/stream", True
    company.write(repositories=["acme/listed", "acme/absent"], discover={"org": "acme", "topic": "Python"})
    rows = company.rows("apply", code=3)
    assert [(name, row["outcome"]) for name, row in rows.items()] == [
        ("listed", "nothing-to-do"),
        ("absent", "failed"),
        ("found", "nothing-to-do"),
    ]
    company.write(discover={"org": "acne"})
    assert 'fleet.yml:1: discover.org "acne" is no organization' in company.fleet("status").err


def test_a_clone_is_published_to_its_origin_without_its_unpushed_work(company, github):
    shop = company.clone("shop")
    github.adopt(shop.path)
    shop.commit({"secret.txt": "not pushed"})
    assert publish(company)["pull"] == 1
    assert github.file(BRANCH, "secret.txt") is None
    github.merge(1)
    assert company.only("status")["state"] == "active"  # although the clone has not heard of the merge
