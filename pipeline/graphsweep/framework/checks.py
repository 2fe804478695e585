"""Holding a result against its theory. A study states comparisons; the run sets tolerances and verdicts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Floats

# The chance that right code fails any check of a run. It is a fifth of the 1% that is promised,
# because the t law is only approximate for skewed results.
FALSE_ALARM_RATE = 0.002
ROUNDING = 1e-9
FEWEST_DEGREES_OF_FREEDOM = 4
# How far observed − expected goes to the wrong side, by where observed may lie.
EXCESS: dict[str, np.ufunc] = {"both": np.absolute, "at_least": np.negative, "at_most": np.positive}
_NUMBERS = ("observed", "expected", "error", "freedom", "allowance")
_FIELDS = [
    *((name, float) for name in _NUMBERS),
    *((name, object) for name in ("check", "side", "miss")),
    ("claimed", bool),
]


@dataclass(slots=True)  # a frozen one takes three times as long to make, and a large grid makes millions
class Comparison:
    """One observed number beside what theory expects of it."""

    check: str
    observed: float
    expected: float
    error: float = 0.0  # standard error of observed − expected; NaN if there is too little to tell
    freedom: float = math.inf  # degrees of freedom of `error`; infinite if theory gives it
    allowance: float = 0.0  # the approximation's own stated error
    side: Literal["both", "at_least", "at_most"] = "both"  # where observed may lie, against expected
    claimed: bool = True  # false where the theory is not said to hold: the verdict is `info`
    miss: Literal["fail", "inconclusive"] = "fail"
    where: Mapping[str, Any] = field(default_factory=dict)  # values of index or key columns, as {"step": 3}

    @classmethod
    def from_p_value(cls, check: str, p_value: float, **options: Any) -> "Comparison":
        """A test of a whole law (χ², KS, an exact tail), as a normal score that must not be too high."""
        from scipy.special import ndtri

        score = -float(ndtri(np.clip(p_value, 1e-300, 1 - 1e-16)))
        return cls(check, score, 0.0, error=1.0, side="at_most", **options)

    def with_error_floor(self, floor: float, *, exact: bool = False) -> "Comparison":
        """Raise a sample's standard error to `floor`, which is `exact` if theory gives the true error.

        A sample that missed a rare event understates its error, and the floor covers that. One that met the
        event lies further out than a normal law allows, and its own error covers that.

        >>> Comparison("share", 0, 0.001, error=0, freedom=9).with_error_floor(0.01).error
        0.01
        """
        known = exact and self.freedom >= FEWEST_DEGREES_OF_FREEDOM
        error = max(self.error, floor)  # NaN, from a single replicate, stays
        return replace(self, error=error, freedom=math.inf if known else self.freedom)

    def with_known_variance(self, variances: Floats) -> "Comparison":
        """The exact floor of a mean over rows, when theory gives each row's variance (NaN for a null row).

        >>> Comparison("count", 0, 0.1, error=0, freedom=9).with_known_variance(np.full(16, 4.0)).error
        0.5
        """
        known = variances[~np.isnan(variances)]
        return self.with_error_floor(math.sqrt(known.sum()) / max(len(known), 1), exact=True)


def tabulated(comparisons: Iterable[Comparison]) -> NDArray[np.void]:
    """A record for each, with all its fields but `where`."""
    return np.fromiter(map(attrgetter(*dict(_FIELDS)), comparisons), _FIELDS)


def judge(found: NDArray[np.void]) -> tuple[Floats, NDArray[np.object_]]:
    """The tolerance and the verdict of each of a run's `tabulated` comparisons.

    tolerance = allowance + t · error, where t is Student's quantile at `FALSE_ALARM_RATE` shared equally
    (Bonferroni) among the claimed comparisons that have a sampling error.
    """
    from scipy.special import stdtrit

    observed, expected, error, freedom, allowance = (found[name] for name in _NUMBERS)
    with np.errstate(invalid="ignore"):
        excess = excess_of(observed - expected, found["side"])
    chance = FALSE_ALARM_RATE / max(1, int(np.count_nonzero(found["claimed"] & (error > 0))))
    freedoms, which = np.unique(freedom, return_inverse=True)  # few, and a quantile is slow
    quantiles = -stdtrit(freedoms, [[chance], [chance / 2]])[(found["side"] == "both").astype(int), which]
    margin = np.where(error == 0, 0, quantiles * error)
    # An infinite gap has no error, but no sampling error could cover it.
    missed = (excess > margin + allowance) | (excess == math.inf)
    too_few = (freedom < FEWEST_DEGREES_OF_FREEDOM) & (margin > allowance)
    unsure = missed | too_few | np.isnan(excess) | np.isnan(margin)
    verdicts = np.array(["info", "fail", "inconclusive", "pass"], object)
    chosen = np.select([~found["claimed"], missed & (found["miss"] == "fail"), unsure], [0, 1, 2], 3)
    return margin + allowance, verdicts[chosen]


def excess_of(gaps: Floats, sides: Any) -> Floats:
    """How far each gap goes to the wrong side of its own."""
    return np.select([sides == side for side in EXCESS], [excess(gaps) for excess in EXCESS.values()], np.nan)
