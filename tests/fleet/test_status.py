"""`fleet status`, `pause` and `resume`."""

from html.parser import HTMLParser

import pytest

from setpoint.model.checks import Standing
from setpoint.model.memory import Entry
from setpoint.model.records import Decision, Opened, Proposal, Remembered, Seen
from setpoint.model.verdict import Verdict
from tests.fleet.company import BRANCH, CONFIG, MEMORY, NAME, run

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)"> &amp; \x1b[2J'


def in_review(reviewer):
    branch = f"loop/{NAME}/one"
    made = {"title": "Fix", "message": "", "author": "bot", "commit": "a", "commits": ("b",)}
    proposal = Proposal(id="p", branch=branch, verdict=Verdict(accepted=True), **made)
    seen = Seen(id="s", branch=branch, head="b", standing=Standing(waits_on=reviewer))
    return [proposal, Opened(id="o", branch=branch, pull=7), seen]


def failing():
    return [run(days, 4, outcome="failed", reason="The key is bad.") for days in (3, 2, 1)]


def lesson(text):
    return Remembered(id="lesson", entry=Entry("guidance", text))


@pytest.mark.slow
def test_those_that_need_a_person_come_first_and_what_cannot_be_read_is_unknown(company, github):
    company.with_loop("busy", [run(20, 30, usd=1), run(10, 25), run(0, 20, usd=2)])
    company.with_loop("done", [run(10, 9), run(0, 5, usd=0.5)], own="set_point: {at_most: 5}\n")
    company.with_loop("new")
    company.with_loop("review", [run(0, 8), *in_review("ada")])
    company.with_loop("stuck", failing())
    company.with_loop("down", [run(0, 100)])
    company.with_loop("bad", [run(0, 100)], own="flow: {draft: maybe}\n")
    company.on_github("without")
    company.names.append("acme/hidden")
    company.write()
    github.fail("GET", f"/down/contents/{NAME}.jsonl", 500, times=99)

    done = company.fleet("status", "--json")
    status = done.json
    rows = {row["repository"].removeprefix("acme/"): row for row in status["repositories"]}
    assert [(name, row["state"], row["value"]) for name, row in rows.items()] == [
        ("stuck", "paused", 4),
        ("down", "unknown", None),
        ("bad", "unknown", None),
        ("hidden", "unknown", None),
        ("review", "active", 8),
        ("busy", "active", 20),
        ("new", "active", None),
        ("done", "at-set-point", 5),
        ("without", "no-loop", None),
    ]
    assert done.code == 3
    assert (status["total"], status["measured"], status["unknown"]) == (37, 4, 3)
    assert [day["total"] for day in status["trend"]] == [51, 46, 46, 46, 46, 37]
    assert (status["change_in_week"], status["spent_this_month"]) == (-9, 2.5 + (status["at"][8:10] > "20"))
    assert ("#7" in rows["review"]["waits_for"], rows["review"]["waits_on"]) == (True, "ada")
    assert (rows["busy"]["spent"], rows["review"]["spent"], rows["down"]["spent"]) == (3, None, None)
    assert f"{CONFIG}:2: flow.draft" in rows["bad"]["reason"]

    table = company.fleet("status").out
    assert "total 37 in 4 of 9 repositories; 3 could not be read" in table
    assert table.index("acme/stuck") < table.index("acme/review") < table.index("acme/busy")


def test_it_makes_three_requests_for_a_repository_and_fetches_no_history(company, github):
    company.with_loop("large", [run(days, 500, reason="x" * 3000) for days in range(400, 0, -1)])
    company.on_github("proposed").open_pull(BRANCH)
    assert company.rows("status")["large"]["value"] == 500
    assert [(request.is_api, request.is_write) for request in github.requests] == [(True, False)] * 6


def test_with_nothing_measured_the_total_is_unknown(company):
    company.with_loop("new")
    damaged = company.with_loop("damaged")
    damaged.commit("setpoint-ledger", {f"{NAME}.jsonl": "not a ledger\n"})
    status = company.fleet("status", "--json", "--html", "page.html").json
    assert (status["total"], status["unknown"]) == (None, 1)
    assert "<b>unknown</b>" in company.home.read("page.html")


def test_a_loop_that_has_stopped_running_needs_a_person(company):
    company.with_loop("running", [run(2, 9)])
    company.with_loop("by-hand", [run(30, 8)], own="flow: {schedule: manual}\n")
    company.with_loop("silent", [run(30, 5)])
    rows = company.rows("status")
    assert [(name, row["needs_person"]) for name, row in rows.items()] == [
        ("silent", True),
        ("running", False),
        ("by-hand", False),
    ]


def test_percentages_are_averaged(company):
    company.change_preset("at_most: 0", "at_least: 85")
    for name, value in (("a", 60), ("b", 81)):
        company.with_loop(name, [run(0, value)])
    status = company.fleet("status", "--json").json
    assert (status["total"], status["total_is"]) == (70.5, "mean")


@pytest.mark.slow
def test_guidance_that_several_have_learnt_is_shown_unless_the_preset_says_it(company):
    company.with_loop("a", [lesson("Always pass the request id along.")])
    company.with_loop("b", [lesson("always pass the request ID along, please")])
    company.with_loop("c", [lesson("Leave the tests alone.")])
    by_hand = "## Guidance\n\n- Leave the tests alone.\n- Keep the timeout.\n"
    company.with_loop("d").commit("main", {MEMORY: by_hand})
    company.with_loop("e", [lesson("Keep the timeout.")])

    def shown(*flags):
        return [each["repositories"] for each in company.fleet("status", "--json", *flags).json["guidance"]]

    assert shown() == [["acme/a", "acme/b"]]
    assert shown("--memory") == [["acme/a", "acme/b"], ["acme/c", "acme/d"]]


def test_the_page_stands_alone_and_text_stays_text(company):
    pause = Decision(id="d", choice="pause", by=MARKUP, note=MARKUP)
    company.with_loop("a", [run(5, 9), run(0, 3), pause, lesson(MARKUP)])
    company.with_loop("b", [run(0, 2), *in_review(MARKUP), lesson(MARKUP)])
    company.change_preset("All HTTP", "</title><iframe>")
    done = company.fleet("status", "--html", "out/page.html")
    assert "\x1b" not in done.out

    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(company.home.read("out/page.html"))
    assert not {"script", "img", "iframe", "link"} & {tag for tag, _ in tags}
    assert not any(name == "src" or name.startswith("on") for _, attributes in tags for name in attributes)
    assert "".join(texts).count(MARKUP.partition(" \x1b")[0]) >= 3
    assert [each["points"] for tag, each in tags if tag == "polyline"] == ["0.00,0.00 100.00,54.55"]


@pytest.mark.slow
def test_pause_and_resume_reach_every_loop_but_respect_a_repositorys_own_pause(company, github):
    narrowed = Decision(id="n", choice="resume", within=("src/api/",))
    running = company.with_loop("running", [run(0, 5), narrowed])
    company.with_loop("elsewhere", own="github: {ledger_branch: state}\n")
    company.with_loop("frozen", [Decision(id="d", choice="pause", by="ada", note="Release week")])
    company.with_loop("stuck", failing())
    company.on_github("proposed").open_pull(BRANCH)
    company.on_github("without")

    def states(command, *flags):
        return [row["state"] for row in company.rows(command, *flags).values()]

    assert states("pause", "--reason", "An outage") == ["paused"] * 5 + ["no-loop"]
    assert "An outage" in company.rows("status")["elsewhere"]["reason"]
    written = len(github.writes)
    assert (states("pause"), len(github.writes)) == (["paused"] * 5 + ["no-loop"], written)

    assert states("resume") == ["active", "active", "paused", "active", "proposed", "no-loop"]
    assert '"within":["src/api/"]' in running.file("setpoint-ledger", f"{NAME}.jsonl").splitlines()[-1]
    assert states("resume", "--force")[2] == "active"


def test_a_loop_that_could_not_be_paused_is_not_called_paused(company):
    company.with_loop("locked").read_only.add("maintainer")
    company.with_loop("shop")
    assert [row["state"] for row in company.rows("pause", code=3).values()] == ["unknown", "paused"]


def test_a_paused_clone_does_not_run(offline):
    shop = offline.clone("shop")
    shop.add_loop(name=NAME)
    shop.commit()
    offline.only("pause")
    assert shop.setpoint("run", NAME, "--json").json["outcome"] == "paused"
    offline.only("resume")
    assert shop.setpoint("run", NAME, "--json").json["outcome"] == "at-set-point"
    assert offline.only("status")["value"] == 0
