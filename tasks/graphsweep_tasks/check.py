"""Running a study's theory checks over a finished sweep."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from graphsweep.errors import unknown_name
from graphsweep.framework.catalog import explain
from graphsweep.framework.checks import EXCESS, Comparison, judge, tabulated
from graphsweep.framework.results import PointResult, Results
from graphsweep_tasks.plan import Plan
from graphsweep_tasks.schema import engine_fields, fields

ERRORS_KEPT = 5


def check(
    plan: Plan, results: Results[Any], points: Iterable[tuple[int, PointResult[Any]]]
) -> tuple[pa.Table, list[str]]:
    """A row per comparison, and what the study's checks raised: that costs only the checks still to come."""
    raised: Counter[str] = Counter()

    def stated(checks: Callable[[Any], Iterable[Comparison]], subject: Any) -> Iterator[Comparison]:
        try:
            for each in checks(subject) or ():
                if not isinstance(each, Comparison):
                    raise TypeError(f"checks must yield a Comparison, not {type(each).__name__}")
                if each.side not in EXCESS:
                    raise unknown_name("side", each.side, EXCESS)
                yield each
        except Exception as error:
            raised[explain(error)] += 1

    positions: list[int] = []

    def own() -> Iterator[Comparison]:
        for position, point in points:
            for each in stated(plan.study.checks, point):
                positions.append(position)
                yield each

    found = stated(plan.study.sweep_checks, results) if len(results.summary) else ()
    across = [replace(each, where=dict(each.where)) for each in found]
    verdicts = _verdicts(plan, itertools.chain(own(), across))
    errors = [
        f"Checks could not be made ({times:,}×): {why}" for why, times in raised.most_common(ERRORS_KEPT)
    ]
    return _table(plan, results, verdicts, positions, across), errors


def _table(
    plan: Plan, results: Results[Any], verdicts: pa.Table, positions: list[int], across: list[Comparison]
) -> pa.Table:
    """A comparison across points has only the keys that it names or that all points share."""
    table = plan.labelled(pa.array(positions, pa.int64()), verdicts.slice(0, len(positions)))
    shared = plan.keys.drop_columns(results.axes).slice(0, 1).to_pylist()
    rows = verdicts.slice(len(positions)).to_pylist()
    rows = [
        {**(shared[0] if shared else {}), **each.where, **row} for each, row in zip(across, rows, strict=True)
    ]
    return pa.concat_tables([table, pa.Table.from_pylist(rows, table.schema)])


def _verdicts(plan: Plan, comparisons: Iterable[Comparison]) -> pa.Table:
    places: dict[str, list[Any]] = {name: [] for name in plan.study.index}

    def placed(each: Comparison) -> Comparison:
        for name, values in places.items():  # at once, as a study may fill the same dict again
            values.append(each.where.get(name))
        return each

    found = tabulated(map(placed, comparisons))
    tolerances, verdicts = judge(found)
    own = {name: found[name] for name in ("check", "observed", "expected")}
    own |= {"tolerance": tolerances, "verdict": verdicts, "check_side": found["side"]}
    columns = own | places
    index = fields({name: plan.columns[name] for name in plan.study.index})
    schema = pa.schema([*index, *engine_fields(*own)])
    return pa.table(
        [pa.array(columns[field.name], from_pandas=True).cast(field.type) for field in schema], schema
    )
