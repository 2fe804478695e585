"""A point's input: which source it is, reading it once on the driver, and building it for a replicate."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import graphsweep
from graphsweep.errors import InputError, nearest, unknown_name
from graphsweep.framework.catalog import find_model
from graphsweep.framework.sources import GraphSource, Model, Source
from graphsweep.framework.study import Study
from graphsweep.graphs.components import largest_component, mutual_graph
from graphsweep.graphs.graph import Graph
from graphsweep.graphs.labels import objects, tells_apart
from graphsweep.graphs.rewiring import randomize, rewire
from graphsweep.randomness import Key, subkey
from graphsweep.reading.sources import FileSource, GraphFile
from graphsweep_tasks.grid import axis, combinations
from graphsweep_tasks.spec import IN_MEMORY, Spec

REWIRING_KEYS = {"randomized", "assortativity", "mixing"}
RANDOMIZING, REWIRING = 2**62, 2**62 + 1  # streams of a graph's key, far from any that a model uses


as_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def digest(*parts: Any) -> int:
    """A 64-bit hash that is the same in every process."""
    return text_digests([as_json(parts)])[0]


def text_digests(texts: Iterable[str]) -> list[int]:
    """The first eight bytes of the SHA-256 of each."""
    hashes = b"".join([hashlib.sha256(text.encode()).digest() for text in texts])
    return list(np.frombuffer(hashes, ">u8")[::4].tolist())


@dataclass(frozen=True, slots=True)
class Input:
    source: Source
    fingerprint: str  # of what was read; empty for a model
    key: int  # leaves out the rewiring keys, so that every target is reached from the same fresh graph
    recipe: int  # everything but the fingerprint that decides the input

    @classmethod
    def of(cls, source: Source, fingerprint: str, seed: int) -> "Input":
        # A file's name and reading options count only through the content that they give.
        values = source.model_dump(exclude_none=True)
        rewiring = {key: values.pop(key) for key in REWIRING_KEYS & values.keys()}
        key = digest(seed, source.version, values) if isinstance(source, Model) else digest(seed)
        return cls(source, fingerprint, key, digest(key, rewiring))

    @property
    def id(self) -> tuple[int, str]:
        return self.recipe, self.fingerprint

    def graph_key(self, replicate: int) -> Key:
        return subkey(np.uint64(self.key), replicate)


def sources(spec: Spec, study: Study[Any]) -> list[Source]:
    """The union of the grids of every `[graph]` and `[table]`."""
    given = {"graph": spec.settings.graph, "table": spec.settings.table}
    wanted = " or ".join(f"[{table}]" for table in study.takes)
    for table, tables in given.items():
        if tables and table not in study.takes:
            raise InputError(f"study {spec.settings.study!r} takes {wanted or 'no input'}, not [{table}]")
    found = [each for table in study.takes for keys in given[table] for each in _grid(study, table, keys)]
    if study.takes and not found:
        raise InputError(f"study {spec.settings.study!r} needs a {wanted}")
    return found or [Source()]


def _grid(study: Study[Any], table: str, keys: Mapping[str, Any]) -> Iterator[Source]:
    origins = ("model", "file", "dataset") if table == "graph" else ("file", "dataset")
    named = [origin for origin in origins if keys.get(origin) is not None]
    if len(named) != 1:
        for key in () if named else keys:
            if nearest(key, origins):
                raise unknown_name(f"[{table}] key", key, origins)
        given = " and ".join(named) or "none"
        raise InputError(f"[{table}] needs exactly one of {', '.join(origins)}; it has {given}")
    if named != ["model"]:
        yield from combinations(GraphFile if table == "graph" else study.Table, keys, table)
        return
    models = {str(name): find_model(str(name)) for name in axis(keys["model"], "graph.model")}
    known = {key for model in models.values() for key in model.model_fields}
    for name, model in models.items():
        # When `model` is an axis, each model takes the keys that are its own.
        own = {key: value for key, value in keys.items() if key in model.model_fields or key not in known}
        yield from combinations(model, {**own, "model": name}, table)


def reading_of(source: Source) -> str:
    """Sources that differ only in their rewiring are read once, under this name."""
    return source.model_dump_json(exclude=REWIRING_KEYS, exclude_defaults=True)


def read(source: FileSource, spec: Spec, study: Study[Any]) -> tuple[Any, dict[str, Any]]:
    """The graph or table, and what the manifest says of it."""
    if spec.graph is not None and source.file == IN_MEMORY:
        data = _from_memory(spec.graph, source)
    else:
        data = source.load(spec.base)  # type: ignore[attr-defined]
    facts: dict[str, Any] = {"name": source.name}
    if source.dataset:
        from graphsweep_data.datasets import DATASETS

        facts["citation"] = DATASETS[source.dataset].citation
    if not isinstance(source, GraphSource):
        return data, facts | _table_facts(data)
    ignored = data.directed and not (study.uses_direction or source.mutual)
    graph = _trimmed(data, source, study)
    facts |= {"fingerprint": graph.fingerprint, "nodes": graph.node_count, "edges": graph.edge_count}
    facts |= {"directed": graph.directed, "direction_ignored": ignored, **asdict(graph.origin)}
    del facts["reached"]
    return graph, facts


def build(given: Input, data: Any, replicate: int, study: Study[Any]) -> Any:
    """The input of one replicate. `data` is what was read, if anything was."""
    source = given.source
    if not (isinstance(source, GraphSource) and source.is_random):
        return data
    key = given.graph_key(replicate)
    graph = _trimmed(source.generate(key), source, study) if isinstance(source, Model) else data
    if source.randomized:
        graph = randomize(graph, rng=subkey(key, RANDOMIZING))
    if source.assortativity is not None or source.mixing:
        swaps = subkey(key, REWIRING)
        graph = rewire(graph, assortativity=source.assortativity, mixing=source.mixing, rng=swaps)
    return graph


def _trimmed(graph: Graph, source: GraphSource, study: Study[Any]) -> Graph:
    if source.mutual:
        graph = mutual_graph(graph)
    if not study.uses_direction:
        graph = graph.undirected()
    return largest_component(graph) if source.component else graph


def _from_memory(given: Any, source: FileSource) -> Graph:
    unusable = source.model_fields_set - GraphSource.model_fields.keys() - {"file"}
    if unusable:
        raise InputError(f"graph.{min(unusable)} is for reading a file; this graph is already in memory")
    graph = graphsweep.as_graph(given)
    if graph.names is None or graph.names.dtype != object:
        return graph
    # A spec and the results name nodes by text, and a label's own class may not exist on a worker.
    names = objects(list(map(str, graph.names)))
    if not tells_apart(names):
        raise InputError("two nodes of this graph have labels that read the same as text: relabel them")
    return replace(graph, names=names)


def _table_facts(table: pd.DataFrame) -> dict[str, Any]:
    content = hashlib.sha256(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
    content.update(json.dumps(list(table.columns)).encode())
    return {"fingerprint": content.hexdigest(), "rows": len(table), "reading": table.attrs.get("reading", "")}
