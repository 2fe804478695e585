"""Other tools that choose seeds. Reading a graph is never timed.

The C++ research codes are optional: set each variable of `BINARIES` to the path of a built program.
"""

import math
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks import inputs
from benchmarks.seed_quality import Tool

BINARIES = "GRAPHSWEEP_PACIM", "GRAPHSWEEP_PMC", "GRAPHSWEEP_SUBSIM"
DOUBLING = [2**power for power in range(26)]
# SUBSIM stops once it can prove 1 − 1/e − ε, and only a negative ε makes it go on to 99% on some graphs.
EPSILONS = (0.5, 0.3, 0.2, 0.1, 0.05, 0.01, -0.02, -0.04, -0.06, -0.08, -0.12, -0.16, -0.2, -0.25, -0.3)
SUBSIM_TIME = r"Time \(sec\):"


def research_codes(diffusion, k, folder, all_of_them=True):
    """The programs that are there and that suit this diffusion, by name, the likely fastest first."""
    pacim, pmc, subsim = map(os.environ.get, BINARIES)
    tools = {}
    if pacim and diffusion.symmetric:  # it times a second round, in the memory of the first
        tools["PaC-IM"] = Tool(_drawn(partial(_pacim, pacim), diffusion, k, folder), DOUBLING, 256)
    if subsim and not diffusion.threshold:
        attempt = _drawn(partial(_subsim_attempts, subsim), diffusion, k, folder)
        for hist, name in enumerate(["SUBSIM", "SUBSIM with HIST"]):
            tools[name] = Tool(partial(attempt, hist=hist), EPSILONS, 0.1, cold=True)
    if pmc and all_of_them:  # it is never the fastest on the public graphs, and slow to read larger ones
        attempt = _drawn(partial(_pmc, pmc), diffusion, k, folder)
        tools["pruned Monte Carlo"] = Tool(attempt, [*DOUBLING[:8], 200, 400], 200, cold=True)
    return tools


def _drawn(prepare, diffusion, k, folder):
    """The programs take no random seed, so each draw shifts the nodes' numbers, which keeps their layout."""
    n = diffusion.node_count

    @cache
    def prepared(draw):
        shift = int(np.random.default_rng([inputs.SEED, draw]).integers(n))
        return shift, prepare(_shifted(diffusion, shift), k, tempfile.mkdtemp(dir=folder))

    def attempt(draw, *arguments, **options):
        shift, run = prepared(draw)
        seconds, seeds = run(*arguments, **options)
        return seconds, [(seed + shift) % n for seed in seeds]

    return attempt


def _shifted(diffusion, shift):
    """Node `shift` becomes node 0."""
    roll = partial(np.roll, shift=-diffusion.indptr[shift])
    return replace(
        diffusion,
        indptr=np.append(0, np.roll(np.diff(diffusion.indptr), -shift).cumsum()).astype(np.int32),
        indices=roll(diffusion.indices - shift) % diffusion.node_count,
        chance=roll(diffusion.chance) if np.ndim(diffusion.chance) else diffusion.chance,
    )


def seconds_per_set(diffusion, k, folder):
    """A peer's name, and its time to choose and certify over the reverse-reachable sets that it drew."""
    if subsim := os.environ.get(BINARIES[2]):
        done = _subsim(subsim, diffusion, k, folder)(60, "-eps=0.01")
        return "SUBSIM", done.seconds(SUBSIM_TIME) / (2 * int(_after("RR set:", done.output)))
    return "pynetim OPIM", pynetim_methods(diffusion, k)["pynetim OPIM"].attempt(0, 1024, 60)[0] / 2048


def pynetim_graph(diffusion):
    from pynetim import IMGraph

    arcs = list(zip(diffusion.tails().tolist(), diffusion.indices.tolist(), strict=True))
    return IMGraph(arcs, weights=diffusion.chances.tolist(), directed=True, renumber=False)


def pynetim_methods(diffusion, k):
    """IMM, TIM+ and OPIM-C draw the same kind of sets as OPIM, whose number can be set directly."""
    import pynetim

    graph, model = pynetim_graph(diffusion), "LT" if diffusion.threshold else "IC"

    def timed(algorithm, *arguments):
        start = time.process_time()
        seeds = algorithm.run(k, *arguments)
        return time.process_time() - start, list(seeds)

    def discount(*_):
        return min(timed(pynetim.DegreeDiscountAlgorithm(graph, diffusion_model="IC")) for _ in range(5))

    def opim(draw, sets, _):
        return timed(pynetim.OPIMAlgorithm(graph, model, random_seed=(inputs.SEED + draw) % 2**31), sets)

    return {
        "pynetim degree discount": Tool(discount, [1], 1),
        "pynetim OPIM": Tool(opim, DOUBLING[6:], 64),
    }


def _pacim(program, diffusion, k, folder):
    path, n, arcs = Path(folder, "graph_sym.bin"), diffusion.node_count, len(diffusion.indices)
    head = np.array([n, arcs, (n + 1) * 8 + arcs * 4 + 24, *diffusion.indptr], np.uint64)
    path.write_bytes(head.tobytes() + diffusion.indices.tobytes())

    def attempt(count, allowed):
        options = "-k", k, "-R", count, "-UIC", diffusion.chance, "-t", 1
        done = _run(allowed, diffusion, program, path, *options)
        return done.seconds("average total time:"), _numbers(done.output and _after("seeds:", done.output))

    return attempt


def _pmc(program, diffusion, k, folder):
    path = Path(folder, "graph.tsv")
    _write(path, "", tail=diffusion.tails(), head=diffusion.indices, chance=diffusion.chances)
    # It has no clock of its own, so a run that only reads is taken off.
    reading = _run(60, diffusion, program, path, 0, 0).cpu_seconds

    def attempt(count, allowed):
        done = _run(allowed + reading, diffusion, program, path, k, count)
        seeds = _numbers(" ".join(re.findall(r"=\s(\d+)", done.output)))
        return max(done.cpu_seconds - reading, done.cpu_seconds / 100), seeds

    return attempt


def _subsim(program, diffusion, k, folder):
    common = program, "-gname=graph", f"-dir={folder}", f"-outpath={folder}/results", f"-seedsize={k}"
    sizes = f"{diffusion.node_count} {len(diffusion.indices)}\n"
    _write(Path(folder, "graph"), sizes, tail=diffusion.tails(), head=diffusion.indices)
    law = ("-pdist=uniform", f"-pedge={diffusion.chance}") if diffusion.symmetric else ("-pdist=wc",)
    _run(60, diffusion, *common, "-func=format", *law)
    return lambda allowed, *options: _run(allowed, diffusion, *common, *options)


def _subsim_attempts(program, diffusion, k, folder):
    run, results = _subsim(program, diffusion, k, folder), Path(folder, "results")

    def attempt(epsilon, allowed, hist):
        shutil.rmtree(results, ignore_errors=True)
        done = run(allowed, f"-eps={epsilon}", f"-hist={hist}")
        return done.seconds(SUBSIM_TIME), _numbers(done.output and next(results.glob("seed/*")).read_text())

    return attempt


class _Done(NamedTuple):
    output: str  # empty if it ran out of time or crashed, as HIST does where cascades are small
    cpu_seconds: float
    queued_seconds: float = 0

    def seconds(self, label):
        """The wall time that it reports, less the share in which it waited for a processor."""
        if not self.output:
            return self.cpu_seconds
        return float(_after(label, self.output)) * self.cpu_seconds / (self.cpu_seconds + self.queued_seconds)


def _run(allowed, diffusion, *argv):
    """A program is stopped once it has had the `allowed` CPU seconds, and time to read the graph."""
    reading = len(diffusion.indices) / 10**7
    limited = ["prlimit", f"--cpu={math.ceil(allowed + reading)}", "--core=0", *map(str, argv)]
    pipes, env = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}, {"PARLAY_NUM_THREADS": "1"}
    with subprocess.Popen(limited, **pipes, text=True, env=os.environ | env) as child:
        output = child.stdout.read()
        os.waitid(
            os.P_PID, child.pid, os.WEXITED | os.WNOWAIT
        )  # it has ended, but its clocks are still there
        cpu, queued, _ = (int(ns) / 10**9 for ns in Path(f"/proc/{child.pid}/schedstat").read_text().split())
    if child.returncode == -signal.SIGKILL:
        return _Done("", max(allowed, cpu - reading))
    return _Done("", max(0, cpu - reading)) if child.returncode else _Done(output, cpu, queued)


def _numbers(text):
    return [int(word) for word in text.split()]


def _write(path, first_line, **columns):
    with path.open("wb") as file:
        file.write(first_line.encode())
        table = pa.table({name: np.array(values) for name, values in columns.items()})
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, delimiter="\t"))


def _after(pattern, output):
    return re.findall(pattern + "(.*)", output)[-1]
