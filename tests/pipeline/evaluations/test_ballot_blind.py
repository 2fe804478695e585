import numpy as np
import pytest

from graphsweep import InputError, predict_elections
from graphsweep.evaluations.ballot_blind import BLIND_METHODS, BallotBlindParams, split_elections
from graphsweep.evaluations.traits import positive_share_earlier
from graphsweep.evaluations.votes import VoteColumns
from tests.pipeline.evaluations.reference import made_up_votes

VOTES, USERS = made_up_votes(lambda difference, similar: 0.6 - 0.3 * np.sign(difference), elections=120)


def test_who_turns_up_predicts_the_outcome_when_status_decides_the_votes():
    predicted = predict_elections(VOTES, users=USERS)
    right = predicted.eq(predicted["outcome"], axis=0).mean()
    assert sorted(map(int, predicted.index)) == list(range(60, 120))
    assert right["seeing_votes"] == 1
    assert min(right["model"], right["logistic"]) > 0.8 > 0.7 > max(right["guess"], right["positivity"])


@pytest.mark.parametrize("voters", [5, None])
@pytest.mark.parametrize("election", [60, 90, 119])
def test_changing_a_tested_elections_votes_changes_none_of_its_blind_predictions(election, voters):
    rows = [
        predict_elections(
            VOTES.assign(vote=VOTES["vote"].mask(VOTES["election"] == election, vote)), voters=voters
        ).loc[str(election)]
        for vote in (1, 0, -1)
    ]
    assert len({tuple(row[list(BLIND_METHODS)]) for row in rows}) == 1
    assert rows[0]["seeing_votes"] != rows[2]["seeing_votes"]


def test_an_election_that_is_open_when_testing_starts_does_not_train():
    late = VOTES.assign(time=VOTES["time"].mask(VOTES.index == 0, 10**6))
    split = split_elections(VoteColumns().votes_in_memory(late, None), BallotBlindParams())
    assert (split.train.sum(), split.test.sum(), split.train[0], split.test[0]) == (59, 60, False, False)


def test_positivity_counts_only_strictly_earlier_votes_that_are_not_neutral():
    rng = np.random.default_rng(1)
    users, moments, votes = (
        rng.integers(5, size=80),
        np.sort(rng.integers(30, size=80)),
        rng.integers(-1, 2, 80),
    )
    earlier = (users[:, None] == users) & (moments[:, None] > moments)
    expected = ((earlier & (votes > 0)).sum(1) + 1.5) / ((earlier & (votes != 0)).sum(1) + 2)
    assert (positive_share_earlier(users, moments, votes.astype(np.int8), 1.5, 2) == expected).all()


def test_bad_input_is_named():
    with pytest.raises(InputError, match="outcome_column"):
        predict_elections(VOTES.drop(columns="outcome"))
    with pytest.raises(InputError, match="both outcomes"):
        predict_elections(VOTES.assign(outcome=True))
