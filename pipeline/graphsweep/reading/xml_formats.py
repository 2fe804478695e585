"""GraphML and GEXF, parsed as a stream by expat. Namespaces are ignored, since programs misspell them."""

import itertools
import re
from collections import defaultdict, deque
from typing import Any
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Flags, Floats
from graphsweep.errors import InputError
from graphsweep.graphs.labels import LabelledEdges, objects, tells_apart
from graphsweep.reading.names import choose_weight
from graphsweep.reading.opening import MAX_NESTING
from graphsweep.reading.options import GraphOptions

Values = dict[str, str]
Columns = defaultdict[str, dict[int, str]]  # name → node or edge → value


class _Document:
    """Collects nodes and edges as the parser meets them; the two formats differ only in their tags."""

    def __init__(self, file: str) -> None:
        self.file, self.parser = file, expat.ParserCreate(intern=None)  # interning costs more than it saves
        self.directed: bool | None = None
        self.nodes: defaultdict[str, int] = defaultdict(itertools.count().__next__)  # id → position
        self.declared: set[str] = set()
        self.ends: list[int] = []  # two for each edge
        self.lines: list[int] = []
        self.stated: dict[int, str] = {}  # the edges that give their own direction
        self.inline: dict[int, str] = {}  # and their own weight
        self.values: dict[str, Columns] = {"node": defaultdict(dict), "edge": defaultdict(dict)}
        self.defaults: dict[str, Values] = {"node": {}, "edge": {}}
        self.titles: dict[tuple[str, str], str] = {}  # (node or edge, id) → name
        self.kinds: tuple[str, ...] = ()  # what the latest declaration is for
        self.title = ""  # and its name
        self.open: deque[str] = deque()  # innermost first, so that `remove` closes one without a Python call
        self.owners = [0] * (MAX_NESTING + 1)  # the latest node or edge at each depth
        self.key = ""  # of the open <data>
        self.text: list[str] = []
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.open.remove
        self.parser.EntityDeclHandler = self.refuse_entity

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.file}, line {self.parser.CurrentLineNumber}: {problem}")

    def refuse_entity(self, *_: object) -> None:
        raise self.error("entity declarations are not read")

    def start(self, tag: str, given: Values) -> None:
        depth = len(self.open)
        if depth == MAX_NESTING:
            raise self.error(f"nested deeper than the limit of {MAX_NESTING}")
        self.open.appendleft(tag)
        if tag != "edge" and ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "edge":
            source, target = given.get("source"), given.get("target")
            if not (source and target):
                raise self.error(f"an edge has no {'target' if source else 'source'}")
            self.owners[depth] = edge = len(self.lines)
            self.ends.append(self.nodes[source])
            self.ends.append(self.nodes[target])
            self.lines.append(self.parser.CurrentLineNumber)
            if len(given) > 2:
                self._note_edge(edge, given)
        elif tag in ("data", "default"):
            self.key, self.text = given.get("key", ""), []
            self.parser.CharacterDataHandler, self.parser.EndElementHandler = self.text.append, self._end_text
        elif tag == "attvalue":
            self._store(given.get("for") or given["id"], given["value"], 2)
        elif tag == "node":
            self._add_node(given, depth)
        else:
            self._declare(tag, given)

    def _note_edge(self, edge: int, given: Values) -> None:
        if "weight" in given:
            self.inline[edge] = given["weight"]
        if word := given.get("directed") or given.get("type"):
            self.stated[edge] = word

    def _add_node(self, given: Values, depth: int) -> None:
        if given["id"] in self.declared:
            raise self.error(f"the node {given['id']!r} is declared twice")
        self.declared.add(given["id"])
        self.owners[depth] = node = self.nodes[given["id"]]
        if "label" in given:
            self.values["node"]["label"][node] = given["label"]

    def _end_text(self, _: str) -> None:
        tag = self.open.popleft().rpartition(":")[2]
        if tag not in ("data", "default"):
            return
        self.parser.CharacterDataHandler, self.parser.EndElementHandler = None, self.open.remove
        text = "".join(self.text).strip()
        if tag == "default":
            for kind in self.kinds:
                self.defaults[kind][self.title] = text
        elif text:
            self._store(self.key, text, 0)

    def _store(self, key: str, value: str, levels_up: int) -> None:
        kind = self.open[levels_up].rpartition(":")[2]
        if kind in self.values:
            owner = self.owners[len(self.open) - 1 - levels_up]
            self.values[kind][self.titles.get((kind, key), key)][owner] = value

    def _declare(self, tag: str, given: Values) -> None:
        if tag == "graph" and len(self.open) == 2:
            if self.directed is not None:
                raise self.error("a second graph: save one graph in each file")
            self.directed = (given.get("edgedefault") or given.get("defaultedgetype")) == "directed"
        elif tag == "hyperedge":
            raise self.error("hyperedges are not read")
        elif tag in ("key", "attributes"):
            scope = given.get("for") or given.get("class") or "all"
            self.kinds = tuple(kind for kind in ("node", "edge") if scope in (kind, "all"))
        if tag in ("key", "attribute"):
            self.title = given.get("attr.name") or given.get("title") or given["id"]
            self.titles |= {(kind, given["id"]): self.title for kind in self.kinds}


def parse_xml(content: bytes, file: str, options: GraphOptions) -> LabelledEdges:
    document = _parsed(content, file)
    lines, ends = np.fromiter(document.lines, np.uint32), np.fromiter(document.ends, np.int32)
    labels, attributes = _nodes(document)
    weights, notes = _weights(document, options.weight_column, lines)
    edges = LabelledEdges(labels, ends[::2], ends[1::2], document.directed, weights, lines, attributes, notes)
    return edges.with_arcs(_arcs(document)) if len(lines) else edges


def _parsed(content: bytes, file: str) -> _Document:
    document = _Document(file)
    try:
        document.parser.Parse(content.lstrip(), True)
    except KeyError as missing:
        raise document.error(f"an element lacks its {missing}") from None
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{file} is not well-formed XML: {error}") from None
    del document.parser  # whose handlers would keep the document alive
    return document


def _nodes(document: _Document) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    ids, values, defaults = objects(list(document.nodes)), document.values["node"], document.defaults["node"]
    attributes = {
        name: objects(_column(values[name], len(ids), defaults.get(name))) for name in defaults | values
    }
    # igraph numbers its nodes n0, n1… and keeps their labels in `name`.
    if tells_apart(attributes.get("name")) and all(map(re.compile(r"n\d+").fullmatch, ids)):
        return attributes.pop("name"), {"id": ids, **attributes}
    return ids, attributes


def _weights(
    document: _Document, chosen: str | None, lines: NDArray[Any]
) -> tuple[Floats | None, tuple[str, ...]]:
    values, defaults = document.values["edge"], document.defaults["edge"]
    if document.inline:
        values["weight"] = document.inline
    name = choose_weight(sorted(defaults | values), chosen)
    if name is None:
        return None, ()
    from graphsweep.reading.columns import column_of

    cells = _column(values[name], len(lines), defaults.get(name, "1" if name.casefold() == "weight" else ""))
    return column_of(name, cells, lines, f"{document.file}, line").numbers(), (f"weights from {name!r}",)


def _column(values: dict[int, str], count: int, default: str | None) -> list[Any]:
    return list(map(values.get, range(count), itertools.repeat(default)))


def _arcs(document: _Document) -> Flags:
    is_arc = np.full(len(document.lines), bool(document.directed))
    is_arc[list(document.stated)] = [word in ("true", "1", "directed") for word in document.stated.values()]
    return is_arc
