"""The jobs on votes and reviews as a pandas user would write them, with no checks of the input."""

import gzip
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale


def wikipedia_votes(path):
    rows, election = [], 0
    with gzip.open(path, "rt", encoding="latin-1") as lines:
        for line in lines:
            kind, *cells = line.split("\t")
            if kind == "E":
                election, outcome = election + 1, int(cells[0]) == 1
            elif kind == "U":
                candidate = cells[0]
            elif kind == "V":
                rows.append((election, cells[1], candidate, int(cells[0]), cells[2], outcome))
    votes = pd.DataFrame(rows, columns=["election", "voter", "candidate", "vote", "time", "outcome"])
    return votes.assign(time=pd.to_datetime(votes["time"], format="ISO8601"))


def with_traits(votes):
    """Statuses and similarity at each vote. Sets are the quickest way to a Jaccard index that changes."""
    votes = (
        votes[votes["voter"] != votes["candidate"]].sort_values("time").drop_duplicates(["election", "voter"])
    )
    voters, candidates = pd.factorize(pd.concat([votes["voter"], votes["candidate"]]))[0].reshape(2, -1)
    cast, judged, traits = Counter(), defaultdict(set), []
    for voter, candidate in zip(voters.tolist(), candidates.tolist(), strict=True):
        a, b = judged[voter], judged[candidate]
        shared = len(a & b)
        traits += cast[voter], cast[candidate], shared / (len(a) + len(b) - shared or 1)
        cast[voter] += 1
        a.add(candidate)
    named = dict(zip(["own", "target", "similarity"], np.reshape(traits, (-1, 3)).T, strict=True))
    return votes.assign(voter=voters, election=pd.factorize(votes["election"])[0], **named)


def intervals(clusters, curves, values, resamples=1000):
    """For each bin of each curve. A resample reweights the clusters' sums, so 100 are one dense product."""
    rng, count = np.random.default_rng(1), clusters.max() + 1
    sums = [
        np.bincount(clusters * size + bins, weights, count * size).reshape(count, size)
        for weights in (values, None)
        for bins, size in ((bins, bins.max() + 1) for bins in curves)
    ]
    sums, means = np.hstack(sums), []
    for _ in range(resamples // 100):
        weights = np.array(
            [np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(100)]
        )
        totals, counts = np.hsplit(weights.astype(float) @ sums, 2)
        means.append(totals / counts.clip(1))
    return np.quantile(np.vstack(means), [0.025, 0.975], axis=0)


def vote_curves(votes):
    votes = votes[votes["vote"] != 0]
    along = [votes["own"] - votes["target"], votes["target"], votes["similarity"]]
    gap, target, similar = bins = [
        pd.qcut(column, count, labels=False, duplicates="drop").to_numpy()
        for column, count in zip(along, (9, 4, 10), strict=True)
    ]
    positions = [column.groupby(each).mean() for column, each in zip(along, bins, strict=True)]
    curves = [gap * 4 + target, gap * 10 + similar]  # every curve and effect is a margin of these
    return positions, intervals(votes["election"].to_numpy(), curves, (votes["vote"] > 0).to_numpy(float))


def election_scores(votes, fits, voters=5):
    """The accuracy of the model, P_A, the regression and the votes, trained on the first half.

    Like ours, the regression is not fitted again on inputs that `fits` has seen.
    """
    half = votes["election"].max() // 2
    flags = pd.DataFrame({"positive": votes["vote"] > 0, "cast": votes["vote"] != 0})
    earlier, taught = (
        flags.groupby(votes["voter"]).cumsum() - flags,
        flags["cast"] & (votes["election"] < half),
    )
    own = (earlier["positive"] + 2 * flags["positive"][taught].mean()) / (earlier["cast"] + 2)
    side = np.sign(votes["own"] - votes["target"])
    quadrant = 2 * (side > 0) + (votes["similarity"] > votes["similarity"][taught].median())
    model = own + (flags["positive"] - own).where(taught).groupby(quadrant).transform("mean")
    rows = votes[["election", "outcome", "vote", "similarity"]].assign(
        model=model, positivity=own, side=side, **np.arcsinh(votes[["own", "target"]])
    )
    means = rows.groupby("election").head(voters).groupby("election").mean()
    features, won = means[["own", "target", "side", "similarity"]].to_numpy(), means["outcome"].to_numpy() > 0
    if (given := (features.tobytes(), won[:half].tobytes())) not in fits:
        features = scale(features)
        fitted = LogisticRegression(solver="newton-cholesky").fit(features[:half], won[:half])
        fits[given] = fitted.decision_function(features)
    for score in [*means[["model", "positivity", "vote"]].to_numpy().T, fits[given]]:
        order = np.argsort(score[:half])
        threshold = score[order[np.cumsum(1 - 2 * won[order]).argmax()]]
        yield np.mean((score > threshold)[half:] == won[half:])


def review_curves(reviews):
    items = pd.factorize(reviews["item"])[0]
    deviation = reviews["stars"] - reviews["stars"].groupby(items).transform("mean")
    voted = (reviews["total_votes"] > 0).to_numpy()
    bins, share = (2 * deviation + 8.5).to_numpy(int), reviews["helpful_votes"] / reviews["total_votes"]
    return intervals(items[voted], [bins[voted]], share[voted].to_numpy())
