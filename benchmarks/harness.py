"""How every benchmark measures: what a job costs as a function, as a program and in a sweep."""

import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

QUICK_SECONDS = 0.3
AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}  # pip compiles the peers' modules, and would compile ours

# glibc moves these limits by what a process has freed, so a job's page faults would depend on the jobs
# before it. Fixed at their ceilings, they are the same for every row and peer.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**26)
ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**25)


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float | None = None

    def per(self, count):
        """The cost of one of `count` things that were done together."""
        return replace(self, seconds=self.seconds / count)


def call(job, repeats=3):
    """The least CPU time of `job()`, and the most memory that its last call added.

    With two repeats or more, compilation is left out of both. The last call starts with cold memory,
    which would be most of a quick job's time, so a quick job is called again.
    """
    best = float("inf")
    for _ in range(repeats - 1):
        best = min(best, _cpu_seconds(job))
    ctypes.CDLL(None).malloc_trim(0)  # or the job would reuse freed memory unseen
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
    before = _peak_mib()
    best = min(best, _cpu_seconds(job))
    mib = _peak_mib() - before
    for _ in range(min(3, int(QUICK_SECONDS / best)) if repeats > 1 else 0):
        best = min(best, _cpu_seconds(job))
    return Cost(best, mib)


def in_turn(*jobs, rounds=3):
    """The least `call` of each job. They take turns, so that a slow spell of the machine hits all alike."""
    costs = zip(*([call(job) for job in jobs] for _ in range(rounds)), strict=True)
    return [min(each, key=lambda cost: cost.seconds) for each in costs]


def _cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def _peak_mib():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def program(*argv, env=None, repeats=1):
    """The least wall time of a program, start-up and all, and the peak memory of its largest process."""
    return min((_run_once(argv, env or {}) for _ in range(repeats)), key=lambda cost: cost.seconds)


def _run_once(argv, env):
    # A child's peak memory starts at its parent's, so a small go-between starts the program.
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "cost.json")
        command = [sys.executable, "-S", "-c", _GO_BETWEEN, figures, *map(str, argv)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | AS_INSTALLED | env)
        if done.returncode:
            raise RuntimeError(f"{argv} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return Cost(*json.loads(figures.read_text()))


_GO_BETWEEN = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
json.dump([time.perf_counter() - start, mib], open(sys.argv[1], "w"))
sys.exit(status)
"""


def script(code, *arguments, **options):
    """Python code as a program: what a user would write in place of one of our commands."""
    return program(sys.executable, "-c", code, *arguments, **options)


def command(*arguments, **options):
    """`graphsweep ARGUMENTS`, as a user would run it."""
    return program(sys.executable, "-m", "graphsweep_flows", *arguments, **options)


def sweep(spec):
    """The time per trial of a TOML spec through `graphsweep run` on one worker, and the run's peak memory.

    It is the simulate stage's wall time, from the first finished block to the last, so the engine's own
    costs are in it and start-up is not. Give it enough replicates for a second or two of work.
    """
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "spec.toml"), Path(folder, "out")
        path.write_text(spec)
        whole = command("run", path, "--out", out, "--workers", 1, "--no-tracking")
        return Cost(json.loads((out / "manifest.json").read_text())["pace"]["seconds_per_trial"], whole.mib)
