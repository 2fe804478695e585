"""`describe` and its parts, the `structure` study and the Watts–Strogatz model."""

from dataclasses import replace
from functools import partial

import igraph
import networkit
import numba
import numpy as np
from scipy.sparse import csgraph, csr_array

import graphsweep
from benchmarks import inputs
from benchmarks.harness import Cost, call, command, script, sweep
from benchmarks.table import Race, Row
from graphsweep.models.watts_strogatz import WattsStrogatz

SOURCES, TIMED = 256, 4  # a peer searches from a few sources, and that time is scaled up
SOCIAL, SCALED = "social, 10⁵ edges", "the peer's searches scaled up from 4"
RING = """
study = "structure"
replicates = {replicates}
graph = {{ model = "watts_strogatz", n = {n}, neighbors = 10, rewiring = 0.05 }}
params = {{ sources = 256 }}
"""
# It leaves out the paradox share and the histograms, and reads labels as positions: all in igraph's favour.
SCRIPT = """
import gzip, random, sys, tempfile, igraph
path, sources = sys.argv[1], int(sys.argv[2])
if path.endswith(".gz"):
    plain = tempfile.NamedTemporaryFile(buffering=0)
    plain.write(gzip.open(path).read().split(b"\\n", 4)[4])
    path = plain.name
graph = igraph.Graph.Read_Edgelist(path, directed=False)
print(sum(graph.is_loop()), graph.simplify().ecount(), graph.assortativity_degree())
print(graph.transitivity_avglocal_undirected(mode="zero"), graph.transitivity_undirected())
print(len(graph.connected_components()))
print([sum(graph.distances(source)[0]) for source in random.sample(range(graph.vcount()), sources)])
"""


def rows():
    networkit.setNumberOfThreads(1)
    igraph.set_random_number_generator(None)  # its C generator, which is the faster

    def row(job, peer, race, **options):
        return Row(job, "function", SOCIAL, peer, race(10**5), race(10**6), **options)

    yield row("`describe`, 256 sources", "igraph and scipy", described, remark=SCALED)
    yield row("`describe`, one source", "igraph and scipy", lambda edges: described(edges, 1))
    yield row("`describe`, 64 sources, weighted", "igraph and networkit", weighted, remark=SCALED)
    yield row("`largest_component`", "scipy", largest_component, remark="of a third of the edges")
    yield row("`assortativity`", "igraph", assortativity, stopped_by="arcs")
    for job, loop in (("at the end of each arc", each_arc), ("at one end of each edge", each_edge)):
        race = partial(bare_pass, numba.njit(loop))
        yield row(f"Only reading the degree {job}", "igraph's assortativity", race, target=None)
    yield from commands()
    for p in (0.05, 1):
        races = ring(10**5, p), ring(10**6, p)
        yield Row("The `watts_strogatz` model", "function", f"n = 10⁵, rewiring = {p}", "networkit", *races)
    name, peer = "Watts–Strogatz, n = 10⁴, 256 sources", "igraph and scipy"
    yield Row("A structure trial", "sweep", name, peer, trial(10**4), trial(10**5), remark=SCALED)


def to_igraph(edges):
    return igraph.Graph(edges // 5, inputs.social_edges(edges))


def to_scipy(graph):
    return csr_array((np.ones(len(graph.indices)), graph.indices, graph.indptr), (graph.node_count,) * 2)


def peer_figures(graph, search, sources):
    """The cost of igraph's figures, and of `search(source)` from each source."""

    def figures():
        graph.transitivity_avglocal_undirected(mode="zero"), graph.transitivity_undirected()
        graph.assortativity_degree(), graph.connected_components().sizes()

    searches = call(lambda: [search(source) for source in range(TIMED)], 2).per(TIMED)
    return Cost(call(figures, 2).seconds + sources * searches.seconds)


def breadth_first(graph):
    """scipy's is twice as fast as igraph's or networkit's. It gives a tree and no depths, in its favour."""
    matrix = to_scipy(graph)
    return lambda source: csgraph.breadth_first_order(matrix, source)


def described(edges, sources=SOURCES):
    graph = inputs.social_graph(edges)  # `replace` gives a copy with nothing cached
    ours = call(lambda: graphsweep.describe(replace(graph), sources=sources, rng=inputs.SEED))
    return Race(ours, peer_figures(to_igraph(edges), breadth_first(graph), sources))


def weighted(edges, sources=64):
    n, ends = edges // 5, tuple(np.ascontiguousarray(inputs.social_edges(edges).T))
    lengths = inputs.rng().exponential(size=len(ends[0]))
    graph = graphsweep.Graph.from_edges(n, *ends, weights=lengths)
    theirs = networkit.GraphFromCoo((lengths, ends), n=n, weighted=True)
    ours = call(
        lambda: graphsweep.describe(replace(graph), weighted=True, sources=sources, rng=inputs.SEED), 2
    )

    def search(source):
        return networkit.distance.Dijkstra(theirs, source, storePaths=False).run().getDistances(asarray=True)

    return Race(ours, peer_figures(to_igraph(edges), search, sources))


def largest_component(edges):
    graph = graphsweep.Graph.from_edges(edges // 5, *inputs.social_edges(edges)[::3].T)
    matrix = to_scipy(graph)

    def theirs():
        _, labels = csgraph.connected_components(matrix, connection="strong")  # which spares it a transpose
        keep = labels == np.bincount(labels).argmax()
        return matrix[keep][:, keep]

    return Race(call(lambda: graphsweep.largest_component(replace(graph)), 5), call(theirs, 5))


def assortativity(edges):
    graph = inputs.social_graph(edges)
    ours = call(lambda: graphsweep.assortativity(replace(graph)), 9)
    return Race(ours, call(to_igraph(edges).assortativity_degree, 9))


def each_arc(indptr, indices, degrees):
    found = 0
    for node in indices:
        found += degrees[np.uint32(node)]
    return found


def each_edge(indptr, indices, degrees):
    """Half the reads, but it must find where each list passes its own node."""
    found = 0
    for node in range(len(degrees)):
        for arc in range(np.uint32(indptr[node]), np.uint32(indptr[node + 1])):
            if indices[arc] > node:
                break
            found += degrees[np.uint32(indices[arc])]
    return found


def bare_pass(loop, edges):
    graph = inputs.social_graph(edges)
    narrow = np.min_scalar_type(graph.degrees.max())
    ours = call(lambda: loop(graph.indptr, graph.indices, np.diff(graph.indptr).astype(narrow)), 9)
    return Race(ours, call(to_igraph(edges).assortativity_degree, 9))


def commands():
    def race(path, sources, repeats=2):
        ours = command("describe", path, "--sources", sources, repeats=2)
        return Race(ours, script(SCRIPT, path, sources, repeats=repeats))

    races = (race(inputs.social_file(edges), SOURCES, 1) for edges in (10**5, 10**6))
    yield Row(
        "`describe`, 256 sources", "command", SOCIAL, "igraph", *races, most_seconds=2, stopped_by="start-up"
    )
    web = inputs.data_file("web-NotreDame.txt.gz")
    yield Row("`describe`, 256 sources", "command", "notredame", "igraph", race(web, SOURCES, 1))
    yield Row("`describe`, one source", "command", "notredame", "igraph", race(web, 1), stopped_by="start-up")


def draw_ring(n, rewiring=0.05):
    model = WattsStrogatz(model="watts_strogatz", n=n, neighbors=10, rewiring=rewiring)
    return model.generate(np.uint64(inputs.SEED))


def ring(n, rewiring):
    theirs = networkit.generators.WattsStrogatzGenerator(n, 5, rewiring)
    return Race(call(lambda: draw_ring(n, rewiring)), call(theirs.generate, 2))


def trial(n):
    """The peer is given the graph, which our time includes drawing."""
    graph = draw_ring(n)
    theirs = peer_figures(igraph.Graph(n, np.column_stack(graph.edges())), breadth_first(graph), SOURCES)
    return Race(sweep(RING.format(n=n, replicates=3 * 10**6 // n)), theirs)
