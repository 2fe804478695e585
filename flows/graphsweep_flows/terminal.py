"""What a sweep shows on the terminal. Users' text is never taken as markup."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from graphsweep.reading.notes import counted
from graphsweep_tasks.outputs import CHECKS, ERRORS, SUMMARY, TRIALS, Sweep
from graphsweep_tasks.plan import Plan
from graphsweep_tasks.report.verdicts import TALLIED, tally
from graphsweep_tasks.run import OnProgress

LINE_SECONDS = 5  # between plain progress lines at first; they thin out in a long run
ROWS_SHOWN = 5


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str) -> None:
    console(stderr=True).print(text)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


@contextmanager
def progress(plan: Plan, shown: bool = True) -> Iterator[OnProgress]:
    """How the inputs were read; then a bar with the time left, or plain lines if there is no terminal."""
    if not shown:
        yield lambda done, wanted: None
        return
    for line in dict.fromkeys(each["reading"] for each in plan.readings.values() if each["reading"]):
        say(line)
    screen = console(stderr=True)
    if not screen.is_terminal:
        yield _plain_lines(plan.spec.name)
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(separator=" of "),
    )
    with Progress(
        *columns, "trials, time left", TimeRemainingColumn(), console=screen, transient=True
    ) as bar:
        task = bar.add_task(plan.spec.name, total=None)
        yield lambda done, wanted: bar.update(task, completed=done, total=wanted)


def show_result(result: Sweep) -> None:
    screen, manifest = console(), result.manifest
    screen.print(
        f"{manifest['name']}: {counted(manifest['points'], 'point')}; "
        f"{counted(manifest['trials_computed'], 'trial')} computed, {manifest['trials_reused']:,} reused"
    )
    if len(counts := tally(result.part(CHECKS, TALLIED))):
        screen.print(_verdict_table(counts), soft_wrap=False)
    axes = manifest["axes"]
    if counts["fail"].any():  # finding them reads the whole table again
        for row in result.failed_checks.head(ROWS_SHOWN).to_dict("records"):
            gap = f"{row['observed']:.6g} against {row['expected']:.6g}, tolerance {row['tolerance']:.3g}"
            screen.print(f"Failed {row['check']}{_at(row, axes)}: {gap}", style="red")
    reached = result.part(SUMMARY, ["point_id", "reached_mean"])
    if "reached_mean" in reached and (
        points := reached.loc[reached["reached_mean"] < 1, "point_id"].nunique()
    ):
        screen.print(
            f"Trials fell short of a target at {counted(points, 'point')}; figures use the measured values."
        )
    for line in [*manifest["notes"], *manifest.get("figure_errors", [])]:
        screen.print(line)
    if len(result.errors):
        say(f"{manifest['trials_failed']:,} trials failed; see {result.folder.url(ERRORS)}")
        for row in result.errors.head(ROWS_SHOWN).to_dict("records"):
            say(f"  replicate {row['replicate']}{_at(row, axes)}: {row['error']}")
    screen.print(f"Report: {result.report}\nTrials: {result.folder.url(TRIALS)}")


def _plain_lines(name: str) -> Callable[[int, int], None]:
    started = time.monotonic()
    first: tuple[float, int] | None = None  # the pace is taken from the first block on, after start-up
    due = 0.0

    def report(done: int, wanted: int) -> None:
        nonlocal first, due
        now = time.monotonic()
        first = first or ((now, done) if done else None)
        if wanted and (now >= due or done == wanted):
            due = now + max(LINE_SECONDS, (now - started) / 20)
            left = ""
            if first and first[1] < done < wanted:
                left = f", about {duration((now - first[0]) / (done - first[1]) * (wanted - done))} left"
            say(f"{name}: {done:,} of {wanted:,} trials{left}")

    return report


def _verdict_table(counts: pd.DataFrame) -> Table:
    table = Table(Column("check", overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    verdicts = ["pass", "fail", "inconclusive", "info"]
    for name in [*verdicts, "worst gap", "tolerance"]:
        table.add_column(name, justify="right")
    for row in counts.to_dict("records"):
        numbers = ["" if pd.isna(row[name]) else f"{row[name]:.3g}" for name in ("worst_gap", "tolerance")]
        cells = [f"{row[verdict]:,}" if row[verdict] else "·" for verdict in verdicts]
        table.add_row(row["check"], *cells, *numbers, style="red" if row["fail"] else None)
    return table


def _at(row: Mapping[Any, Any], axes: list[str]) -> str:
    values = [
        f"{axis} = {row[axis]}" for axis in axes if row.get(axis) is not None and str(row[axis]) != "nan"
    ]
    return f" at {', '.join(values)}" if values else ""
