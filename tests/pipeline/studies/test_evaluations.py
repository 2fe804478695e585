"""The three studies of tables, through the engine."""

import numpy as np
import pytest

from graphsweep.evaluations import ballot_blind, helpfulness, resampling, status
from tests.pipeline.evaluations.reference import made_up_reviews, made_up_votes


@pytest.fixture(scope="module")
def specs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    votes, users = made_up_votes(elections=100, mood=0.3)
    tables = {
        "votes": votes.rename(columns={"voter": "member"}),
        "users": users,
        "reviews": made_up_reviews(),
    }
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    keys = {"file": str(folder / "votes"), "user_table": str(folder / "users"), "voter_column": "member"}
    return {
        "evaluations": {"study": "evaluations", "table": keys},
        "ballot_blind": {"study": "ballot_blind", "table": keys, "params": [{"voters": 5}, {}]},
        "helpfulness": {"study": "helpfulness", "table": {"file": str(folder / "reviews")}},
    }


def claimed(result):
    return set(result.checks.query("verdict != 'info'")["verdict"])


@pytest.mark.parametrize("study", ["evaluations", "ballot_blind", "helpfulness"])
def test_a_users_own_table_passes_and_is_drawn(run_here, specs, study, tmp_path):
    assert claimed(run_here(specs[study], out=tmp_path, report=True)) == {"pass"}
    assert len(list(tmp_path.glob("figures/*.png"))) == (1 if study == "ballot_blind" else 2)


@pytest.mark.parametrize(("study", "module"), [("evaluations", status), ("helpfulness", helpfulness)])
def test_resampling_single_rows_fails_the_check(run_here, specs, monkeypatch, study, module):
    def by_row(clusters, *arguments):
        return resampling.resampled_sums(np.arange(len(clusters)), *arguments)

    monkeypatch.setattr(module, "resampled_sums", by_row)
    assert claimed(run_here(specs[study])) == {"fail"}


def test_positivity_from_all_of_a_voters_votes_fails_the_leak_check(run_here, specs, monkeypatch):
    def of_all_votes(users, moments, votes, positive, cast):
        return ((np.bincount(users, votes > 0) + positive) / (np.bincount(users, votes != 0) + cast))[users]

    monkeypatch.setattr(ballot_blind, "positive_share_earlier", of_all_votes)
    assert claimed(run_here(specs["ballot_blind"])) == {"fail"}


def test_a_regression_that_sees_the_votes_fails_the_leak_check(run_here, specs, monkeypatch):
    monkeypatch.setattr(ballot_blind, "_features", lambda record, rows: [record.vote[rows]])
    assert claimed(run_here(specs["ballot_blind"])) == {"fail"}
