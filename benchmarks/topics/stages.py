"""What surrounds the kernels, piece by piece, beside the library call or the script that would do it."""

import hashlib
import io
import json
import tempfile
import threading
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy import stats

from benchmarks import inputs
from benchmarks.harness import Cost, call, in_turn
from benchmarks.table import ADDS_NOTHING, Race, Row
from graphsweep import Curves
from graphsweep.illusion.params import IllusionParams
from graphsweep.plotting import render
from graphsweep.plotting.curves import drawings
from graphsweep_flows.clusters.local import LocalVenue
from graphsweep_tasks import blocks
from graphsweep_tasks.dispatch import Dispatcher
from graphsweep_tasks.folder import Folder
from graphsweep_tasks.parcels import send
from graphsweep_tasks.plan import make_plan
from graphsweep_tasks.publishing import Publisher
from graphsweep_tasks.run import Run
from graphsweep_tasks.spec import read_spec
from tests.inline import simulate_inline

TINY_GRAPH = {"model": "erdos_renyi", "n": 50, "mean_degree": 3}


def illusion(points, replicates=2, **graph):
    params = {"rho_kx": {"from": 0, "to": 0.4, "num": points}}
    return {"study": "illusion", "replicates": replicates, "graph": TINY_GRAPH | graph, "params": params}


def cascades(rows):
    graph, chances = {"file": str(inputs.social_file(10**4))}, {"from": 0.001, "to": 0.01, "num": 10}
    params = {"probability": chances, "top_degree": 1}
    return {"study": "cascade", "replicates": rows // 10, "graph": graph, "params": params}


@contextmanager
def started(spec):
    plan = make_plan(read_spec(spec, {"seed": inputs.SEED}))
    with tempfile.TemporaryDirectory() as out, Folder(out).locked():
        yield Run.start(plan, Folder(out))


@contextmanager
def simulated(spec):
    with started(spec) as run:
        simulate_inline(run)
        yield run


def planning(points):
    def loop():
        """Validate, name and tabulate each point."""
        values = [
            TINY_GRAPH | IllusionParams(rho_kx=rho).model_dump()
            for rho in np.linspace(0, 0.4, points).tolist()
        ]
        ids = [hashlib.sha256(json.dumps(each, sort_keys=True).encode()).hexdigest() for each in values]
        return pd.DataFrame(values, ids)

    return Race(*in_turn(lambda: make_plan(read_spec(illusion(points))), loop))


def shipping(edges):
    """Our parcels, and Dask alone by the same route, each beside a broadcast to all workers."""
    graph = inputs.social_graph(edges)

    def seconds(job):
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    def used_by_all(sent, use):
        client.gather([client.submit(use, sent, workers=each, pure=False) for each in client.nthreads()])

    def ours():
        used_by_all(send(graph, client), lambda parcel: parcel.value.node_count)

    def scatter(broadcast):
        used_by_all(*client.scatter([graph], broadcast=broadcast, hash=False), lambda graph: graph.node_count)

    with LocalVenue(2).open() as cluster:
        (client := cluster.client).wait_for_workers(2)
        jobs = ours, lambda: scatter(broadcast=False), lambda: scatter(broadcast=True)
        # Dask sends its messages in batches, so the least time would be a matter of luck.
        _warm_up, *rounds = [list(map(seconds, jobs)) for _ in range(60)]
        *routes, theirs = map(Cost, np.mean(rounds, axis=0).tolist())
        return [Race(each, theirs) for each in routes]


def dispatching(count=500):
    """The CPU time of the driver, scheduler included, for blocks of one trial each."""
    with started(illusion(1, count)) as run, LocalVenue(1).open() as cluster:
        cluster.client.wait_for_workers(1)
        bare = call(lambda: [cluster.client.submit(abs, each).result() for each in range(count)], repeats=1)
        with Dispatcher(cluster, run.plan, threading.Event()) as dispatcher:

            def singly(backlog):
                take = backlog.take
                backlog.take = lambda wanted, most: take(1, 1)
                return dispatcher.run(backlog)

            return Race(call(lambda: run.simulate(singly), repeats=1).per(count), bare.per(count))


def writing(rows):
    rng = inputs.rng()
    trials = pa.table({"replicate": np.arange(rows), "size": rng.zipf(2, rows), "share": rng.random(rows)})
    index = pa.table({"point": np.ones(1, np.uint64), "start": [0], "stop": [rows], "rows": [rows]})
    with started(illusion(1)) as run:
        ours = call(lambda: run.store.add(blocks.encode(trials, index)))
    return Race(ours, call(lambda: pq.write_table(trials, inputs.scratch("block"), compression="zstd")))


def aggregating(spec):
    def with_pandas():
        trials = pd.concat(map(pd.read_parquet, files)).sort_values(["point_id", "replicate"])
        trials = keys.merge(trials, on="point_id")
        trials.to_parquet(inputs.scratch("trials"), compression="zstd")
        groups = trials.groupby("point_id")[metrics]
        mean, std, count = groups.mean(), groups.std(), groups.count()
        margin = stats.t.ppf(0.975, count - 1) * std / count**0.5
        summary = pd.concat([mean, std, mean - margin, mean + margin], axis=1, ignore_index=True)
        summary.rename(columns=str).to_parquet(inputs.scratch("summary"), compression="zstd")
        summary.to_csv(inputs.scratch("summary.csv"))

    with simulated(spec) as run:
        files = [run.folder.url(f"store/{name}") for name in run.store.names]
        keys = run.plan.keys.append_column("point_id", run.plan.id_texts).to_pandas()
        metrics = [name for name, column in run.plan.columns.items() if column.is_metric]
        return Race(call(Publisher(run).aggregate, repeats=2), call(with_pandas, repeats=2))


THEORIES = ["eq4", "poisson_binomial", "gaussian", "perceived_theory"]


def checking(points):
    """Our checks, and the least that any check of one point at a time can do, beside the same baseline."""

    def with_pandas():
        trials = pd.read_parquet(run.folder.url("trials"))
        gaps = trials[THEORIES].sub(trials["illusion"], axis=0).groupby(trials["point_id"])
        return gaps.mean().abs() < stats.t.ppf(0.999, gaps.count() - 1) * gaps.sem()

    def point_by_point():
        trials = pq.read_table(run.folder.url("trials"), columns=["illusion", *THEORIES])
        seen, *theories = (column.to_numpy().reshape(points, -1) for column in trials)
        return [(seen[point] - theory[point]).sum() for point in range(points) for theory in theories]

    with simulated(illusion(points, 5)) as run:
        tables, theirs = (publisher := Publisher(run)).aggregate(), call(with_pandas)
        return Race(call(lambda: publisher.check(tables)), theirs), Race(call(point_by_point), theirs)


def drawing(points):
    def with_matplotlib():
        figure = Figure(figsize=(5.6, 4.6), dpi=150, layout="constrained")
        main, strip = figure.subplots(2, sharex=True, height_ratios=[4, 1])
        for degree, curve in results.summary.groupby("mean_degree"):
            x, y, theory = curve["rho_kx"], curve["illusion_mean"], curve["eq4_mean"]
            main.errorbar(x, y, curve["illusion_ci_high"] - y, fmt="o", label=degree)
            main.plot(x, theory)
            strip.errorbar(x, y - theory, curve["illusion_ci_high"] - y, fmt="o")
        main.set(ylabel="Share under the illusion")
        strip.set(xlabel="Correlation", ylabel="Residual")
        figure.legend()
        for form in ("png", "pdf"):
            with rc_context({"pdf.fonttype": 42}):  # the kind of font that journals take, as in ours
                figure.savefig(io.BytesIO(), format=form)

    with simulated(illusion(points // 3, 5, mean_degree=[3, 4, 5])) as run:
        results = Publisher(run).aggregate().results
        curves = Curves("illusion", "illusion", "", x=("rho_kx",), theory={"eq4": "Eq. 4"})
        return Race(call(lambda: list(map(render, drawings(curves, results)))), call(with_matplotlib))


def rows():
    def row(job, size, peer, race, usual, **options):
        return Row(job, "function", size, peer, race(usual), race(10 * usual), **options)

    called = {"target": ADDS_NOTHING}
    yield row("Plan", "10,000 points", "pydantic and hashlib in a loop", planning, 10**4, **called)
    parcels, fetched = zip(shipping(10**6), shipping(10**7), strict=True)
    sending = "function", "10⁶ edges", "Dask's broadcast"
    job = "Ship a graph to two workers"
    yield Row(job, *sending, *parcels, **called, remark="mean wall time")
    yield Row(
        "Dask's scatter alone, to one worker, from which the other fetches", *sending, *fetched, target=None
    )
    race = dispatching()
    remark = f"storing it too; enough for {20 / race.ours.seconds:,.0f} workers on blocks of 20 s"
    yield Row("The driver's cost per block", "sweep", "", "a bare future", race, target=None, remark=remark)
    yield row("Write a block", "10⁵ rows", "pyarrow", writing, 10**5, **called)
    yield row(
        "Aggregate",
        "10⁶ rows",
        "pandas and pyarrow",
        lambda rows: aggregating(cascades(rows)),
        10**6,
        **called,
    )
    yield row(
        "Aggregate",
        "2,000 points",
        "pandas and pyarrow",
        lambda points: aggregating(illusion(points)),
        2000,
        **called,
    )
    checks, least = zip(checking(500), checking(5000), strict=True)
    peer = "pandas, four t-tests on all points"
    yield Row("Six checks, judged and stored", "function", "500 points", peer, *checks, stopped_by="points")
    yield Row("Only four sums for each point in turn", "function", "500 points", peer, *least, target=None)
    yield row("A figure, as PNG and PDF", "30 points", "matplotlib", drawing, 30, **called)
