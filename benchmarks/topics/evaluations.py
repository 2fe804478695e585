"""Votes and reviews, beside pandas, numpy and scikit-learn."""

import functools
import gzip

import numpy as np
import pandas as pd

import graphsweep as gs
from benchmarks import evaluation_peers as peers
from benchmarks.harness import Cost, call, sweep
from benchmarks.inputs import rng, scratch
from benchmarks.table import Race, Row
from graphsweep.evaluations.ballot_blind import LEAK_PROBES

ROWS = 10**5


def rows():
    yield row("Status and similarity, 1,000 resamples", "function", "votes", effects)
    yield row("`evaluations`", "sweep", "votes", effects_sweep)
    yield row("Ballot-blind prediction", "function", "votes", blind, "pandas and scikit-learn")
    remark = "with its leak test: nine predictions, one fit"
    yield row("`ballot_blind`", "sweep", "votes", blind_sweep, "pandas and scikit-learn", remark=remark)
    yield row("Helpfulness, 1,000 resamples", "function", "reviews", helpfulness)
    yield row("`helpfulness`", "sweep", "reviews", helpfulness_sweep)
    yield row("Read Wikipedia's election records", "function", "votes", records, "Python loop and pandas")


def row(job, through, what, race, peer="pandas and numpy", **options):
    return Row(job, through, f"10⁵ {what}", peer, race(ROWS), race(10 * ROWS), **options)


@functools.cache
def votes(size):
    """Forty votes to an election, over a week; fifteen to a user, and log-normal activity."""
    draw, users, elections = rng(), size // 15, size // 40
    activity, election = draw.lognormal(0, 1.5, users), np.sort(draw.integers(elections, size=size))
    voter, candidate = (draw.choice(users, count, p=activity / activity.sum()) for count in (size, elections))
    mood, minutes = draw.beta(3, 1, elections)[election], election * 600 + draw.integers(10**4, size=size)
    columns = {
        "election": election,
        "voter": pd.Index([f"user{each}" for each in range(users)])[voter],
        "candidate": pd.Index([f"user{each}" for each in range(users)])[candidate[election]],
        "vote": np.where(draw.random(size) < mood, 1, -1),
        "time": pd.Timestamp(2004, 1, 1) + pd.to_timedelta(minutes, "min"),
        "outcome": mood > 0.8,
    }
    return pd.DataFrame(columns)


@functools.cache
def reviews(size):
    """Ten to an item."""
    draw = rng()
    total = draw.geometric(0.3, size) - 1
    stars = draw.choice([1, 2, 3, 4, 5], size, p=[0.1, 0.05, 0.1, 0.2, 0.55])
    columns = {"stars": stars, "helpful_votes": draw.binomial(total, 0.4 + stars / 10), "total_votes": total}
    return pd.DataFrame(columns).assign(item=[f"B{each:08}" for each in draw.integers(size // 10, size=size)])


@functools.cache
def peer_votes(size):
    return peers.with_traits(votes(size))


def race(size, ours, theirs):
    return Race(call(ours, 2), call(theirs, 2 if size == ROWS else 1))


def swept(study, table, trials, params=""):
    table.to_parquet(path := scratch("table.parquet"))
    replicates = max(3, trials * ROWS // len(table))
    return sweep(
        f"study = '{study}'\nreplicates = {replicates}\n[table]\nfile = '{path}'\n[params]\n{params}"
    )


def effects(size):
    table = votes(size)
    return race(
        size, lambda: gs.evaluation_effects(table), lambda: peers.vote_curves(peers.with_traits(table))
    )


def effects_sweep(size):
    ready = peer_votes(size)
    return Race(swept("evaluations", votes(size), 50), call(lambda: peers.vote_curves(ready), 2))


def blind(size):
    table = votes(size)
    return race(
        size,
        lambda: gs.predict_elections(table, voters=5),
        lambda: [*peers.election_scores(peers.with_traits(table), {})],
    )


def blind_sweep(size):
    ready, fits = peer_votes(size), {}
    first = call(lambda: [*peers.election_scores(ready, {})], 2)
    probe = call(lambda: [*peers.election_scores(ready, fits)], 2)
    theirs = Cost(first.seconds + LEAK_PROBES * probe.seconds)
    return Race(swept("ballot_blind", votes(size), 12, "voters = 5"), theirs)


def helpfulness(size):
    table = reviews(size)
    return race(size, lambda: gs.review_helpfulness(table), lambda: peers.review_curves(table))


def helpfulness_sweep(size):
    return Race(swept("helpfulness", reviews(size), 50), call(lambda: peers.review_curves(reviews(size)), 1))


def records(size):
    table, path = votes(size).astype(str), scratch("elections.txt.gz")
    opening = ("\nE\t1\nU\t" + table["candidate"] + "\tname\n").where(~table["election"].duplicated(), "")
    lines = opening + "V\t" + table["vote"] + "\t" + table["voter"] + "\t" + table["time"] + "\tname\n"
    path.write_bytes(gzip.compress("".join(lines.tolist()).encode(), 1))
    return race(size, lambda: gs.read_wikipedia_votes(path), lambda: peers.wikipedia_votes(path))
