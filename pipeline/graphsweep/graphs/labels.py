"""The one order of nodes, so that neither line order nor insertion order changes a result."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from operator import itemgetter
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Flags, Floats, Words
from graphsweep.graphs.graph import Graph

_WHOLE = re.compile(r"[+-]?[0-9]{1,100}")
_BATCH = 2**12


def objects(values: Sequence[Any]) -> NDArray[Any]:
    """A flat array of these very objects, even if they are tuples."""
    return np.fromiter(values, object, len(values))


def encode_texts(texts: list[str]) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct texts as they first appear, and the position of each text among them."""
    position = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    return list(position), look_up(position, texts, len(texts))


def look_up(position: Mapping[Any, int], labels: Iterable[Any], count: int) -> NDArray[np.int32]:
    """The positions of `count` labels. Gathered in batches, they wait for memory together, not in turn."""
    found, labels = np.empty(count, np.int32), iter(labels)
    for at in range(0, count, _BATCH):
        found[at : at + _BATCH] = itemgetter(*islice(labels, _BATCH))(position)
    return found


def words_of(chars: Any) -> Words:
    """The eight bytes from each byte of a copy of `chars`, and from its end, as little-endian numbers."""
    padded = np.concatenate([np.frombuffer(chars, np.uint8), np.zeros(8, np.uint8)])
    return np.ndarray(len(padded) - 7, "<u8", padded, strides=1)


def numbered(count: int) -> NDArray[Any]:
    """The labels of a format that numbers its nodes from 1."""
    return np.fromiter(map(repr, range(1, count + 1)), object, count)


def tells_apart(names: NDArray[Any] | None) -> bool:
    """Whether every node has a name, and one of its own."""
    return names is not None and len({None, *names.tolist()}) > len(names)


def canonical_order(labels: NDArray[Any]) -> NDArray[np.intp]:
    """The order of distinct labels: by value if all are whole numbers, or else by their text.

    >>> canonical_order(objects(["10", "9"])).tolist(), canonical_order(objects(["9a", "10"])).tolist()
    ([1, 0], [1, 0])
    """
    if labels.dtype.kind in "iu":
        return np.argsort(labels)
    texts = labels.tolist()
    are_texts = set(map(type, texts)) == {str}
    if not are_texts:  # a set prints in an order that changes from one process to the next
        texts = [str(sorted(map(str, one)) if type(one) is frozenset else one) for one in texts]
    order, is_exact = _rough_order(texts) if are_texts else (np.arange(len(texts)), False)
    if is_exact:
        return order
    keys: list[Any] = list(map(int, texts)) if all(map(_WHOLE.fullmatch, texts)) else texts
    if not (are_texts and keys is texts) and len(set(keys)) < len(keys):  # 7, "7" and "007"
        keys = list(zip(keys, texts, map(repr, labels.tolist()), strict=True))
    return np.fromiter(sorted(order.tolist(), key=keys.__getitem__), np.intp, len(keys))


def _rough_order(texts: list[str]) -> tuple[NDArray[np.intp], bool]:
    """An order that leaves `sorted` little to do, and whether it leaves nothing.

    It is by value for short numbers, or else by the eight bytes after a start that the first texts share.
    """
    chars = "\n".join(["", *texts, ""]).encode(errors="replace")
    cuts = np.flatnonzero(np.frombuffer(chars, np.uint8) == ord("\n"))
    sizes = np.diff(cuts) - 1
    if (
        len(sizes) == len(texts)
        and 0 < sizes.min() <= sizes.max() < 19
        and chars.replace(b"\n", b"0").isdigit()
    ):
        values = np.fromstring(chars, np.int64, len(texts), sep="\n")
        order = np.argsort(values)
        return order, bool(np.diff(values[order]).all())
    shared = len(commonprefix(texts[:100]))  # noqa: RUF071 (they are not paths)
    starts = np.minimum(cuts[: len(texts)] + 1 + shared, len(chars))
    return np.argsort(words_of(chars)[starts].byteswap()), False


@dataclass(frozen=True, eq=False)
class LabelledEdges:
    """A graph as a file or another library holds it: distinct labels, and rows of positions among them."""

    labels: NDArray[Any]
    tails: NDArray[Any]
    heads: NDArray[Any]
    directed: bool | None = None  # None: not stated
    weights: Floats | None = None
    lines: NDArray[Any] | None = None
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # what the reader decided
    in_order: int = 0  # how many of the first labels are known to be in canonical order

    def canonical(self) -> "LabelledEdges":
        if self.in_order == len(self.labels):
            return self
        order = canonical_order(self.labels)
        if np.array_equal(order, np.arange(len(order))):
            return self
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order), dtype=np.int32)
        attributes = {name: values[order] for name, values in self.attributes.items()}
        ends = {"tails": rank[self.tails], "heads": rank[self.heads]}
        return replace(self, labels=self.labels[order], attributes=attributes, **ends)

    def with_direction(self, directed: bool | None) -> "LabelledEdges":
        """As asked, or else as stated. An edge that was stated to be undirected becomes two arcs."""
        if directed and self.directed is False:
            return self.both_ways(np.ones(len(self.tails), bool))
        return self if directed is None else replace(self, directed=directed)

    def with_arcs(self, is_arc: Flags) -> "LabelledEdges":
        """From each row's own direction. Among arcs, an undirected edge is two of them."""
        return self.both_ways(~is_arc) if is_arc.any() else replace(self, directed=False)

    def both_ways(self, chosen: Flags) -> "LabelledEdges":
        """As arcs, with each chosen row also given in reverse."""
        chosen = chosen & (self.tails != self.heads)
        return replace(
            self,
            tails=np.concatenate([self.tails, self.heads[chosen]]),
            heads=np.concatenate([self.heads, self.tails[chosen]]),
            directed=True,
            weights=None if self.weights is None else np.concatenate([self.weights, self.weights[chosen]]),
            lines=None if self.lines is None else np.concatenate([self.lines, self.lines[chosen]]),
        )

    def graph(self) -> Graph:
        """The graph with its nodes in the present order."""
        n = len(self.labels)
        are_positions = self.labels.dtype.kind in "iu" and np.array_equal(self.labels, np.arange(n))
        return Graph.from_edges(
            n,
            self.tails,
            self.heads,
            directed=bool(self.directed),
            weights=self.weights,
            lines=self.lines,
            labels=None if are_positions else self.labels,
            attributes=self.attributes,
        )
