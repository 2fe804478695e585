import numpy as np
import pandas as pd
import pytest

from graphsweep import InputError, evaluation_effects, review_helpfulness
from graphsweep.evaluations.resampling import resampled_sums
from graphsweep.randomness import below, draw, subkey
from tests.pipeline.evaluations.reference import assert_effects, effects, made_up_reviews, made_up_votes


def found(*arguments, **options):
    votes, users = made_up_votes(*arguments, **options)
    return evaluation_effects(votes, users=users, resamples=200, rng=1)


def test_a_planted_effect_of_relative_status_is_found_and_no_other():
    findings = found(lambda difference, similar: 0.6 - 0.1 * np.sign(difference) * (abs(difference) > 50))
    assert_effects(findings, status=0.2, target_status=0, similarity=0, turnout=0, status_when_dissimilar=0)


def test_status_that_matters_only_among_strangers_is_found():
    findings = found(lambda difference, similar: 0.6 - 0.1 * np.sign(difference) * ~similar)
    assert_effects(findings, status_when_dissimilar=0.2)


def test_a_bounce_that_similarity_causes_vanishes_at_a_fixed_similarity():
    findings = found(lambda difference, similar: 0.5 + 0.3 * similar, selective=True, elections=600)
    assert_effects(findings, similarity=0.3, turnout=0.6, mercy_bounce=0.18, mercy_bounce_fixed_similarity=0)
    spans = findings.groupby("curve")["estimate"].agg(np.ptp)
    assert spans["fixed_similarity"] < spans["status_difference"] / 2


def test_a_resample_takes_clusters_whole():
    clusters, cells = np.repeat(np.arange(10), 3), np.tile([0, 0, 1], 10)
    sums = resampled_sums(clusters, cells, (2,), 10.0**clusters, 70, np.uint64(1))
    assert sums.totals[0].tolist() == [2_222_222_222, 1_111_111_111]
    assert (sums.totals[:, 0] == 2 * sums.totals[:, 1]).all()
    assert (sums.counts == [20, 10]).all()
    assert len(np.unique(sums.totals[:, 1])) > 30


@pytest.mark.parametrize("of_flags", [False, True])
def test_resamples_match_a_plain_loop_over_the_same_draws(of_flags):
    rng, key = np.random.default_rng(1), np.uint64(1)
    clusters, cells, values = 2 * (np.arange(90) % 13), rng.integers(6, size=90), rng.random(90)
    values = values < 0.5 if of_flags else values
    sums = resampled_sums(clusters, cells, (2, 3), values, 70, key)
    for resample in range(70):
        drawn = [below(np.uint64(draw(subkey(key, resample), place)), 13) for place in range(13)]
        rows = np.concatenate([np.flatnonzero(clusters == 2 * each) for each in drawn])
        assert np.allclose(sums.totals[1 + resample].ravel(), np.bincount(cells[rows], values[rows], 6))
        assert (sums.counts[1 + resample].ravel() == np.bincount(cells[rows], minlength=6)).all()


def test_whole_numbers_are_read_and_refused_as_their_text_is():
    reviews = made_up_reviews()
    assert reviews["total_votes"].dtype.kind == "i"
    assert review_helpfulness(reviews, rng=1).equals(review_helpfulness(reviews.astype(str), rng=1))
    with pytest.raises(InputError, match="row 1: '-2' in column 'total_votes' is not a count"):
        review_helpfulness(reviews.assign(total_votes=-2))


def test_planted_conformity_and_bias_are_found():
    findings = review_helpfulness(made_up_reviews(), rng=1)
    assert_effects(findings, conformity=0.15, positive_bias=0.1)
    assert findings.query("curve == 'signed_deviation'")["position"].tolist() == [-2, -1, 0, 1, 2]


def test_unvoted_reviews_count_toward_the_mean_and_lone_ones_are_left_out():
    rows = [("a", 5, 3, 4), ("a", 1, None, None), ("b", 2, 0, 9)]
    findings = review_helpfulness(pd.DataFrame(rows, columns=["ASIN", "Stars", "Helpful", "Total"]))
    assert findings.query("curve == 'signed_deviation'")[["position", "estimate"]].values.tolist() == [
        [2, 0.75]
    ]
    assert effects(findings)["estimate"].isna().all()


def test_one_cluster_gives_no_interval():
    assert review_helpfulness(made_up_reviews(items=1))["low"].isna().all()


def test_bad_reviews_are_named():
    reviews = made_up_reviews(items=3)
    for table, options, cause in [
        (reviews.assign(total_votes=1), {}, "row 1.*at most that in column 'total_votes'"),
        (reviews.drop(columns="stars"), {}, "unknown column 'stars'"),
        (reviews, {"min_votes": 21}, "no review has 21"),
        (reviews, {"rating_column": "star"}, "did you mean 'stars'"),
        ("reviews.csv", {}, "must be a pandas DataFrame"),
    ]:
        with pytest.raises(InputError, match=cause):
            review_helpfulness(table, **options)
