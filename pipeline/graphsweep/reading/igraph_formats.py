"""GML and Pajek, parsed by igraph."""

import html
import re
import tempfile
import warnings
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import ByteFlags, Floats
from graphsweep.compiled import kernel
from graphsweep.errors import InputError
from graphsweep.graphs.convert import edge_ends, from_igraph
from graphsweep.graphs.labels import LabelledEdges, numbered, objects, tells_apart
from graphsweep.reading.attributes import value_text
from graphsweep.reading.names import choose_weight
from graphsweep.reading.opening import MAX_NESTING, as_utf8, check_declared, text_blocks
from graphsweep.reading.options import GraphOptions

MAX_SECTIONS = 100
_NEWLINE, _BLANK, _QUOTE, _OPENING, _CLOSING, _G = b'\n "[]g'


def parse_gml(content: bytes, file: str, options: GraphOptions) -> LabelledEdges:
    content = as_utf8(map(_without_comments, text_blocks(content, file)), content)
    lines, deepest, outermost = _gml_outline(np.frombuffer(content, np.uint8))
    if deepest > MAX_NESTING:
        raise InputError(f"{file} is nested deeper than the limit of {MAX_NESTING}")
    if outermost > 1 and len(re.findall(rb"(?m)^graph\s*\[", content)) > 1:
        raise InputError(f"{file} holds a second graph: save one graph in each file")
    graph = _through_igraph("Read_GML", content, file)
    attributes = {name: _gml_texts(graph.vs[name]) for name in graph.vs.attributes()}
    for name in attributes:
        del graph.vs[name]
    keys = ("name", "label", "id") if content.startswith(b'Creator "igraph') else ("label", "id")
    key = next((name for name in keys if tells_apart(attributes.get(name))), None)
    labels = attributes.pop(key) if key else numbered(graph.vcount())
    weight = choose_weight(graph.es.attributes(), options.weight_column)
    notes = (f"labels from {key!r}", *([f"weights from {weight!r}"] if weight else []))
    edges = replace(from_igraph(graph, weight), labels=labels, attributes=attributes, notes=notes)
    return replace(edges, lines=lines) if len(lines) == graph.ecount() else edges


def _without_comments(lines: str) -> str:
    return re.sub(r"\n[ \t]*#.*", "\n", "\n" + lines)[1:] if "#" in lines else lines


@kernel
def _gml_outline(text: ByteFlags) -> tuple[NDArray[np.uint32], int, int]:
    """From the brackets: the line of each edge, the deepest nesting, and the number of outermost lists."""
    lines = np.empty(len(text), np.uint32)
    line, edges, depth, deepest, outermost, is_quoted = 1, 0, 0, 0, 0, False
    for at, byte in enumerate(text):
        line += byte == _NEWLINE
        is_quoted ^= byte == _QUOTE
        depth -= byte == _CLOSING and not is_quoted
        if byte == _OPENING and not is_quoted:
            depth += 1
            deepest, outermost = max(deepest, depth), outermost + (depth == 1)
            key_end, lines[edges] = at - 1, line
            while key_end > 0 and text[key_end] <= _BLANK:
                lines[edges] -= text[key_end] == _NEWLINE
                key_end -= 1
            edges += depth == 2 and text[key_end - 1] == _G  # edge, not node
    return lines[:edges].copy(), deepest, outermost


def _gml_texts(values: list[Any]) -> NDArray[Any]:
    """igraph gives every number as a float, and leaves numbered character references in strings."""
    if (kinds := set(map(type, values))) == {float} and all(map(float.is_integer, values)):
        return objects(list(map(repr, map(int, values))))
    texts = map(str.strip if kinds == {str} else value_text, values)
    return objects([(html.unescape(text) if "&#" in text else text) or None for text in texts])


def parse_pajek(content: bytes, file: str, options: GraphOptions) -> LabelledEdges:
    text = "\n" + "".join(text_blocks(content, file))
    for count in re.findall(r"\*(?i:vertices)[ \t]+(\d{1,99})", text):
        check_declared(int(count))
    # igraph keeps one direction for a whole file, so each section of links is read alone.
    stars = [found.start() for found in re.finditer(r"\*(?i:arcs|edges|matrix)", text)]
    cuts = [star for star in stars if text[max(0, star - 100) : star].rstrip(" \t").endswith("\n")]
    head, *sections = (text[start:end].rstrip() for start, end in pairwise([0, *cuts, len(text)]))
    filled = [section for section in sections if re.search(r"\n[ \t]*[^\s%]", section)] or [""]
    if len(filled) > MAX_SECTIONS:
        raise InputError(f"{file} has more than the limit of {MAX_SECTIONS} sections")
    graphs = [_through_igraph("Read_Pajek", f"{head[1:]}\n{section}\n".encode(), file) for section in filled]
    tails, heads = np.concatenate([edge_ends(graph) for graph in graphs]).T
    labels, attributes = _pajek_nodes(graphs[0].vs)
    edges = LabelledEdges(labels, tails, heads, None, _pajek_weights(graphs), None, attributes)
    return edges.with_arcs(np.concatenate([np.full(graph.ecount(), graph.is_directed()) for graph in graphs]))


def _pajek_nodes(vertices: Any) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    numbers = numbered(len(vertices))
    key = next((name for name in ("name", "id") if name in vertices.attributes()), None)
    if key is None:
        return numbers, {}
    given = vertices[key]
    names = objects(given if all(given) else [name or str(number) for number, name in enumerate(given, 1)])
    return (names, {"id": numbers}) if tells_apart(names) else (numbers, {"label": names})


def _pajek_weights(graphs: list[Any]) -> Floats | None:
    if not any("weight" in graph.es.attributes() for graph in graphs):
        return None
    given = [g.es["weight"] if "weight" in g.es.attributes() else np.ones(g.ecount()) for g in graphs]
    return np.nan_to_num(np.concatenate(given), nan=1)


def _through_igraph(reader: str, content: bytes, file: str) -> Any:
    import igraph

    # igraph reads only real files, and warns of drawing attributes that it passes over.
    with tempfile.TemporaryFile() as stream, warnings.catch_warnings(action="ignore"):
        stream.write(content)
        stream.seek(0)
        try:
            return getattr(igraph.Graph, reader)(stream)
        except (igraph.InternalError, ValueError) as error:
            reason = re.sub(r"^Error at .*?:\d+: | -- .*$", "", str(error))
            raise InputError(f"{file}: {reason}") from None
