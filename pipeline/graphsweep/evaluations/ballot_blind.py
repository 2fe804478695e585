"""Predicting an election from who turns up first, without seeing how they vote."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from graphsweep.arrays import Counts, Flags, Floats
from graphsweep.classifier import logistic_scores
from graphsweep.errors import InputError
from graphsweep.evaluations.cells import with_reading
from graphsweep.evaluations.traits import positive_share_earlier, stable_order
from graphsweep.evaluations.votes import VoteColumns, VoteRecord
from graphsweep.parameters import Parameters

if TYPE_CHECKING:
    import pandas as pd


BLIND_METHODS = ("model", "guess", "positivity", "logistic")
LEAK_PROBES = 8
PRIOR_VOTES = 2  # P_A starts from this many average votes, so a newcomer has one


class BallotBlindParams(Parameters):
    voters: Annotated[int, Field(ge=1, le=10**9)] | None = None
    """How many of an election's first voters are seen. Absent: all."""
    training_share: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The share of the elections, in order of their first vote, that lie before the tested ones."""


@dataclass(frozen=True)
class ElectionSplit:
    """What may be known of each election. One that is still open when testing starts is in neither part."""

    train: Flags
    test: Flags
    outcomes: Flags
    seen: Counts  # the rows of each election's first voters


class Regression:
    """Logistic scores of all elections. It is fitted again only if a bit of what it is given has changed,
    which in the leak test takes a leak."""

    def __init__(self) -> None:
        self._scores: dict[tuple[bytes, ...], Floats] = {}

    def __call__(self, features: Floats, train: Flags, won: Flags) -> Floats:
        given = features.tobytes(), train.tobytes(), won.tobytes()
        if given not in self._scores:
            self._scores[given] = logistic_scores(features[train], won, features)
        return self._scores[given]


class _Options(BallotBlindParams, VoteColumns):
    pass


def predict_elections(
    votes: "pd.DataFrame",
    *,
    users: "pd.DataFrame | None" = None,
    voters: int | None = None,
    training_share: float = 0.5,
    **columns: str | int | None,
) -> "pd.DataFrame":
    """Train on the earlier elections, and predict the later ones from who their first `voters` are.

    The `model` gives voter A the chance P_A + d(Δ, S) of a positive vote: A's own share of positive votes,
    plus the mean deviation from it in that quadrant of status difference and similarity. It predicts success
    if the mean chance passes a trained threshold (Anderson, Huttenlocher, Kleinberg and Leskovec, WSDM 2012).

    `votes` has the columns `election, voter, candidate, vote, time, outcome`. The keywords are the keys of
    the `ballot_blind` study, with `columns` such as `voter_column="member"`. The result has a row per tested
    election, indexed by its label as text: the `outcome`, and what `model`, `guess`, `positivity`
    (P_A alone), `logistic` and `seeing_votes` predict. Its `attrs["reading"]` says what was decided.

    >>> import pandas as pd
    >>> won = [1, -1] * 4  # a turns up only for winners, and b only for losers
    >>> votes = pd.DataFrame({"election": range(8), "voter": list("ab") * 4, "candidate": list("stuvwxyz")})
    >>> predict_elections(votes.assign(vote=won, outcome=won, time=range(8)))["model"].to_dict()
    {'4': True, '5': False, '6': True, '7': False}
    """
    checked = _Options.checked({"voters": voters, "training_share": training_share, **columns})
    ready = checked.votes_in_memory(votes, users)
    split = split_elections(ready, checked)
    scores = margins(VoteRecord.of(ready), split, Regression())
    return with_reading(predictions(ready, split, scores), ready)


def split_elections(votes: "pd.DataFrame", params: BallotBlindParams) -> ElectionSplit:
    if "outcome" not in votes:
        raise InputError("the votes have no column named outcome: name it with outcome_column")
    election = votes["election"].cat.codes.to_numpy()
    rows, sizes = stable_order(election), np.bincount(election)  # each election's votes, in order of time
    starts = np.cumsum(sizes) - sizes
    opened, closed = votes["moment"].to_numpy()[rows[[starts, starts + sizes - 1]]]
    cutoff = np.sort(opened)[int(params.training_share * len(opened))]
    # Neutral voters count too: to pass over them would be to look at their ballots.
    seen = rows[np.arange(len(rows)) - np.repeat(starts, sizes) < (params.voters or len(rows))]
    split = ElectionSplit(closed < cutoff, opened >= cutoff, votes["outcome"].to_numpy()[rows[starts]], seen)
    won, trained = split.outcomes[split.train].sum(), split.train.sum()
    if not 0 < won < trained:
        raise InputError(
            f"training needs both outcomes, but {trained:,} of the {len(opened):,} elections end before "
            f"the tested ones start, and {won:,} of those succeeded: raise training_share, or give more"
        )
    if not votes["vote"][split.train[election]].any():
        raise InputError("every vote of the training elections is neutral")
    return split


def predictions(votes: "pd.DataFrame", split: ElectionSplit, scores: dict[str, Floats]) -> "pd.DataFrame":
    import pandas as pd

    predicted = {method: margin[split.test] > 0 for method, margin in scores.items()}
    labels = votes["election"].cat.categories[split.test].rename("election")
    return pd.DataFrame({"outcome": split.outcomes[split.test], **predicted}, labels)


def margins(record: VoteRecord, split: ElectionSplit, regression: Regression) -> dict[str, Floats]:
    """Each method's score for each election, less the threshold that suits the training ones best."""
    seen, taught = split.seen, np.flatnonzero(split.train[record.election] & (record.vote != 0))
    elections, won = record.election[seen], split.outcomes[split.train]
    turnout = np.bincount(elections)

    def mean(values: NDArray[Any]) -> Floats:
        return np.bincount(elections, values) / turnout

    positivity = _positivity(record, taught)
    scores = {
        "model": mean(positivity[seen] + _quadrant_deviations(record, taught, positivity, seen)),
        "guess": np.zeros(len(turnout)),
        "positivity": mean(positivity[seen]),
        "logistic": regression(np.column_stack([*map(mean, _features(record, seen))]), split.train, won),
        "seeing_votes": mean(record.vote[seen]),
    }
    return {method: score - best_threshold(score[split.train], won) for method, score in scores.items()}


def count_leaks(
    record: VoteRecord, split: ElectionSplit, regression: Regression, before: dict[str, Floats]
) -> int:
    """For a few tested elections in turn, reverse all that must be unknown: its votes, every vote from its
    last seen voter on, and the outcomes of all tested elections. Count the blind scores that then move."""
    leaks, tested = 0, np.flatnonzero(split.test)
    overturned = replace(split, outcomes=split.outcomes ^ split.test)
    for probe in tested[:: math.ceil(len(tested) / LEAK_PROBES)]:
        is_own = record.election == probe
        unknown = is_own | (record.moment >= record.moment[split.seen[is_own[split.seen]]].max())
        changed = replace(record, vote=np.where(unknown, -record.vote, record.vote))
        after = margins(changed, overturned, regression)
        leaks += sum(after[method][probe] != before[method][probe] for method in BLIND_METHODS)
    return int(leaks)


def best_threshold(scores: Floats, outcomes: Flags) -> float:
    """The w for which `score > w` is right most often, midway between two scores.

    >>> best_threshold(np.array([1.0, 2, 4, 8]), np.array([False, False, True, True]))
    3.0
    """
    levels, level = np.unique(scores, return_inverse=True)
    gains = np.append(0, np.cumsum(np.bincount(level, np.where(outcomes, -1, 1))))
    return float(np.concatenate([[-np.inf], (levels[:-1] + levels[1:]) / 2, [np.inf]])[gains.argmax()])


def _positivity(record: VoteRecord, taught: Counts) -> Floats:
    """P_A at each vote: the positive share of that voter's earlier votes, all in other elections."""
    prior = PRIOR_VOTES * np.mean(record.vote[taught] > 0)
    return positive_share_earlier(record.voter, record.moment, record.vote, prior, PRIOR_VOTES)


def _quadrant_deviations(record: VoteRecord, taught: Counts, positivity: Floats, rows: Counts) -> Floats:
    """d(Δ, S) in `rows`. Quadrants part at Δ = 0 and at the median similarity of the training votes."""
    ranked = np.sort(record.similarity[taught])  # np.median crawls through the many ties
    is_similar = record.similarity > (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2
    quadrant = np.uint8(2) * (record.voter_status > record.candidate_status) + is_similar
    deviations, trained = (record.vote[taught] > 0) - positivity[taught], quadrant[taught].astype(np.intp)
    totals, counts = (np.bincount(trained, weights, 4) for weights in (deviations, None))
    return (totals / np.maximum(counts, 1))[quadrant[rows]]


def _features(record: VoteRecord, rows: Counts) -> list[Floats]:
    """Status and similarity. arcsinh tames a heavy tail as a logarithm would, and takes any sign."""
    voter, candidate = record.voter_status[rows], record.candidate_status[rows]
    return [np.arcsinh(voter), np.arcsinh(candidate), np.sign(voter - candidate), record.similarity[rows]]
