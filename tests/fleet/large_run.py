"""A fleet's whole life on a troubled GitHub. The tests take a few repositories, the benchmark 200."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter

from tests.fleet import company as sample

_LIMITED = "You have exceeded a secondary rate limit."


def trouble(github, sites):
    """Each repository meets one kind of it."""
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()))}
    kinds = [
        ("POST", "/pulls$", 502, {"after_acting": True}),
        ("POST", "/pulls$", 403, {"headers": {"Retry-After": "30"}, "message": _LIMITED}),
        ("GET", "/pulls$", 403, {"headers": spent, "message": "API rate limit exceeded"}),
        ("POST", r"\.git/git-receive-pack", 502, {"after_acting": True}),
        ("POST", r"\.git/git-upload-pack", 503, {}),
        ("GET", "$", 500, {"times": 2}),
        ("GET", "/contents/", 429, {"headers": {"Retry-After": "5"}}),
        ("GET", r"\.git/info/refs", 429, {}),
    ]
    for number, site in enumerate(sites):
        method, path, status, more = kinds[(number + 1) % len(kinds)]
        github.fail(method, f"/{re.escape(site.repository)}{path}", status, **more)


def interrupted(company, site, method, path, sign):
    """`apply` as a process of its own, which gets the signal when it makes that request."""
    company.github.before(method, f"/{site.repository}{path}", lambda: child.send_signal(sign))
    company.github.faults.insert(0, company.github.faults.pop())  # ahead of any failure of that request
    command = [sys.executable, "-m", "setpoint", "fleet", "apply", "fleet.yml", "--publish"]
    child = subprocess.Popen(
        command,
        cwd=company.home.path,
        env=os.environ | company.env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    return child.communicate()[1], child.returncode


def run(company, size):
    """Asserts as it goes. Returns how often GitHub gave each status."""
    github, findings = company.github, [number % 7 + 1 for number in range(size)]
    sites = [company.on_github(f"app-{n:03}", sample.code(each)) for n, each in enumerate(findings)]
    company.write(repositories=[], discover={"org": "acme"}, monthly_usd=500)
    trouble(github, sites)

    stop = size // 4
    said, code = interrupted(company, sites[stop], "POST", r"\.git/git-receive-pack", signal.SIGKILL)
    assert code == -signal.SIGKILL, said
    assert f"{stop}/{size}] acme/app-{stop - 1:03}: proposed" in said
    assert not sites[stop].pulls
    said, code = interrupted(company, sites[size // 2], "POST", "/pulls$", signal.SIGINT)
    assert (code, "Traceback" in said, sites[-1].pulls) == (130, False, []), said

    company.rows("apply", "--publish")
    assert [(len(site.pulls), len(site.pushes)) for site in sites] == [(1, 1)] * size
    assert all(f"today:** {n} finding" in site.pulls[0].body for site, n in zip(sites, findings, strict=True))
    copies = [site.file(sample.BRANCH, sample.COPY) for site in sites]
    assert len({re.search(r"schedule: (.*)", copy)[1] for copy in copies}) == size
    assert 499 < sum(float(re.search(r"monthly_usd: (.*)", copy)[1]) for copy in copies) <= 500

    written = len(github.writes)
    assert {row["outcome"] for row in company.rows("apply", "--publish").values()} == {"nothing-to-do"}
    assert len(github.writes) == written

    expected = {}
    for number, (site, first) in enumerate(zip(sites, findings, strict=True)):
        if number % 4 == 3:
            expected[site.repository] = ("proposed", first)
            continue
        site.merge(1)
        left = first // 2
        sample.write_ledger(site, [sample.run(9, first), sample.run(0, left, usd=0.25)])
        expected[site.repository] = ("active" if left else "at-set-point", left)
    status = company.fleet("status", "--json").json
    assert {row["repository"]: (row["state"], row["value"]) for row in status["repositories"]} == expected
    assert status["total"] == sum(value for _, value in expected.values())
    assert [day["total"] for day in status["trend"]] == [sum(findings), status["total"]]
    assert status["spent_this_month"] == 0.25 * (size - size // 4)
    assert not any(fault.times for fault in github.faults)
    return Counter(request.status for request in github.requests)
