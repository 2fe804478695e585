"""Greedy routing and Kleinberg's model, against numpy and against plain Python. No library does either."""

import itertools

import networkit
import numpy as np
from scipy.sparse import csr_array

import graphsweep
from benchmarks import inputs
from benchmarks.harness import call, sweep
from benchmarks.table import Race, Row
from graphsweep.models.kleinberg import Kleinberg
from graphsweep.models.watts_strogatz import WattsStrogatz
from graphsweep.navigation.shortest import shortest_hops

KEY = np.uint64(inputs.SEED)
SWEEP = """
study = "navigation"
replicates = {replicates}
[graph]
model = "kleinberg"
side = 1000
exponent = 2
[params]
routes = {routes}
"""
GAP_TO = {
    1: lambda x: lambda to: abs(to[0] - x),
    2: lambda x, y: lambda to: abs(to[0] - x) + abs(to[1] - y),
    3: lambda x, y, z: lambda to: abs(to[0] - x) + abs(to[1] - y) + abs(to[2] - z),
}


def plain_hop(dimension):
    """On an open lattice of some 30,000 nodes, built beforehand."""
    side = round(30_000 ** (1 / dimension))
    model = Kleinberg(model="kleinberg", side=side, dimension=dimension, exponent=dimension, periodic=False)
    graph = model.generate(KEY)
    places = list(itertools.product(range(side), repeat=dimension))
    contacts = {
        place: [places[other] for other in graph.neighbors(node)] for node, place in enumerate(places)
    }

    def route():
        hops = 0
        for source, target in inputs.rng().integers(len(places), size=(2000, 2)).tolist():
            node, goal, gap = places[source], places[target], GAP_TO[dimension](*places[target])
            while node != goal:
                node, hops = min(contacts[node], key=gap), hops + 1
        return hops

    return call(route).per(route())


def our_hop(side, dimension, routes):
    def route():
        options = {"dimension": dimension, "exponent": dimension, "periodic": False}
        return graphsweep.kleinberg_routes(side, routes=routes, rng=KEY, **options).hops.sum().item()

    return call(route).per(route())


def numpy_offsets(side, dimension):
    """A long link for each node of a wrapped lattice, as a row of offsets for each axis."""
    along = np.minimum(np.arange(side), side - np.arange(side)).astype(float)
    lengths = sum(np.ix_(*[along] * dimension)).ravel()
    weights = np.append(0, lengths[1:] ** -dimension)
    drawn = np.repeat(
        np.arange(len(weights)), inputs.rng().multinomial(len(weights), weights / weights.sum())
    )
    return np.array(np.unravel_index(inputs.rng().permutation(drawn), [side] * dimension), np.int32)


def numpy_routes(side, dimension, routes):
    """Draw the links, then move all the messages together."""
    offsets, hops = numpy_offsets(side, dimension), 0
    node, target = inputs.rng().integers(side, size=(2, dimension, routes), dtype=np.int32)

    def way(start):
        return (target - start + side // 2) % side - side // 2

    while node.size:
        ahead = way(node)
        contact = node + offsets.take(np.ravel_multi_index(node, [side] * dimension, mode="wrap"), axis=1)
        left, first = abs(ahead).sum(axis=0), (ahead != 0).cumsum(axis=0) == 1
        node = np.where(abs(way(contact)).sum(axis=0) < left - 1, contact, node + np.sign(ahead) * first)
        node, target = node.compress(left > 0, axis=1), target.compress(left > 0, axis=1)
        hops += node.shape[1]
    return hops


def routing(side, dimension, routes):
    options = {"dimension": dimension, "exponent": dimension, "routes": routes, "rng": KEY}
    ours = call(lambda: graphsweep.kleinberg_routes(side, **options))
    return Race(ours, call(lambda: numpy_routes(side, dimension, routes), 2))


def routing_in_a_sweep(routes):
    ours = sweep(SWEEP.format(replicates=10**6 // routes, routes=routes))
    return Race(ours, call(lambda: numpy_routes(1000, 2, routes), 2))


def lone_hop(hops=10_000):
    """Too far to arrive, so that it takes just so many hops."""
    options = {"exponent": 0, "routes": 1, "max_hops": hops, "rng": KEY}
    return call(lambda: graphsweep.kleinberg_routes(10**9, **options)).per(hops)


def small_world(n):
    return WattsStrogatz(model="watts_strogatz", n=n, neighbors=10, rewiring=0.01).generate(KEY)


def shortest(n):
    graph = small_world(n)
    ends = graphsweep.ring_routes(graph, rng=KEY).ends
    theirs = networkit.GraphFromCoo(tuple(end.astype(np.uint64) for end in graph.edges()), n=n)

    def both_ways():
        for source, target in ends[:, :, 0].tolist():
            networkit.distance.BidirectionalBFS(theirs, source, target, False).run().getDistance()

    return Race(call(lambda: shortest_hops(graph, n, ends)), call(both_ways, 2))


def ring(n):
    graph = small_world(n)
    most = graph.degrees.max()
    contacts = graph.indices[graph.indptr[:-1, None] + np.arange(most) % graph.degrees[:, None]]

    def together():
        """A message that is back where it was two hops ago is dropped."""
        node, target = inputs.rng().integers(n, size=(2, 5000), dtype=np.int32)
        before = node
        while len(node):
            options = contacts.take(node, axis=0)
            gaps = abs(options - target[:, None])
            moved = options[np.arange(len(node)), np.minimum(gaps, n - gaps).argmin(axis=1)]
            going = (moved != target) & (moved != before)
            before, node, target = node[going], moved[going], target[going]

    return Race(call(lambda: graphsweep.ring_routes(graph, routes=5000, rng=KEY)), call(together, 1))


def building(side):
    def with_scipy():
        nodes = np.arange(side**2, dtype=np.int32).reshape(side, side)
        places = np.indices(nodes.shape, np.int32) + numpy_offsets(side, 2).reshape(2, side, side)
        near = [np.roll(nodes, step, axis) for step in (1, -1) for axis in (0, 1)]
        heads = np.stack([*near, np.ravel_multi_index(places, nodes.shape, mode="wrap")], -1, dtype=np.int32)
        starts = np.arange(0, heads.size + 1, 5, np.int32)
        csr_array((np.ones(heads.size, bool), heads.ravel(), starts)).sum_duplicates()

    return Race(
        call(lambda: Kleinberg(model="kleinberg", side=side, exponent=2).generate(KEY)), call(with_scipy)
    )


def rows():
    for dimension, side in ((1, 10**6), (2, 1000), (3, 100)):
        races = (routing(side, dimension, routes) for routes in (10_000, 100_000))
        size = f"{dimension}-D, 10⁶ nodes, 10,000 routes"
        yield Row("Greedy routing", "function", size, "numpy, all routes in step", *races)
        plain = plain_hop(dimension)
        for side, routes in ((10**3, 20_000), (10**9, 2000)):
            race, size = Race(our_hop(side, dimension, routes), plain), f"{dimension}-D, side {side:,}"
            yield Row("A greedy hop", "function", size, "plain Python, small built lattice", race, target=20)
    size, race = "2-D, side 1,000,000,000", Race(lone_hop(), plain_hop(2))
    yield Row("A hop of a lone route", "function", size, "plain Python, small built lattice", race)
    races = map(routing_in_a_sweep, (1000, 10_000))
    yield Row("Greedy routing", "sweep", "2-D, 10⁶ nodes, 1,000 routes", "numpy, all routes in step", *races)
    size = "Watts–Strogatz, n = 10,000, 5,000 routes"
    yield Row(
        "Greedy routing on a ring", "function", size, "numpy, all routes in step", *map(ring, (10**4, 10**5))
    )
    size, races = "Watts–Strogatz, n = 10,000, 1,000 routes", map(shortest, (10**4, 10**5))
    yield Row("The routes' shortest paths", "function", size, "networkit, from both ends", *races)
    yield Row("Kleinberg model", "function", "2-D, 10⁵ nodes", "numpy and scipy", *map(building, (316, 1000)))
