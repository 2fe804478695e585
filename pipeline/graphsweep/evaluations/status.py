"""How the chance of a positive vote, P(+), depends on status and on similarity."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from graphsweep.arrays import Floats
from graphsweep.errors import InputError
from graphsweep.evaluations.cells import with_reading
from graphsweep.evaluations.findings import Findings
from graphsweep.evaluations.resampling import Resampling, Sums, resampled_sums
from graphsweep.evaluations.votes import VoteColumns, VoteRecord
from graphsweep.randomness import Key, Rng, key_from

if TYPE_CHECKING:
    import pandas as pd

TARGET_BINS = 4
SIMILARITY_BINS = 10
DIFFERENCE, TARGET, SIMILARITY = range(3)  # the axes of the cells

EFFECTS = {
    "status": "P(+): voter below the candidate, less voter above",
    "target_status": "P(+): high-status candidate less low, at a fixed Δ",
    "similarity": "P(+): similar pairs less dissimilar ones",
    "status_when_dissimilar": "Status effect among dissimilar pairs, less among similar",
    "turnout": "Share of similar pairs: voter above, less voter below",
    "mercy_bounce": "Mercy bounce: P(+) with voter above, less at equal status",
    "mercy_bounce_fixed_similarity": "The mercy bounce at a fixed similarity",
}


class EvaluationParams(Resampling):
    bins: Annotated[int, Field(ge=1, le=20)] = 4
    """Bins of the status difference Δ on each side of the middle one, which is "equal status"."""


class _Options(EvaluationParams, VoteColumns):
    pass


def evaluation_effects(
    votes: "pd.DataFrame",
    *,
    users: "pd.DataFrame | None" = None,
    bins: int = 4,
    resamples: int = 1000,
    rng: Rng = None,
    **columns: str | int | None,
) -> "pd.DataFrame":
    """P(+) against the status difference Δ = S_voter − S_candidate, the candidate's status and similarity.

    After Anderson, Huttenlocher, Kleinberg and Leskovec (WSDM 2012). `votes` has the columns `election,
    voter, candidate, vote, time`; `users` may give each `user` a `status` and `interests`. The keywords
    are the keys of the `evaluations` study, with `columns` such as `voter_column="member"`. The result has
    its columns: a row per bin of each curve and per effect, with intervals from resampling whole elections.
    Its `attrs["reading"]` says what was dropped or decided.

    >>> import pandas as pd
    >>> votes = pd.DataFrame({"election": [1, 1, 2, 2], "voter": list("abab"), "candidate": list("xxyy")})
    >>> found = evaluation_effects(votes.assign(vote=[1, 1, 1, -1], time=range(4)), rng=1)
    >>> found.query("curve == 'overall'")["estimate"].tolist()
    [0.75]
    """
    checked = _Options.checked({"bins": bins, "resamples": resamples, **columns})
    ready = checked.votes_in_memory(votes, users)
    return with_reading(vote_findings(ready, checked, key_from(rng)), ready)


def vote_findings(votes: "pd.DataFrame", params: EvaluationParams, key: Key) -> "pd.DataFrame":
    cast = VoteRecord.of(votes, np.flatnonzero(votes["vote"].to_numpy() != 0))
    if not len(cast.vote):
        raise InputError("every vote that is left is neutral")
    elections, positive = cast.election, cast.vote > 0
    target, difference = cast.candidate_status, cast.voter_status - cast.candidate_status
    percentile = 100 * _rank_share(cast.similarity)
    shape = (2 * params.bins + 1, TARGET_BINS, SIMILARITY_BINS)
    cells = _difference_bins(difference, params.bins) * TARGET_BINS
    cells = (cells + (_rank_share(target) * TARGET_BINS).astype(int)) * SIMILARITY_BINS
    cells += (percentile * SIMILARITY_BINS / 100).astype(int)
    approval = resampled_sums(elections, cells, shape, positive, params.resamples, key)
    places = [approval.data_of(cells, along) for along in (difference, target, percentile)]
    # Each curve and effect needs only one of these two margins.
    by_target, pooled = approval.over(SIMILARITY)[:, :, None], approval.over(TARGET)[:, None]
    findings = Findings(pooled, elections, positive)
    _add_curves(findings, by_target, pooled, places, params.bins)
    _add_effects(findings, by_target, pooled, params.bins)
    return findings.frame()


def _halves(bins: int) -> tuple[slice, slice]:
    return slice(bins // 2), slice(bins // 2, None)


_DISSIMILAR, _SIMILAR = _halves(SIMILARITY_BINS)


def _add_curves(findings: Findings, by_target: Sums, pooled: Sums, places: list[Sums], middle: int) -> None:
    def add(curve: str, series: str, along: int, cells: Any = ..., y: Sums = pooled) -> None:
        others = [axis for axis in range(3) if axis != along]
        findings.curve(curve, series, places[along][cells].over(*others), y[cells].over(*others))

    add("status_difference", "all", DIFFERENCE)
    for series, cells in zip(("voter below", "equal status", "voter above"), _sides(middle), strict=True):
        add("target_status", series, TARGET, cells, by_target)
    add("similarity", "all", SIMILARITY)
    add("status_by_similarity", "dissimilar", DIFFERENCE, np.s_[:, :, _DISSIMILAR])
    add("status_by_similarity", "similar", DIFFERENCE, np.s_[:, :, _SIMILAR])
    add("turnout", "all", DIFFERENCE, y=_similar_share(pooled))
    add("fixed_similarity", "all", DIFFERENCE, y=_less_similarity(pooled))


def _add_effects(findings: Findings, by_target: Sums, pooled: Sums, middle: int) -> None:
    below, equal, above = (pooled[side].over(DIFFERENCE, TARGET) for side in _sides(middle))

    def gap(first: Sums, second: Sums, part: slice = slice(None)) -> Floats:
        return first[part].over(0).minus(second[part].over(0))

    lower, upper = (by_target[:, half].over(TARGET, SIMILARITY) for half in _halves(TARGET_BINS))
    by_similarity = pooled.over(DIFFERENCE, TARGET)
    findings.effect("status", gap(below, above))
    findings.effect("target_status", upper.minus(lower))
    findings.effect("similarity", gap(by_similarity[_SIMILAR], by_similarity[_DISSIMILAR]))
    findings.effect("status_when_dissimilar", gap(below, above, _DISSIMILAR) - gap(below, above, _SIMILAR))
    findings.effect("turnout", gap(_similar_share(above), _similar_share(below)))
    findings.effect("mercy_bounce", gap(above, equal))
    findings.effect("mercy_bounce_fixed_similarity", above.minus(equal))


def _sides(middle: int) -> tuple[slice, slice, slice]:
    return slice(middle), slice(middle, middle + 1), slice(middle + 1, None)


def _similar_share(sums: Sums) -> Sums:
    """Sums whose mean is the share of the votes that are in the upper half of similarity."""
    return Sums(sums.counts * (np.arange(SIMILARITY_BINS) >= _SIMILAR.start), sums.counts)


def _less_similarity(approval: Sums) -> Sums:
    """Each vote less what its similarity alone adds to the overall P(+)."""
    by_similarity = approval.over(DIFFERENCE, TARGET)
    added = np.nan_to_num(by_similarity.means - by_similarity.over(0).means[:, None])
    return Sums(approval.totals - approval.counts * added[:, None, None, :], approval.counts)


def _rank_share(values: NDArray[Any]) -> Floats:
    """Each value's place among all, between 0 and 1. Equal values share the middle of their places."""
    import pandas as pd

    which = pd.factorize(values, sort=True)[0]
    counts = np.bincount(which)
    return ((np.cumsum(counts) - counts / 2) / len(values))[which]


def _difference_bins(difference: Floats, bins: int) -> NDArray[Any]:
    """Cut at quantiles of |Δ|, the same on both sides, as status has no natural unit.

    >>> _difference_bins(np.array([-9.0, -5, 0, 1, 4, 8]), 1).tolist()
    [0, 0, 1, 1, 2, 2]
    """
    cuts = np.quantile(np.sort(np.abs(difference)), np.arange(1, 2 * bins, 2) / (2 * bins + 1))
    outward = sum((difference > cut).view(np.int8) - (difference < -cut) for cut in cuts)
    return np.add(bins, outward, dtype=int)
