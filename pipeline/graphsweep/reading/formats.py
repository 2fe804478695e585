"""Which format a file is in, and the formats that need no module of their own."""

import io
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from graphsweep.errors import InputError
from graphsweep.graphs.convert import from_matrix
from graphsweep.graphs.labels import LabelledEdges, numbered
from graphsweep.reading.opening import as_utf8, check_declared, read_bytes, text_blocks, text_start
from graphsweep.reading.options import GraphOptions

_SIGNATURES = {
    "graphml": r"\A\s*(?=<)(?s:.*?)<(?:\w+:)?graphml\b",
    "gexf": r"\A\s*(?=<)(?s:.*?)<(?:\w+:)?gexf\b",
    "mtx": r"(?i)\A\s*%%?MatrixMarket",
    "pajek": r"(?im)^[ \t]*\*vertices[ \t]+\d",
    "gml": r'(?m)(?:^[ \t]*|" )graph\s*\[',
    "elections": r"(?m)^E\t-?\d\n+T\t",
    # Other XML, HTML, JSON, DOT, DL and GDF
    "other": r'(?i)\A\s*(?:<[?!]|<html|[\[{]\s*[\[{"]|(?:strict )?(?:di)?graph .*\{|dl\s+n\s*=|nodedef>)',
}
_SYMMETRIC = re.compile(r"(?i)\A(.*[ \t]coordinate[ \t]+\w+[ \t]+)symmetric")
_TITLES = {
    "edges": "edge list",
    "graphml": "GraphML",
    "gexf": "GEXF",
    "mtx": "Matrix Market",
    "pajek": "Pajek",
    "gml": "GML",
}
# By name, so that a file waits only for the libraries that read it.
_PARSERS = {
    "graphml": "xml_formats:parse_xml",
    "gexf": "xml_formats:parse_xml",
    "mtx": "formats:parse_matrix_market",
    "pajek": "igraph_formats:parse_pajek",
    "gml": "igraph_formats:parse_gml",
}


def detect_format(content: bytes) -> str:
    """The format that a file's start shows; "edges" for any table."""
    start = text_start(content)
    found = (name for name, signature in _SIGNATURES.items() if re.search(signature, start, re.ASCII))
    return "edges" if start.startswith("PAR1") else next(found, "edges")


def parse_graph(path: Path, options: GraphOptions) -> LabelledEdges:
    """The nodes and edges of a file in any format, as it gives them."""
    content = read_bytes(path)
    kind = options.format or detect_format(content)
    if kind == "other":
        raise InputError(
            f"{path.name} is in none of the formats that are read: {', '.join(_TITLES.values())}"
        )
    if kind == "elections":
        return _parse_elections(path)
    if kind == "edges":
        import pyarrow as pa

        from graphsweep.reading.edge_lists import edges_of_table, parse_edge_table

        table = parse_edge_table(content, path.name, options)
        del content  # or a large file's bytes would add a third to the peak
        edges = edges_of_table(table, options)
        del table
        pa.default_memory_pool().release_unused()  # Arrow would keep what the table took
    else:
        edges = resolve_name(f"{__package__}.{_PARSERS[kind]}")(content, path.name, options)
    if options.weight_column == "none":
        edges = replace(edges, weights=None)
    return replace(edges, notes=(_TITLES[kind], *edges.notes))


def parse_matrix_market(content: bytes, file: str, options: GraphOptions) -> LabelledEdges:
    blocks = text_blocks(content, file)
    # A symmetric file has each edge once, as we want it. scipy would add the reverses.
    top, is_halved = _SYMMETRIC.subn(r"\1general", "%%" + next(blocks, "").lstrip().lstrip("%"), 1)
    trimmed = (text.rstrip() + "\n" if text[-2:].isspace() else text for text in chain([top], blocks))
    content = as_utf8(trimmed, content)
    try:
        matrix = _entries(content)
        if is_halved:
            matrix.coords = np.minimum(*matrix.coords), np.maximum(*matrix.coords)
        edges = from_matrix(matrix)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{file}: {error}") from None
    n = len(edges.labels)
    return replace(edges, labels=numbered(n), in_order=n, directed=edges.directed and not is_halved)


def _entries(content: bytes) -> Any:
    import scipy.io
    import scipy.sparse

    rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(content))
    check_declared(max(rows, columns))
    if entries > len(content):
        raise ValueError(f"it declares {entries:,} entries, and is too short for them")
    return scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(content), spmatrix=False))


def _parse_elections(path: Path) -> LabelledEdges:
    from graphsweep.evaluations.wikipedia import read_wikipedia_votes

    votes = read_wikipedia_votes(path)
    users = np.concatenate([votes["voter"].to_numpy(), votes["candidate"].to_numpy()]).astype(str)
    labels, ends = np.unique(users, return_inverse=True)
    notes = ("Wikipedia election records", "an arc from voter to candidate, signed by the vote")
    signs = votes["vote"].to_numpy(np.float64)
    voters, candidates = np.split(ends, 2)
    return LabelledEdges(labels.astype(object), voters, candidates, True, signs, notes=notes)
