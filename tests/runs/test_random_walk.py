"""Seeded walks through what people and GitHub do to a loop, between its runs and in the middle of them.

`--long-walk N` takes N longer ones. A failure prints the walk's story, and its seed is in the test's name.
"""

import pytest

from tests.runs.walk import Walk


def pytest_generate_tests(metafunc):
    count = metafunc.config.getoption("long_walk")
    walks = [(seed, 30) for seed in range(100, 100 + count)] or [(seed, 12) for seed in range(1, 6)]
    metafunc.parametrize(("seed", "steps"), walks)


@pytest.mark.slow
@pytest.mark.sampled(2)
def test_loop_loses_nothing_doubles_nothing_and_comes_to_rest(world, monkeypatch, seed, steps):
    walk = Walk(world, seed, monkeypatch)
    for _ in range(steps):
        walk.step()
    walk.settle()
