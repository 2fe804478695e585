"""The jobs on signed networks as a scipy user would write them. Nothing here imports graphsweep."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh


def sign_matrix(tails, heads, signs, n):
    return sparse.csr_array((signs.astype(np.int32), (tails, heads)), shape=(n, n))


def undirected(arcs):
    """Pairs with both signs cancel."""
    return (arcs + arcs.T).sign()


def triangles(signs):
    """One product of the arcs toward higher degree. A negative edge weighs 2²⁰, so a sum has three digits."""
    order = np.argsort(np.diff(signs.indptr))
    upward = sparse.triu(signs[order][:, order], format="csr").astype(np.int64)
    upward.data[upward.data < 0] = 2**20
    paths, counts = upward @ upward, np.zeros(4, int)
    for negative, closing in enumerate([upward == 1, upward > 1]):
        sums = paths.multiply(closing).data
        counts[negative : negative + 3] += [(sums >> shift & 2**20 - 1).sum() for shift in (0, 20, 40)]
    return counts


def cover_labels(signs):
    """Each node's component in the double cover, and its twin's. It is balanced if they all differ."""
    n, edges = signs.shape[0], sparse.triu(signs)
    crossing = n * (edges.data < 0).astype(np.int32)
    ends = np.append(edges.row, edges.row + n), np.append(edges.col + crossing, edges.col + n - crossing)
    cover = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(2 * n, 2 * n))
    return connected_components(cover, directed=False)[1].reshape(2, n)


def filled_signs(signs):
    import pandas as pd

    own, twin = cover_labels(signs)
    tails, heads = np.nonzero(np.triu(signs.toarray() == 0, 1))
    sides, components = own < twin, np.minimum(own, twin)
    sign, forced = np.where(sides[tails] == sides[heads], 1, -1), components[tails] == components[heads]
    return pd.DataFrame({"source": tails, "target": heads, "sign": sign, "forced": forced})


def spectral_split(signs):
    """Sides by the normalized leading eigenvector, moved while that helps; and how well each node fits."""
    rng, signs = np.random.default_rng(1), signs.astype(np.float32)
    scale = sparse.diags_array(np.diff(signs.indptr).clip(1).astype(np.float32) ** -0.5)
    sides = np.copysign(1, eigsh(scale @ signs @ scale, 1, which="LA", tol=1e-2, rng=rng)[1][:, 0])
    while (unhappy := (fits := sides * (signs @ sides)) < 0).any():
        # If all moved at once, they could swing for ever.
        sides[unhappy & (rng.random(len(sides)) < 0.8)] *= -1
    return sides, fits


def spectral_violations(signs):
    return (signs.nnz - int(spectral_split(signs)[1].sum(dtype=float))) // 4


def spectral_factions(signs):
    """What `find_factions` gives: lists of each side's nodes, and of the violated edges."""
    sides, arcs = spectral_split(signs)[0].astype(np.int8), signs.tocoo()
    violated = np.flatnonzero((arcs.row < arcs.col) & (sides[arcs.row] * sides[arcs.col] != arcs.data))
    factions = [np.flatnonzero(sides == side).tolist() for side in (1, -1)]
    return factions, list(zip(arcs.row[violated].tolist(), arcs.col[violated].tolist(), strict=True))


def theory_accuracies(arcs):
    """In pieces, as a hub's row is gathered for each of its arcs. Whole matrix products are far slower."""
    both, rises, links = arcs + arcs.T, arcs - arcs.T, abs(arcs) + abs(arcs.T)
    arcs, votes = arcs.tocoo(), []
    for tails, heads in np.array_split(np.array(arcs.coords), 1 + arcs.nnz // 20_000, axis=1):
        status = rises[tails].multiply(links[heads]) - links[tails].multiply(rises[heads])
        votes.append([both[tails].multiply(both[heads]).sum(1), status.sum(1)])
    return [np.mean(each[each != 0] > 0) for each in np.hstack(votes) * arcs.data]


def sign_accuracy(arcs, training_edges=50_000):
    """The same 20 features, with a tenth of the signs hidden."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.preprocessing import scale

    arcs, hidden = arcs.tocoo(), arcs.nnz // 10
    order = np.random.default_rng(1).permutation(arcs.nnz)
    tails, heads, signs = (part[order[: hidden + training_edges]] for part in (arcs.row, arcs.col, arcs.data))
    known = arcs.copy()
    known.data[order[:hidden]] = 0
    steps = [(known.tocsr() == sign).astype(np.int32) for sign in (1, -1)]
    own = [(signs == sign) & (np.arange(len(signs)) >= hidden) for sign in (1, -1)]
    features = [step.sum(1)[tails] - mine for step, mine in zip(steps, own, strict=True)]
    features += [step.sum(0)[heads] - mine for step, mine in zip(steps, own, strict=True)]
    steps += [step.T.tocsr() for step in steps]
    lasts = [step[heads] for step in steps]
    features += [first.multiply(last).sum(1) for first in (step[tails] for step in steps) for last in lasts]
    features = scale(np.log1p(np.column_stack(features)))
    model = LogisticRegression(solver="newton-cholesky").fit(features[hidden:], signs[hidden:])
    scores = model.decision_function(features[:hidden])
    return np.mean(np.sign(scores) == signs[:hidden]), roc_auc_score(signs[:hidden], scores)


def report(signs):
    """What `graphsweep balance` prints, but for the proof, the lower bound and the shuffles."""
    return np.not_equal(*cover_labels(signs)).all(), triangles(signs), spectral_violations(signs)


def report_on_file(path):
    import pandas as pd

    table = pd.read_csv(path)
    ends, labels = pd.factorize(table[["source", "target"]].to_numpy().ravel())
    print(report(undirected(sign_matrix(*ends.reshape(-1, 2).T, table["sign"].to_numpy(), len(labels)))))
