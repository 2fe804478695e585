"""Ballot-blind prediction (Anderson, Huttenlocher, Kleinberg and Leskovec, WSDM 2012)."""

from collections.abc import Iterator
from typing import Any

from graphsweep.evaluations.ballot_blind import (
    BallotBlindParams,
    Regression,
    count_leaks,
    margins,
    predictions,
    split_elections,
)
from graphsweep.evaluations.votes import VoteRecord, Votes
from graphsweep.framework.checks import Comparison
from graphsweep.framework.columns import Column, Rows
from graphsweep.framework.figures import Curves
from graphsweep.framework.results import PointResult, Results
from graphsweep.framework.sources import Source
from graphsweep.framework.study import Study
from graphsweep.framework.trial import Trial
from graphsweep.plotting.series import as_series

# Each method's column, and its name.
METHODS = {
    "guess": ("guess_accuracy", "guessing from the training elections"),
    "hindsight": ("hindsight_accuracy", "the best single guess, in hindsight"),
    "positivity": ("positivity_accuracy", "P_A alone"),
    "logistic": ("logistic_accuracy", "logistic regression on status and similarity"),
    "model": ("accuracy", "the model P_A + d(Δ, S)"),
    "seeing_votes": ("seeing_votes_accuracy", "seeing the same voters' votes"),
}


def _accuracy_columns(column: str, name: str) -> dict[str, str]:
    return {
        column: f"The share of the tested elections that are predicted by {name}",
        f"{column}_low": "The lower end of its 95% Wilson interval",
        f"{column}_high": "The upper end of its 95% Wilson interval",
    }


class BallotBlind(Study[BallotBlindParams]):
    """Ballot-blind prediction: an election's outcome from who votes first, without their votes."""

    Params = BallotBlindParams
    Table = Votes
    takes = ("table",)
    replicates = 1
    example = "ballot_blind-wikipedia"
    labels = {"seen": "Voters seen"}
    columns = {
        **{key: text for each in METHODS.values() for key, text in _accuracy_columns(*each).items()},
        "trained_elections": Column("Elections that ended before the first tested one began", int),
        "tested_elections": Column("Elections predicted", int),
        "skipped_elections": Column("Elections that were open at that time, and so are in neither part", int),
        "leaks": Column(
            "Blind scores that moved when votes they must not see were reversed", int, metric=False
        ),
    }

    def validate(self, params: BallotBlindParams, source: Source, data: Any) -> None:
        split_elections(data, params)

    def trial(self, trial: Trial[BallotBlindParams]) -> Rows:
        from scipy.stats import binomtest

        votes, split = trial.table, split_elections(trial.table, trial.params)
        record, regression = VoteRecord.of(votes), Regression()
        scores = margins(record, split, regression)
        predicted = predictions(votes, split, scores)
        predicted["hindsight"] = predicted["outcome"].mean() > 0.5
        row = {
            "trained_elections": split.train.sum(),
            "tested_elections": split.test.sum(),
            "skipped_elections": (~split.train & ~split.test).sum(),
            "leaks": count_leaks(record, split, regression, scores),
        }
        for method, (column, _) in METHODS.items():
            right = binomtest(int((predicted[method] == predicted["outcome"]).sum()), len(predicted))
            low, high = right.proportion_ci(method="wilson")
            row |= {column: right.statistic, f"{column}_low": low, f"{column}_high": high}
        return row

    def checks(self, point: PointResult[BallotBlindParams]) -> Iterator[Comparison]:
        yield point.compare_each("no_leak", "leaks", 0.0)
        yield point.compare_each(
            "beats_guessing", "accuracy", "hindsight_accuracy", side="at_least", claimed=False
        )

    def figures(self, results: Results[BallotBlindParams]) -> Iterator[Curves]:
        summary = results.summary.sort_values("voters")
        for column, _ in METHODS.values():  # the interval is over elections, not replicates
            summary[[f"{column}_ci_low", f"{column}_ci_high"]] = summary[
                [f"{column}_low_mean", f"{column}_high_mean"]
            ]
        summary["seen"] = summary.pop("voters").map("{:.0f}".format, na_action="ignore").fillna("all")
        series = {name[0].upper() + name[1:]: column for column, name in METHODS.values()}
        table = as_series(summary, "method", accuracy=series)
        caption = "Accuracy on the later elections, with 95% intervals over them."
        yield Curves("accuracy", "accuracy", caption, x=("seen",), colour=("method",), table=table)
