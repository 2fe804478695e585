"""How helpful readers find a review, by how far its rating lies from the item's mean."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from graphsweep.arrays import Counts, Floats
from graphsweep.errors import InputError
from graphsweep.evaluations.cells import as_table, with_reading
from graphsweep.evaluations.findings import Findings
from graphsweep.evaluations.resampling import Resampling, Sums, resampled_sums
from graphsweep.evaluations.reviews import REVIEW_NAMES, ReviewColumns
from graphsweep.randomness import Key, Rng, key_from

if TYPE_CHECKING:
    import pandas as pd

EFFECTS = {
    "conformity": "Conformity: reviews near the mean, less the others",
    "positive_bias": "Positive bias: above the mean less below, at a fixed distance",
}


class HelpfulnessParams(Resampling):
    min_votes: Annotated[int, Field(ge=1, le=10**9)] = 1
    """Only reviews with this many helpfulness votes are measured. All count toward the item's mean."""
    bins: Annotated[int, Field(ge=1, le=100)] = 8
    """Bins on each side of the mean, over the ratings' range: half a star each, from one to five stars."""


class _Options(HelpfulnessParams, ReviewColumns):
    pass


def review_helpfulness(
    reviews: "pd.DataFrame",
    *,
    min_votes: int = 1,
    bins: int = 8,
    resamples: int = 1000,
    rng: Rng = None,
    **columns: str | int | None,
) -> "pd.DataFrame":
    """The mean share of readers who found a review helpful, by its rating's deviation from the item's mean.

    After Danescu-Niculescu-Mizil, Kossinets, Kleinberg and Lee (WWW 2009). `reviews` has the columns `item,
    stars, helpful_votes, total_votes`. The keywords are the keys of the `helpfulness` study, with `columns`
    such as `rating_column="score"`. The result has its columns: a row per bin of each curve and per effect,
    with intervals from resampling whole items. Its `attrs["reading"]` says what was decided.

    >>> import pandas as pd
    >>> reviews = pd.DataFrame({"item": "a", "stars": [1, 3, 5], "helpful": [1, 4, 2], "total": 4})
    >>> review_helpfulness(reviews, rng=1).query("curve == 'effect'")[["series", "estimate"]].values.tolist()
    [['conformity', 0.625], ['positive_bias', 0.25]]
    """
    checked = _Options.checked({"min_votes": min_votes, "bins": bins, "resamples": resamples, **columns})
    ready = checked.reviews(as_table(reviews, "reviews"))
    return with_reading(review_findings(ready, checked, key_from(rng)), ready)


def measured_reviews(reviews: "pd.DataFrame", min_votes: int) -> tuple[Counts, Floats, Floats]:
    """Their items, deviations and helpful shares. An item's only review is left out: it is its own mean."""
    items, ratings, helpful, total = (reviews[name].to_numpy() for name in REVIEW_NAMES)
    sizes = np.bincount(items)
    rows = np.flatnonzero((total >= min_votes) & (sizes > 1)[items])
    if not len(rows):
        raise InputError(
            f"no review has {min_votes:,} or more helpfulness votes and an item with other reviews"
        )
    means, items = np.bincount(items, ratings) / sizes, items[rows]
    return items, ratings[rows] - means[items], helpful[rows] / total[rows]


def review_findings(reviews: "pd.DataFrame", params: HelpfulnessParams, key: Key) -> "pd.DataFrame":
    width = np.ptp(reviews["rating"].to_numpy()) / params.bins or 1.0
    items, deviation, share = measured_reviews(reviews, params.min_votes)
    # Rounded first, or a deviation on the edge of two bins would fall by its last bit.
    distance = np.floor((np.abs(deviation) / width).round(9) + 0.5)
    middle, shape = params.bins, (2 * params.bins + 1,)
    cells = (middle + np.sign(deviation) * distance).astype(int)
    helpful = resampled_sums(items, cells, shape, share, params.resamples, key)
    signed, absolute = (helpful.data_of(cells, along) for along in (deviation, np.abs(deviation)))
    below, above = np.s_[middle - 1 :: -1], np.s_[middle + 1 :]  # both from the mean outward
    findings = Findings(helpful, items, share)
    findings.curve("absolute_deviation", "all", _folded(absolute), _folded(helpful))
    findings.curve("signed_deviation", "all", signed, helpful)
    findings.curve("deviation_by_side", "below the mean", absolute[below], helpful[below])
    findings.curve("deviation_by_side", "above the mean", absolute[above], helpful[above])
    findings.effect("conformity", helpful[middle].minus(_folded(helpful)[1:].over(0)))
    findings.effect("positive_bias", helpful[above].minus(helpful[below]))
    return findings.frame()


def _folded(sums: Sums) -> Sums:
    """By distance from the middle bin, with the two sides pooled."""
    middle = sums.counts.shape[1] // 2
    is_outer = np.arange(middle + 1) > 0
    return Sums(*(part[:, middle:] + is_outer * part[:, middle::-1] for part in (sums.totals, sums.counts)))
