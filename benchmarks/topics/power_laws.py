"""Growth, random processes, power-law fits, their bootstraps and their rivals."""

import math
import warnings
from functools import cache, partial

import igraph
import networkit
import numpy as np
import powerlaw

from benchmarks.harness import Cost, call, command, script, sweep
from benchmarks.inputs import SEED, data_file, rng, scratch, social_file
from benchmarks.table import Race, Row
from graphsweep import fit_power_law, grow_graph, simulate_process
from graphsweep.models.copying import Copying

RESAMPLES = 20
SCALED = f"igraph: {RESAMPLES} resamples, scaled"
SAMPLES = {
    "Zipf": lambda n: rng().zipf(2.3, n),
    "Pareto": lambda n: rng().pareto(1.5, n) + 1,
    "log-normal": lambda n: rng().lognormal(0, 2, n),
}
IGRAPH_FIT = """
import sys, time
sys.modules["matplotlib"] = None  # or igraph would import it
import igraph
path, resamples, is_graph, timed = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "True", sys.argv[4]
if is_graph:
    values = [k for k in igraph.Graph.Read_Edgelist(path, directed=False).degree() if k]
else:
    values = [float(line) for line in open(path)]
start = time.perf_counter()
print(igraph.power_law_fit(values, p_precision=(0.25 / (resamples + 0.5)) ** 0.5))
open(timed, "w").write(str(time.perf_counter() - start))
"""


def rows():
    networkit.setNumberOfThreads(1)
    yield from growth()
    yield from processes()
    yield from fits()
    yield from bootstraps()
    yield from commands()


def at_both(race, size):
    return race(size), race(10 * size)


def spec(study, replicates, keys):
    return f'study = "{study}"\nseed = {SEED}\nreplicates = {replicates}\n{keys}'


@cache
def networkit_growth(n, links):
    return call(lambda: networkit.generators.BarabasiAlbertGenerator(links, n).generate(), 1)


def growth():
    def race(links, n):
        return Race(call(partial(grow_graph, n, 0.5, links=links, rng=SEED)), networkit_growth(n, links))

    for links, n in [(1, 10**4), (3, 10**6), (20, 10**4)]:
        label = f"n = {n:,}, links = {links}"
        yield Row("Growth", "function", label, "networkit", *at_both(partial(race, links), n))

    def undirected(links, n):
        model = Copying(model="copying", n=n, uniform_share=0.5, links=links, directed=False)
        return Race(call(partial(model.generate, np.uint64(SEED))), networkit_growth(n, links))

    for links, n in [(1, 10**4), (3, 10**5), (20, 10**4)]:
        label = f"n = {n:,}, links = {links}"
        yield Row(
            "Undirected growth", "function", label, "networkit", *at_both(partial(undirected, links), n)
        )

    def against_igraph(n):  # the bag is its fastest method
        theirs = call(partial(igraph.Graph.Barabasi, n, 1, directed=True, implementation="bag"), 1)
        return Race(call(partial(grow_graph, n, 0.5, rng=SEED)), theirs)

    races = at_both(against_igraph, 10**6)
    yield Row("Growth", "function", "n = 1,000,000, links = 1", "igraph", *races, target=5, most_mib=1024)

    def swept(model, links, n):
        keys = f'graph = {{ model = "{model}", n = {n}, uniform_share = 0.5, links = {links} }}'
        ours = sweep(spec("power_law", 2 * 10**7 // n + 30, f"params.bootstraps = 0\n{keys}"))
        degrees = grow_graph(n, 0.5, links=links, rng=SEED).in_degrees
        return Race(
            ours, Cost(networkit_growth(n, links).seconds + igraph_fits(degrees[degrees > 0], 1, 1).seconds)
        )

    for model, links in [("copying", 1), ("preferential", 3)]:
        races = at_both(partial(swept, model, links), 10**5)
        label = f"{model}, n = 100,000, links = {links}"
        yield Row("Growth, fit and rivals", "sweep", label, "networkit, igraph's fit", *races)


@cache
def numpy_walk(shape, walkers, floored=True):
    generator, places, step = rng(), np.zeros(walkers), np.empty(walkers)
    fill = generator.random if shape == "uniform" else getattr(generator, f"standard_{shape}")

    def walk():
        for _ in range(200):
            fill(out=step)
            np.multiply(step, 0.4, out=step)
            np.add(places, np.subtract(step, 0.5, out=step), out=places)
            if floored:
                np.maximum(places, 0, out=places)

    return call(walk, 2).per(200 / 1000)


def processes():
    def race(shape, walkers):
        keys = {"step_distribution": shape, "walkers": walkers, "floor": 1, "rng": SEED}
        return Race(call(partial(simulate_process, "multiplicative", **keys)), numpy_walk(shape, walkers))

    for shape in ("normal", "uniform", "exponential"):
        races = at_both(partial(race, shape), 10**4)
        yield Row("Floored product", "function", f"10⁷ {shape} steps", "numpy, in place", *races)

    def free(walkers):
        keys = {"step_distribution": "uniform", "walkers": walkers, "rng": SEED}
        return Race(
            call(partial(simulate_process, "additive", **keys)), numpy_walk("uniform", walkers, False)
        )

    yield Row("Free sum", "function", "10⁷ uniform steps", "numpy, in place", *at_both(free, 10**4))

    def swept(walkers):
        keys = f'params = {{ floor = 1.0, step_distribution = "exponential", walkers = {walkers} }}'
        return Race(sweep(spec("process", 10**6 // walkers, keys)), numpy_walk("exponential", walkers))

    yield Row("Floored product", "sweep", "10⁷ exponential steps", "numpy, in place", *at_both(swept, 10**4))


def igraph_fits(values, count, resamples=RESAMPLES, method="auto"):
    """The cost of `count` fits. igraph always resamples, so one fit is half of a call with one resample."""
    precision = math.sqrt(0.25 / (resamples + 0.5))  # it draws 0.25 / precision² resamples
    job = partial(igraph.power_law_fit, values.tolist(), method=method, p_precision=precision)
    return Cost(call(job, 1).seconds * count / (resamples + 1))


def fits():
    def race(name, n):
        values = SAMPLES[name](n)
        return Race(call(partial(fit_power_law, values, bootstraps=0), 5), igraph_fits(values, 1, 1))

    for name in SAMPLES:
        yield Row("Fit", "function", f"3,000 {name} values", "igraph", *at_both(partial(race, name), 3000))

    words = np.loadtxt(data_file("csn-words.txt"))
    with warnings.catch_warnings(action="ignore"):
        theirs = call(lambda: powerlaw.Fit(words, discrete=True, verbose=0).power_law.alpha, 1)
    ours = call(partial(fit_power_law, words, bootstraps=0), 5)
    yield Row("Fit", "function", "csn-words", "powerlaw", Race(ours, theirs), target=10)

    for name in ("Zipf", "log-normal"):
        races = at_both(lambda n, name=name: rivals(SAMPLES[name](n)), 10**4)
        label = f"10,000 {name} values"
        yield Row("Ratios to other laws", "function", label, "powerlaw", *races, remark="x_min given")


def rivals(values):
    fit = fit_power_law(values, bootstraps=0)

    def package():
        theirs = powerlaw.Fit(values, xmin=fit.x_min, discrete=fit.discrete, verbose=0)
        for other in ("lognormal", "exponential", "truncated_power_law"):
            theirs.distribution_compare("power_law", other)

    ours = call(lambda: fit_power_law(values, x_min=fit.x_min, bootstraps=0).alternatives)
    with warnings.catch_warnings(action="ignore"):
        return Race(ours, call(package, 1))


def bootstraps():
    def race(values, discrete=None):
        ours = call(partial(fit_power_law, values, discrete=discrete, rng=SEED), 2)
        return Race(ours, igraph_fits(values, 1001, method="continuous" if discrete is False else "auto"))

    row = partial(Row, "1,000 bootstraps", remark=SCALED)
    for name in ("Zipf", "Pareto"):
        yield row(
            "function", f"1,000 {name} values", "igraph", *(race(SAMPLES[name](n)) for n in (1000, 10**4))
        )
    for name, discrete in [("csn-words", True), ("csn-cities", False)]:
        yield row("function", name, "igraph", race(np.loadtxt(data_file(f"{name}.txt")), discrete), target=5)

    def swept(n):
        ours = sweep(spec("power_law", 12, f'table.file = "{sample_file(n)}"'))
        return Race(ours, igraph_fits(SAMPLES["Zipf"](n), 1001))

    yield row("sweep", "10,000 Zipf values", "igraph", *at_both(swept, 10**4))


@cache
def sample_file(n):
    path = scratch(f"zipf-{n}.txt")
    np.savetxt(path, SAMPLES["Zipf"](n), "%d")
    return path


def commands():
    def race(path, is_graph=False):
        timed = scratch("fit-seconds")
        whole = script(IGRAPH_FIT, path, RESAMPLES, is_graph, timed)
        others = float(timed.read_text()) * (1000 - RESAMPLES) / (RESAMPLES + 1)
        return Race(command("fit", path, "--json", repeats=2), Cost(whole.seconds + others))

    row = partial(Row, "`fit`", "command", peer="igraph script", most_seconds=2, remark=SCALED)
    usual, tenfold = at_both(lambda n: race(sample_file(n)), 10**4)
    yield row("10,000 Zipf values", usual=usual, tenfold=tenfold)
    usual, tenfold = at_both(lambda edges: race(social_file(edges), is_graph=True), 10**5)
    yield row("100,000 edges", usual=usual, tenfold=tenfold)
    path = data_file("csn-weblinks.txt")
    values, counts = np.loadtxt(path, np.int64, skiprows=1).T
    thinned = np.repeat(values, rng().binomial(counts * (values > 0), 0.001))
    histogram = Race(command("fit", path, "--json"), igraph_fits(thinned, 1001 * 1000, 1))
    remark = "igraph takes no counts: a thousandth of the values and 1 resample, scaled"
    yield Row("`fit`", "command", "csn-weblinks, 276 million values", "igraph", histogram, remark=remark)
