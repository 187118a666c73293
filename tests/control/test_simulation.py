from benchmarks.simulate_batch import CONTROLLERS, REVIEWERS, average, simulate

ADAPTIVE = "adaptive 2 to 20"


def test_adaptive_batch_is_near_the_best_for_every_reviewer_and_no_fixed_one_is():
    shares = {name: [] for name in CONTROLLERS}
    for limits in REVIEWERS.values():
        fixes = {name: average(controller, limits, seeds=5).fixes for name, controller in CONTROLLERS.items()}
        for name in fixes:
            shares[name].append(fixes[name] / max(fixes.values()))
    assert min(shares.pop(ADAPTIVE)) > 0.8
    assert all(min(fixed) < 0.6 for fixed in shares.values())


def test_a_seed_decides_the_simulation():
    one, again, other = (simulate(CONTROLLERS[ADAPTIVE], (8, 8), seed) for seed in (1, 1, 2))
    assert one == again != other
