"""Signed networks, beside scipy.sparse, scikit-learn and igraph."""

import functools
from dataclasses import replace

import igraph
import numpy as np
import pyarrow as pa
import pyarrow.csv

import graphsweep as gs
from benchmarks import signed_peers as peers
from benchmarks.harness import call, command, script, sweep
from benchmarks.inputs import SEED, rng, scratch, social_edges
from benchmarks.table import Race, Row
from graphsweep.models.factions import Factions
from graphsweep.signed.edges import signed_edges

EDGES = 10**5
ORDERED = "scipy, a product ordered by degree"
PASS, SPECTRAL = "igraph, one unsigned triangle pass", "scipy's spectral split"


def rows():
    yield row("Signed triangles", "function", ORDERED, lambda m: triangles(planted(m)))
    yield row("One more shuffle", "function", PASS, lambda m: shuffle(planted(m)))
    yield row("`balance`, one more shuffle", "sweep", PASS, shuffle_sweep)
    yield from factions()
    yield row("Balance and status scores", "function", "scipy, rows multiplied", theories)
    yield row("Sign prediction", "function", "scipy and scikit-learn", prediction)
    yield row("`sign_prediction`", "sweep", "scipy and scikit-learn", prediction_sweep, remark="two fits")
    yield row("`factions` graph", "function", "igraph and numpy", model)
    yield row(
        "`balance` on a new `factions` graph", "sweep", "igraph and scipy", model_sweep, remark="10 sweeps"
    )
    yield row("`balance`", "command", "pandas and scipy", balance, most_seconds=2, stopped_by="start-up")
    yield Row("Fill in signs", "function", "900 nodes", "scipy and pandas", filling(900), filling(2850))
    yield from ten_million_edges()
    epinions = gs.read_graph(dataset="epinions_signed")
    yield Row("Signed triangles", "function", "Epinions", ORDERED, triangles(epinions))
    plain = race(epinions, gs.count_signed_triangles, on_pairs(lambda signs: (signs @ signs).multiply(signs)))
    yield Row("Signed triangles", "function", "Epinions", "scipy, the plain product", plain, target=10)
    yield Row("One more shuffle", "function", "Epinions", PASS, shuffle(epinions))


def row(job, through, peer, race, **options):
    return Row(job, through, "10⁵ edges", peer, race(EDGES), race(10 * EDGES), **options)


@functools.cache
def planted(edges, noise=0.1):
    """Arcs among two factions of unequal size."""
    draw = rng()
    (tails, heads), side = draw.permuted(social_edges(edges), axis=1).T, draw.random(edges // 5) < 0.3
    signs = np.where(side[tails] ^ side[heads] ^ (draw.random(len(tails)) < noise), -1, 1)
    return gs.Graph.from_edges(len(side), tails, heads, weights=signs, directed=True)


def arcs(graph):
    return peers.sign_matrix(graph.rows.tails, graph.rows.heads, graph.rows.weights, graph.node_count)


def as_file(graph):
    columns = {
        "source": graph.rows.tails,
        "target": graph.rows.heads,
        "sign": graph.rows.weights.astype("i1"),
    }
    pyarrow.csv.write_csv(pa.table(columns), path := scratch("signed.csv"))
    return path


def race(graph, ours, theirs, **options):
    """Both start from the rows of edges: `replace` gives a graph of which nothing is remembered."""
    repeats = 2 if graph.edge_count <= EDGES else 1
    return Race(
        call(lambda: ours(replace(graph), **options), repeats + 1), call(lambda: theirs(arcs(graph)), repeats)
    )


def on_pairs(job):
    return lambda matrix: job(peers.undirected(matrix))


def triangles(graph):
    return race(graph, gs.count_signed_triangles, on_pairs(peers.triangles))


@functools.cache
def triangle_pass(graph):
    edges = signed_edges(graph, False)
    return call(
        igraph.Graph(graph.node_count, np.column_stack([edges.tails, edges.heads])).transitivity_undirected
    )


def shuffle(graph):
    return Race(call(lambda: gs.count_signed_triangles(graph, shuffles=30), 2).per(30), triangle_pass(graph))


def swept(study, replicates, edges):
    graph = f"file = '{as_file(planted(edges))}'\ndirected = true"
    return sweep(f"study = '{study}'\nreplicates = {replicates}\n[graph]\n{graph}")


def shuffle_sweep(edges):
    return Race(swept("balance", 6 * 10**8 // edges, edges), triangle_pass(planted(edges)))


def factions():
    least = {}  # in one run, our sweeps double until no more edges are violated than by the peer
    for edges in (EDGES, 10 * EDGES):
        goal = peers.spectral_violations(peers.undirected(arcs(planted(edges))))
        least[edges] = effort = {"runs": 1, "sweeps": 1}
        while len(gs.find_factions(planted(edges), rng=SEED, **effort).violated) > goal:
            effort["sweeps"] *= 2

    def against(peer, efforts, ours=gs.find_factions):
        return lambda m: race(planted(m), ours, on_pairs(peer), rng=SEED, **efforts.get(m, {}))

    def bounded(graph, **options):
        return gs.find_factions(graph, **options).lower_bound

    job, alone = "Two factions as good as the peer's", peers.spectral_factions
    peer, both = f"{SPECTRAL}, verdict and triangles", against(peers.report, least, bounded)
    yield row(job, "function", peer, both, remark="one run, with the lower bound")
    yield row(
        job,
        "function",
        f"{SPECTRAL} alone",
        against(alone, least),
        remark="one run; both list the violated edges",
    )
    yield row("Two factions, by default", "function", f"{SPECTRAL} alone", against(alone, {}), target=None)


def theories(edges):
    return race(planted(edges), gs.score_sign_theories, peers.theory_accuracies)


@functools.cache
def prediction(edges):
    return race(planted(edges), gs.predict_signs, peers.sign_accuracy)


def prediction_sweep(edges):
    return Race(
        swept("sign_prediction", 16 if edges == EDGES else 8, edges), prediction(edges).theirs.per(1 / 2)
    )


def drawn(edges, noise=0.1):
    return Factions(model="factions", n=edges // 5, mean_degree=10, noise=noise).generate(np.uint64(SEED))


def drawn_by_igraph(edges):
    draw, n = rng(), edges // 5
    tails, heads = np.array(igraph.Graph.Erdos_Renyi(n, 10 / (n - 1)).get_edgelist()).T
    side = draw.random(n) < 0.5
    signs = np.where(side[tails] ^ side[heads] ^ (draw.random(len(tails)) < 0.1), -1, 1)
    return peers.sign_matrix(tails, heads, signs, n)


def model(edges):
    return Race(call(lambda: drawn(edges)), call(lambda: drawn_by_igraph(edges), 1))


def model_sweep(edges):
    graph = f"model = 'factions'\nn = {edges // 5}\nmean_degree = 10\nnoise = 0.1\n[params]\nsweeps = 10"
    ours = sweep(f"study = 'balance'\nreplicates = {60 if edges == EDGES else 6}\n[graph]\n{graph}")
    return Race(ours, call(lambda: peers.report(peers.undirected(drawn_by_igraph(edges))), 1))


def balance(edges):
    path, code = (
        as_file(planted(edges)),
        "import sys, benchmarks.signed_peers as s; s.report_on_file(sys.argv[1])",
    )
    return Race(command("balance", path, repeats=2), script(code, path))


def filling(nodes):
    return race(drawn(5 * nodes, noise=0), gs.fill_signs, on_pairs(peers.filled_signs))


def ten_million_edges():
    tests = [
        race(drawn(edges, noise=0), gs.check_balance, on_pairs(peers.cover_labels))
        for edges in (10**6, 10**7)
    ]
    yield Row("Balance test", "function", "10⁶ edges", "scipy, double cover", *tests, most_mib=1024)
    whole = Race(command("balance", as_file(drawn(10**7))))
    yield Row("`balance`", "command", "10⁷ edges", "", whole, target=None, most_mib=1024)
