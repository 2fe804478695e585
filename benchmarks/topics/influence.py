"""Choosing 50 seeds that reach 99% of the best spread known, and all that goes with it.

- *By default* is like for like. A peer starts at its own default setting and, if that falls short, raises
  its effort until it gets there. Its attempts are added up, but learning that one fell short is free.
- *Least effort* is with hindsight: one attempt of each tool, ours too, at the effort that gives 99% on
  average.
- A peer that is *cut off* had not got there yet, so the true ratio is higher.
- We are timed as the peer is: in fresh memory against a program's only run, or else in a second call.
"""

import math
import tempfile
import time
from functools import cache, partial
from statistics import fmean

import numpy as np

import graphsweep
from benchmarks import inputs
from benchmarks import seed_peers as peers
from benchmarks.harness import Cost, call, command, script, sweep
from benchmarks.seed_quality import LOSS, Judge, Tool, at_least_effort, by_default, fastest, more_draws
from benchmarks.table import ADDS_NOTHING, Race, Row
from benchmarks.topics.cascades import SIZES
from graphsweep.diffusion.model import DiffusionParams
from graphsweep.graphs.convert import to_igraph
from graphsweep.influence.certificate import fresh_sets, optimum_bound
from graphsweep.influence.optimum import best_weight
from graphsweep.influence.selection import InfluenceParams
from graphsweep.models.configuration import Configuration
from graphsweep.randomness import key_from

K = 50
JOBS = {
    "probability 0.01": {"probability": 0.01},
    "probability 0.1": {"probability": 0.1},
    "weighted": {"diffusion": "weighted"},
}
BEST_KNOWN = {
    "hepth": (73.3, 1052, 1018),
    "netphy": (160, 6781, 1405),
    "enron": (713, 9786, 11846),
    "epinions": (2217, 18159, 16782),
}
SOCIAL = "social, 10⁵ edges"
PATIENCE = 13  # times our own time: a peer that takes longer is stopped


def choice(graph, repeats=1, **options):
    """Its cost and seeds."""
    chosen = []
    cost = call(lambda: chosen.append(graphsweep.select_seeds(graph, K, **options)), repeats)
    return cost, chosen[-1].order


def warm_and_cold(graph, **options):
    """The seconds in memory that was used before and in fresh memory, how much of it, and the seeds."""
    cold, seeds = choice(graph, **options)
    start = time.process_time()
    graphsweep.select_seeds(graph, K, **options)
    return (time.process_time() - start, cold.seconds), cold.mib, seeds


class Defaults:
    """Our default choice, in several draws."""

    def __init__(self, graph, options, best=None):
        self.diffusion = DiffusionParams(**options).on(graph)
        draws = range(9 if graph.edge_count < 2 * 10**6 else 3)
        for draw in draws:  # compiles what any draw needs, and arranges the arcs, as peers do untimed
            graphsweep.select_seeds(graph, K, rng=inputs.SEED + draw, **options)
        seconds, mibs, self.orders = zip(
            *(warm_and_cold(graph, rng=inputs.SEED + draw, **options) for draw in draws), strict=True
        )
        self.seconds, self.mib = np.mean(seconds, axis=0).tolist(), fmean(mibs)
        self.judge = Judge(self.diffusion, self.orders, best)

    def race(self, tools, patience):
        return race(tools, by_default, self.judge, self.seconds, patience, self.mib)


def race(tools, timing, judge, ours, patience=PATIENCE, mib=None):
    """The fastest peer's name, and its race with us."""
    if not tools:
        return "", Race(Cost(ours[False], mib))
    peer, own, theirs = fastest(tools, timing, judge, ours, patience)
    family = "pynetim" if "pynetim OPIM" in tools else "the C++ codes"
    return peer or f"{family}, cut off", Race(Cost(own, mib), Cost(theirs))


def least_effort(graph, options, judge):
    """Our seconds, warm and cold."""
    method, efforts = ("greedy", peers.DOUBLING) if "probability" in options else ("ris", peers.DOUBLING[12:])

    @cache
    def chosen(draw, count):
        return warm_and_cold(graph, method=method, realizations=count, rng=inputs.SEED + draw, **options)

    def attempt(cold, draw, count, _):
        seconds, _, seeds = chosen(draw, count)
        return seconds[cold], seeds

    tools = [Tool(partial(attempt, cold), efforts, efforts[0]) for cold in (False, True)]
    for draws in more_draws(judge):
        seconds = [at_least_effort(tool, judge, math.inf, draws) for tool in tools]
    return seconds


def cell_rows(name, graph, job, best):
    options = JOBS[job]
    usual = Defaults(graph, options, best)
    diffusion, judge = usual.diffusion, usual.judge
    least, row = (
        least_effort(graph, options, judge),
        partial(Row, f"Seeds at least effort, {job}", "function", name),
    )
    with tempfile.TemporaryDirectory() as folder:
        codes = peers.research_codes(diffusion, K, folder)
        remark = (
            f"{1 - max(judge.loss(order, near=0) for order in usual.orders):.1%} of the best known, at worst"
        )
        yield Row(f"Seeds by default, {job}", "function", name, *usual.race(codes, PATIENCE), remark=remark)
        yield row(*race(codes, at_least_effort, judge, least), target=5 if diffusion.symmetric else 2)
    methods = peers.pynetim_methods(diffusion, K)
    peer, against = race(methods, at_least_effort, judge, least)
    quick, order = choice(graph, 2, method="degree_discount", **options)
    if peer.endswith("discount") and judge.loss(order) <= LOSS:  # a heuristic is enough, so ours may be one
        yield row(peer, Race(quick, against.theirs), target=10, remark="degree discount")
    else:
        yield row(peer, against, target=10)


def default_race(graph, options):
    """No best is known, so the peers need only reach 99% of our spread."""
    ours = Defaults(graph, options)
    with tempfile.TemporaryDirectory() as folder:
        tools = peers.research_codes(ours.diffusion, K, folder, all_of_them=False)
        tools = tools or {"pynetim OPIM": peers.pynetim_methods(ours.diffusion, K)["pynetim OPIM"]}
        return ours.race(tools, min(PATIENCE, 4 + 0.3 / ours.seconds[0]))


def default_row(job, options, name, graphs, **more):
    (peer, usual), (later, tenfold) = (default_race(graph, options) for graph in graphs)
    peers_named = peer if later == peer else f"{peer}; at 10×, {later}"
    return Row(f"Seeds by default, {job}", "function", name, peers_named, usual, tenfold, **more)


def default_rows(graphs):
    for job, options in {**JOBS, "threshold": {"diffusion": "threshold"}}.items():
        yield default_row(job, options, SOCIAL, graphs)
    models = (
        Configuration(model="configuration", n=n, alpha=2.5, k_min=5, k_max=1000)
        for n in (160_000, 1_600_000)
    )
    graphs = (model.generate(np.uint64(inputs.SEED)) for model in models)
    job = "probability 0.01"
    yield default_row(job, JOBS[job], "nearly equal hubs, 10⁶ edges", graphs, most_mib=4096)


# Seeds with a certificate of 1 − 1/e − 0.05, and their spread over 10,000 cascades.
SCRIPT = """
import sys, time
from array import array
import numpy as np, pynetim
from cynetdiff.models import IndependentCascadeModel
edges = np.loadtxt(sys.argv[1], np.uint32)
tails, heads = np.vstack([edges, edges[:, ::-1]]).T
arcs = list(zip(tails.tolist(), heads.tolist()))
graph = pynetim.IMGraph(arcs, weights=0.01, directed=True, renumber=False)
starts = np.append(0, np.bincount(tails).cumsum()[:-1]).astype(np.uint32)
lists = array("I", starts.tobytes()), array("I", heads[np.argsort(tails)].tobytes())
model = IndependentCascadeModel(*lists, activation_prob=0.01)
start = time.process_time()
model.set_seeds(list(pynetim.OPIMCAlgorithm(graph, "IC").run(50, 0.05, 0.001)))
for _ in range(10_000):
    model.reset_model()
    model.advance_until_completion()
open(sys.argv[2], "w").write(str(time.process_time() - start))
"""
SPEC = """
study = "influence"
replicates = {}
graph = {{ file = "{}" }}
params = {{ k = 50, probability = 0.01 }}
"""


def whole_job_rows():
    commands, sweeps, seconds = [], [], inputs.scratch("seconds")
    for edges in SIZES:
        file = inputs.social_file(edges)
        ours = command("seeds", file, "--k", K, "--probability", 0.01, repeats=2)
        commands.append(Race(ours, script(SCRIPT, file, seconds)))
        sweeps.append(
            Race(sweep(SPEC.format(4 + 3 * 10**6 // edges, file)), Cost(float(seconds.read_text())))
        )
    job, peer = "Seeds, their spread and the certificate", "pynetim OPIM-C and CyNetDiff"
    yield Row(job, "command", SOCIAL, peer, *commands, most_seconds=2, stopped_by="start-up")
    yield Row(job, "sweep", SOCIAL, peer, *sweeps)


def many_realizations_row():
    graph = graphsweep.read_graph(dataset="epinions", directed=False)
    cost, _ = choice(graph, probability=0.1, realizations=10_000)
    return Row("Seeds, probability 0.1, R = 10,000", "function", "epinions", "", Race(cost), most_mib=4096)


def baseline_races(graph):
    import networkit
    import pynetim

    def ours(method, repeats=3):
        return choice(graph, repeats, method=method, probability=0.01)[0]

    other = networkit.GraphFromCoo(
        tuple(ends.astype(np.uint64) for ends in graph.edges()), n=graph.node_count
    )
    arcs, converted = peers.pynetim_graph(DiffusionParams(probability=0.01).on(graph)), to_igraph(graph)
    theirs = {
        ("degree", "igraph and numpy"): lambda: np.argpartition(converted.degree(), -K)[-K:],
        ("degree_discount", "pynetim"): lambda: pynetim.DegreeDiscountAlgorithm(
            arcs, diffusion_model="IC"
        ).run(K),
        ("pagerank", "igraph"): lambda: np.argpartition(converted.pagerank(), -K)[-K:],
        ("distance", "networkit"): lambda: networkit.centrality.TopCloseness(other, K, True, False).run(),
    }
    return {
        names: Race(ours(names[0], 2), call(job, 1 + (names[0] != "distance")))
        for names, job in theirs.items()
    }


def baseline_rows(graphs):
    usual, tenfold = map(baseline_races, graphs)
    for (method, peer), race in usual.items():
        remark = {"degree": "our degrees are kept", "distance": "ours are sampled, the peer's exact"}.get(
            method, ""
        )
        yield Row(
            f"Seeds by `{method}`", "function", SOCIAL, peer, race, tenfold[method, peer], remark=remark
        )


def random_rows(graphs):
    """Drawing 50 numbers takes microseconds, so a call's fixed costs are all that shows."""

    def each(job):
        return call(lambda: [job() for _ in range(1000)]).per(1000)

    def race(job, graph):
        return Race(
            each(job), each(lambda: np.random.default_rng(1).choice(graph.node_count, K, replace=False))
        )

    def chosen(graph):
        return race(
            partial(graphsweep.select_seeds, graph, K, method="random", probability=0.01, rng=1), graph
        )

    def checked_and_seeded():
        return InfluenceParams.checked({"k": K, "method": "random", "probability": 0.01}), key_from(1)

    row = partial(Row, through="function", input=SOCIAL, peer="numpy")
    usual, tenfold = map(chosen, graphs)
    yield row("Seeds by `random`", usual=usual, tenfold=tenfold, target=ADDS_NOTHING, stopped_by="call")
    yield row(
        "Only checking the options and making a key", usual=race(checked_and_seeded, graphs[0]), target=None
    )


def certificate_race(graph):
    chosen = graphsweep.select_seeds(graph, K, diffusion="weighted")
    task = chosen.climbed, 0.05, 0.0005, np.uint64(inputs.SEED)
    with tempfile.TemporaryDirectory() as folder:
        peer, seconds = peers.seconds_per_set(chosen.climbed.sample.diffusion, K, folder)
    return peer, Race(call(partial(optimum_bound, *task)), Cost(seconds * fresh_sets(*task).count))


def milp(cover, k):
    from scipy import optimize, sparse

    (starts, members, weights), n = cover.sets, len(cover.totals)
    holds = sparse.csr_array((np.ones(len(members)), members, starts), shape=(len(weights), n))
    is_node = np.arange(n + len(weights)) < n
    limits = [(sparse.hstack([-holds, sparse.identity(len(weights))]), -np.inf, 0), (is_node, 0, k)]
    values = np.append(cover.totals - holds.T @ weights, weights)
    return optimize.milp(
        -values, integrality=is_node, bounds=(0, 1), constraints=limits, options={"mip_rel_gap": 0}
    )


def optimum_race(n, k):
    graph = graphsweep.Graph.from_edges(n, *inputs.rng().integers(n, size=(2, 3 * n // 2)))
    chosen = graphsweep.select_seeds(graph, k, probability=0.12, realizations=10, rng=inputs.SEED)
    cover = chosen.climbed.sample.first_cover
    return Race(call(partial(best_weight, cover, k)), call(partial(milp, cover, k)))


def proof_rows(graphs):
    (peer, usual), (_, tenfold) = map(certificate_race, graphs)
    job, remark = "A bound on the optimum, weighted", "the peer's time is scaled to as many sets"
    yield Row(job, "function", SOCIAL, peer, usual, tenfold, remark=remark)
    for k in 5, 60:
        races = (optimum_race(n, k) for n in (200, 2000))
        job = f"The exact optimum of a sample, k = {k}"
        yield Row(job, "function", "random, n = 200, R = 10", "scipy milp", *races, target=ADDS_NOTHING)


def rows():
    for name, bests in BEST_KNOWN.items():
        graph = graphsweep.read_graph(dataset=name, directed=False)
        for job, best in zip(JOBS, bests, strict=True):
            yield from cell_rows(name, graph, job, best)
    graphs = [inputs.social_graph(edges) for edges in SIZES]
    yield from default_rows(graphs)
    yield from whole_job_rows()
    yield many_realizations_row()
    yield from baseline_rows(graphs)
    yield from random_rows(graphs)
    yield from proof_rows(graphs)
