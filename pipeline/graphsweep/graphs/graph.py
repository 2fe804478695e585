"""The one graph type."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphsweep.arrays import Counts, Floats
from graphsweep.errors import InputError, unknown_name
from graphsweep.graphs.csr import Nodes, simple_adjacency, transposed

MAX_ARCS = 2**31 - 3  # positions are 32-bit


@dataclass(frozen=True, eq=False)
class EdgeRows:
    """The edges as they were given, loops aside: with their repeats, weights and line numbers."""

    tails: Nodes
    heads: Nodes
    weights: Floats | None = None
    lines: NDArray[np.integer] | None = None

    def __post_init__(self) -> None:
        vars(self).update({name: _read_only(part) for name, part in vars(self).items()})

    def __reduce__(self) -> tuple[Any, ...]:
        return EdgeRows, (self.tails, self.heads, self.weights, self.lines)

    def order(self) -> NDArray[np.intp]:
        """By tail, head and weight."""
        pairs = self.tails.astype(np.int64) << 32 | self.heads
        order = np.argsort(pairs)
        if self.weights is not None:  # lexsort is slow, so it sees only the repeats
            pairs = pairs[order]
            same = np.concatenate([[False], pairs[1:] == pairs[:-1], [False]])
            tied = np.flatnonzero(same[1:] | same[:-1])
            order[tied] = order[tied][np.lexsort((order[tied], self.weights[order[tied]], pairs[tied]))]
        return order

    def take(self, chosen: NDArray[Any]) -> "EdgeRows":
        parts = (self.tails, self.heads, self.weights, self.lines)
        return EdgeRows(*(None if part is None else part[chosen] for part in parts))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Origin:
    """What happened to a graph on its way here."""

    loops_dropped: int = 0
    repeats_merged: int = 0
    reading: str = ""  # what the reader decided, in one line
    reached: bool = True  # whether rewiring got to its target


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple graph in compressed sparse rows, with labels and node attributes. Its arrays are read-only.

    The neighbours of node `v`, in rising order, are `indices[indptr[v]:indptr[v + 1]]`. An undirected
    edge is listed from both ends. Nodes are positions from 0; `labels` holds the user's names for them.

    >>> path = Graph.from_edges(3, [0, 1, 1], [1, 2, 0])
    >>> path, path.neighbors(1).tolist(), path.origin.repeats_merged
    (<undirected Graph: 3 nodes, 2 edges>, [0, 2], 1)
    """

    indptr: Nodes
    indices: Nodes
    directed: bool = False
    names: NDArray[Any] | None = None  # absent: nodes are called by their positions
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    rows: EdgeRows | None = None  # kept only when they say more than the lists: weights or repeats
    origin: Origin = Origin()

    def __post_init__(self) -> None:
        arrays = {name: _read_only(getattr(self, name)) for name in ("indptr", "indices", "names")}
        vars(self).update(arrays, attributes={name: _read_only(one) for name, one in self.attributes.items()})

    @classmethod
    def from_edges(
        cls,
        n: int,
        tails: ArrayLike,
        heads: ArrayLike,
        *,
        directed: bool = False,
        weights: ArrayLike | None = None,
        lines: ArrayLike | None = None,
        labels: NDArray[Any] | None = None,
        attributes: Mapping[str, NDArray[Any]] | None = None,
    ) -> "Graph":
        """Build from the positions of each edge's ends. Loops are dropped, repeats merged, both counted."""
        ends = _checked_ends(n, np.asarray(tails), np.asarray(heads))
        indptr, indices = simple_adjacency(n, *ends, directed)
        proper = ends[0] != ends[1]
        loops = len(proper) - int(np.count_nonzero(proper))
        repeats = len(proper) - loops - len(indices) // (1 if directed else 2)
        rows = None
        if repeats or weights is not None:
            rows = EdgeRows(
                *ends,
                None if weights is None else np.asarray(weights, np.float64),
                None if lines is None else np.asarray(lines),
            )
            rows = rows.take(proper) if loops else rows
        return cls(indptr, indices, directed, labels, attributes or {}, rows, Origin(loops, repeats))

    @property
    def node_count(self) -> int:
        return len(self.indptr) - 1

    @property
    def edge_count(self) -> int:
        return len(self.indices) // (1 if self.directed else 2)

    @property
    def labels(self) -> NDArray[Any]:
        return np.arange(self.node_count) if self.names is None else self.names

    @cached_property
    def degrees(self) -> Counts:
        """Out-degrees, if the graph is directed."""
        return _read_only(np.diff(self.indptr).astype(np.int64))

    @cached_property
    def in_degrees(self) -> Counts:
        return (
            _read_only(np.bincount(self.indices, minlength=self.node_count))
            if self.directed
            else self.degrees
        )

    def neighbors(self, node: int) -> Nodes:
        return self.indices[self.indptr[node] : self.indptr[node + 1]]

    def edges(self) -> tuple[Nodes, Nodes]:
        """Tails and heads in rising order; an undirected edge once, from its lower end."""
        tails = np.repeat(np.arange(self.node_count, dtype=np.int32), self.degrees)
        if self.directed:
            return tails, self.indices
        upward = np.flatnonzero(tails < self.indices)
        return tails[upward], self.indices[upward]

    def edge_rows(self) -> EdgeRows:
        """Every given row, sorted by tail, head and weight, so that the file's line order is forgotten."""
        if self.rows is None:
            return EdgeRows(*self.edges())
        rows = self.rows
        if not self.directed:
            ends = rows.tails, rows.heads
            rows = replace(rows, tails=np.minimum(*ends), heads=np.maximum(*ends))
        return rows.take(rows.order())

    def undirected(self) -> "Graph":
        """The same graph with direction ignored."""
        return self._undirected if self.directed else self

    def reversed(self) -> "Graph":
        """The same graph with every arc turned round."""
        return self._reversed if self.directed else self

    def positions(self, labels: Iterable[Any]) -> Nodes:
        """Where these labelled nodes are. The number 7 also finds the node labelled "7", and back."""
        found = []
        for label in labels:
            position = self._position(label)
            if position is None:
                raise InputError(f"the graph has no node labelled {str(label)!r}")
            found.append(position)
        return np.array(found, np.int32)

    def attribute(self, name: str) -> NDArray[Any]:
        """A node attribute by name, in any letter case."""
        matches = [known for known in self.attributes if known.casefold() == name.casefold()]
        if name not in self.attributes and len(matches) != 1:
            raise unknown_name("node attribute", name, self.attributes)
        return self.attributes[name if name in self.attributes else matches[0]]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content: the same for any path, line order, separator or compression."""
        parts = [np.array([self.directed]), self.indptr, self.indices, self.labels]
        if self.rows is not None:
            rows = self.edge_rows()
            parts += [rows.tails, rows.heads, np.empty(0) if rows.weights is None else rows.weights]
        for name in sorted(self.attributes):
            parts += [np.array([name]), self.attributes[name]]
        digest = hashlib.sha256()
        for part in parts:
            is_number = part.dtype.kind in "biuf"
            content = (
                np.ascontiguousarray(part).data if is_number else "\0".join(map(str, part.tolist())).encode()
            )
            digest.update(hashlib.sha256(content).digest())
        return digest.hexdigest()

    @cached_property
    def _undirected(self) -> "Graph":
        indptr, indices = simple_adjacency(self.node_count, *self.edges(), False)
        merged = self.origin.repeats_merged + self.edge_count - len(indices) // 2
        origin = replace(self.origin, repeats_merged=merged)
        return replace(self, indptr=indptr, indices=indices, directed=False, origin=origin)

    @cached_property
    def _reversed(self) -> "Graph":
        indptr, indices = transposed(self.indptr, self.indices)
        rows = self.rows and replace(self.rows, tails=self.rows.heads, heads=self.rows.tails)
        return replace(self, indptr=indptr, indices=indices, rows=rows)

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {label: position for position, label in enumerate(self.labels.tolist())}

    def _position(self, label: Any) -> int | None:
        text = str(label)
        number = int(text) if text.isdecimal() and str(int(text)) == text else None
        if self.names is None:
            return number if number is not None and number < self.node_count else None
        return next(
            (self._positions[form] for form in (label, text, number) if form in self._positions), None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the fields travel to a worker, not what was cached on the graph."""
        return Graph, tuple(getattr(self, part.name) for part in fields(self))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        sizes = (self.node_count, "node"), (self.edge_count, "edge")
        counts = ", ".join(f"{count:,} {name}{'s' * (count != 1)}" for count, name in sizes)
        return f"<{kind} Graph: {counts}{'' if self.origin.reached else ', target not reached'}>"


def _read_only(array: Any) -> Any:
    """Trials share their graph, so one that wrote into it would change those after it."""
    if not isinstance(array, np.ndarray) or not array.flags.writeable:
        return array
    view = array.view()
    view.flags.writeable = False
    return view


def check_size(nodes: int, edges: int) -> None:
    if max(nodes, 2 * edges) > MAX_ARCS:
        raise InputError(f"{nodes:,} nodes and {edges:,} edges pass the limit of {MAX_ARCS // 2:,} edges")


def _checked_ends(n: int, tails: NDArray[Any], heads: NDArray[Any]) -> tuple[Nodes, Nodes]:
    check_size(n, len(tails))
    if len(tails) != len(heads):
        raise InputError(f"{len(tails)} tails do not match {len(heads)} heads")
    if len(tails) and (min(tails.min(), heads.min()) < 0 or max(tails.max(), heads.max()) >= n):
        raise InputError(f"the ends of an edge must be positions from 0 to {n - 1}")
    return np.ascontiguousarray(tails, np.int32), np.ascontiguousarray(heads, np.int32)
