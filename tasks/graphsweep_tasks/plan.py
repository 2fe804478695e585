"""From a spec to its points: everything that can be refused before any work starts."""

import gc
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import TypeAdapter

from graphsweep.errors import InputError, unknown_name
from graphsweep.framework.catalog import StudyCode, refusing_faulty_study
from graphsweep.framework.columns import Column
from graphsweep.framework.sources import GraphSource, Model, Source
from graphsweep.framework.study import Study
from graphsweep.parameters import Parameters
from graphsweep.reading.sources import FileSource
from graphsweep_tasks import inputs
from graphsweep_tasks.grid import combinations, require_few_points
from graphsweep_tasks.inputs import Input, as_json, text_digests
from graphsweep_tasks.schema import engine_fields, key_table, metrics, result_columns
from graphsweep_tasks.spec import Spec

# The least that holding a graph takes while it is built and measured, per node and per edge.
GRAPH_BYTES = 32
ALWAYS_FITS = 2**26  # less than a worker's libraries take


class Point(NamedTuple):
    """What a trial is, apart from how many of it to run."""

    id: int  # names its stored trials
    key: int  # seeds them
    input: Input
    params: Parameters


@dataclass(frozen=True)
class Plan:
    spec: Spec
    code: StudyCode
    points: Sequence[Point]
    keys: pa.Table  # the key columns, a row per point
    readings: Mapping[str, Mapping[str, Any]]  # what the manifest says of each file, by `reading_of`
    data: Mapping[str, Any] = field(repr=False)  # the graphs and tables that were read, by fingerprint

    @cached_property
    def study(self) -> Study[Any]:
        return self.code.load()

    @cached_property
    def ids(self) -> NDArray[np.uint64]:
        return np.array([point.id for point in self.points], np.uint64)

    @cached_property
    def id_texts(self) -> pa.Array:
        return pa.array([f"{point.id:016x}" for point in self.points])

    @cached_property
    def columns(self) -> dict[str, Column]:
        return result_columns(self.study, any(map(_has_target, self.sources)))

    @cached_property
    def sources(self) -> list[Source]:
        return list({id(point.input): point.input.source for point in self.points}.values())

    @property
    def replicates(self) -> int:
        return self.spec.settings.replicates or self.study.replicates

    @cached_property
    def is_random(self) -> NDArray[np.bool_]:
        return np.array([point.input.source.is_random for point in self.points])

    @cached_property
    def is_distinct(self) -> NDArray[np.bool_]:
        """False for a point whose trials are an earlier point's, as when two files have one content."""
        distinct = np.zeros(len(self.points), bool)
        distinct[np.unique(self.ids, return_index=True)[1]] = True
        return distinct

    def distinct_sum(self, counts: NDArray[np.int64]) -> int:
        return int(counts[self.is_distinct].sum())

    def labelled(self, positions: Any, table: pa.Table) -> pa.Table:
        """`table` between the key columns and the `point_id` of the points at these positions."""
        columns = [*self.keys.take(positions).columns, *table.columns, self.id_texts.take(positions)]
        return pa.table(columns, pa.schema([*self.keys.schema, *table.schema, *engine_fields("point_id")]))

    def require_memory(self, worker_bytes: Callable[[], float]) -> None:
        """Refuse a graph that cannot fit in one worker."""
        for given, points in itertools.groupby(self.points, attrgetter("input")):
            source, data = given.source, self.data.get(given.fingerprint)
            if isinstance(source, Model) and any(self.study.builds_graph(p.params, source) for p in points):
                nodes, edges = source.node_count, source.expected_edges
            elif isinstance(source, GraphSource) and data is not None:
                nodes, edges = data.node_count, data.edge_count
            else:
                continue
            if (need := GRAPH_BYTES * (nodes + edges)) > ALWAYS_FITS and need > worker_bytes():
                raise InputError(
                    f"graph {source.name} with {nodes:,} nodes and about {edges:,.0f} edges needs at least "
                    f"{need / 2**30:,.1f} GiB, and a worker has {worker_bytes() / 2**30:,.1f} GiB of memory: "
                    "use a smaller graph, or fewer or larger workers"
                )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """It would walk a large plan's objects again and again as they are made, for a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@refusing_faulty_study()
def make_plan(spec: Spec, readings: Mapping[str, Mapping[str, Any]] | None = None) -> Plan:
    """Validate the spec and read its files. Given an earlier plan's `readings`, no file is read."""
    code = StudyCode.find(spec.settings.study, spec.base)
    study = code.load()
    require_few_points(spec.settings, study.Params)
    sources = list({each.model_dump_json(): each for each in inputs.sources(spec, study)}.values())
    params = _distinct_params(spec, study.Params)
    keys = key_table(sources, list(params.values()), study)
    _require_metric(spec, study)

    data: dict[str, Any] = {}
    is_new = readings is None
    if readings is None:
        readings, data = _read_all(sources, spec, study)
    points = _points(sources, params, readings, spec.settings.seed, code.identity())
    if is_new:
        for given in (point.input for point in points[:: len(params)]):
            _validate(given.source, params.values(), data.get(given.fingerprint), study)
    return Plan(spec, code, points, keys, readings, data)


@_collector_paused()
def _distinct_params(spec: Spec, kind: type[Parameters]) -> dict[int, Parameters]:
    """The union of the grids of every `[params]`, by the `digest` of their values."""
    grid = [each for keys in spec.settings.params or [{}] for each in combinations(kind, keys, "params")]
    values = TypeAdapter(list[kind]).dump_python(grid, mode="json", exclude_none=True)  # type: ignore[valid-type]
    return dict(zip(text_digests(as_json([each]) for each in values), grid, strict=True))


def _read_all(sources: list[Source], spec: Spec, study: Study[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    files = {inputs.reading_of(source): source for source in sources if isinstance(source, FileSource)}
    read = {name: inputs.read(source, spec, study) for name, source in files.items()}
    return {name: facts for name, (_, facts) in read.items()}, {
        facts["fingerprint"]: data for data, facts in read.values()
    }


@_collector_paused()
def _points(
    sources: list[Source],
    params: Mapping[int, Parameters],
    readings: Mapping[str, Any],
    seed: int,
    study: str,
) -> list[Point]:
    points: list[Point] = []
    for source in sources:
        is_read = isinstance(source, FileSource)
        given = Input.of(source, readings[inputs.reading_of(source)]["fingerprint"] if is_read else "", seed)
        # These are `digest(recipe, values)` and `digest(key, fingerprint, study)`, in a third of the time.
        head, tail = f"[{given.recipe}, ", as_json([given.fingerprint, study])[1:]
        keys = text_digests(f"{head}{values}]" for values in params)
        ids = text_digests(f"[{key}, {tail}" for key in keys)
        points += map(Point._make, zip(ids, keys, itertools.repeat(given), params.values()))
    return points


def _validate(source: Source, params: Iterable[Parameters], data: Any, study: Study[Any]) -> None:
    if isinstance(source, GraphSource) and source.is_rewired and study.uses_direction:
        directed = source.is_directed and not source.mutual if isinstance(source, Model) else data.directed
        if directed:
            raise InputError(
                f"assortativity, mixing and randomized need an undirected graph, and {source.name} is "
                "directed: set mutual = true or, for a file, directed = false"
            )
    for each in params:
        study.validate(each, source, data)


def _require_metric(spec: Spec, study: Study[Any]) -> None:
    known = metrics(study.declared(), study.index)
    if spec.precision and spec.precision.metric not in known:
        raise unknown_name("precision.metric", spec.precision.metric, known)


def _has_target(source: Source) -> bool:
    return isinstance(source, GraphSource) and source.assortativity is not None
