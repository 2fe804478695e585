import math
import pickle

import numpy as np
import pytest

from graphsweep.framework.checks import FALSE_ALARM_RATE, Comparison, judge, tabulated


def verdicts(comparisons):
    return judge(tabulated(comparisons))[1].tolist()


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"observed": 1.0, "error": 1.0}, "pass"),
        ({"observed": 4.0, "error": 1.0}, "fail"),
        ({"observed": 4.0, "error": 1.0, "allowance": 1.0}, "pass"),
        ({"observed": 4.0, "error": 1.0, "side": "at_least"}, "pass"),
        ({"observed": 4.0, "error": 1.0, "claimed": False}, "info"),
        ({"observed": 4.0, "error": 1.0, "miss": "inconclusive"}, "inconclusive"),
        ({"observed": 1.0, "error": 1.0, "freedom": 2}, "inconclusive"),
        ({"observed": 99.0, "error": 1.0, "freedom": 2}, "fail"),
        ({"observed": 0.0, "error": math.nan, "freedom": 0}, "inconclusive"),
        ({"observed": math.nan}, "inconclusive"),
        ({"observed": 1e-12}, "fail"),
    ],
)
def test_verdicts(options, verdict):
    assert verdicts([Comparison("check", expected=0.0, **options)]) == [verdict]


def test_a_comparison_can_be_pickled():
    assert pickle.loads(pickle.dumps(Comparison("check", 1, 2))) == Comparison("check", 1, 2)


def test_a_run_of_many_right_checks_fails_at_the_stated_rate():
    rng, runs = np.random.default_rng(0), 3000
    samples = rng.normal(size=(runs, 20, 8))
    gaps, errors = samples.mean(2), samples.std(2, ddof=1) / math.sqrt(8)
    failures = sum(
        "fail" in verdicts(Comparison("check", gap, 0, error, 7) for gap, error in zip(*run, strict=True))
        for run in zip(gaps.tolist(), errors.tolist(), strict=True)
    )
    assert 0 < failures < 3 * FALSE_ALARM_RATE * runs
