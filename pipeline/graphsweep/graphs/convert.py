"""Graphs of other libraries, in and out. A library is never imported just to recognise its graphs."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Flags, Floats
from graphsweep.errors import InputError
from graphsweep.graphs.csr import arc_tails, is_symmetric
from graphsweep.graphs.graph import Graph, check_size
from graphsweep.graphs.labels import LabelledEdges, look_up, objects, tells_apart
from graphsweep.reading.ends import SAMPLE_ROWS, Candidates
from graphsweep.reading.names import choose_weight, find_name, states_direction
from graphsweep.reading.numbers import SIGNS

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas as pd
    import scipy.sparse

GraphLike: TypeAlias = "Graph | igraph.Graph | networkx.Graph | scipy.sparse.sparray | pd.DataFrame"


def as_graph(
    graph: GraphLike,
    *,
    directed: bool | None = None,
    weight_column: str | None = None,
    node_table: "pd.DataFrame | None" = None,
) -> Graph:
    """A `Graph` from an igraph or networkx graph, a scipy.sparse matrix or a pandas table of edges.

    Labels and node attributes are kept, and nodes are put in the order of their labels. Unless `directed`
    says otherwise, a table is undirected, and so is a symmetric matrix. The weights are the edge attribute
    or column `weight_column` ("none" drops them), or else the first called probability, sign, weight,
    rating or value. `node_table`, indexed by label, adds its columns as node attributes.

    >>> import pandas as pd
    >>> graph = as_graph(pd.DataFrame({"source": ["b", "b"], "target": ["c", "a"]}))
    >>> graph, graph.labels.tolist()
    (<undirected Graph: 3 nodes, 2 edges>, ['a', 'b', 'c'])
    """
    if (
        isinstance(graph, Graph)
        and not weight_column
        and node_table is None
        and not (directed and not graph.directed)
    ):
        return graph.undirected() if directed is False else graph
    edges = _edges_of(graph, weight_column)
    if weight_column == "none":
        edges = replace(edges, weights=None)
    if node_table is not None:
        edges = _with_node_table(edges, node_table)
    edges = edges.with_direction(directed)
    return (edges if isinstance(graph, Graph) and node_table is None else edges.canonical()).graph()


def edge_table(graph: GraphLike) -> "pd.DataFrame":
    """The edges as `source`, `target` and any `weight`, by label: to save, or for another library.

    A repeated edge has a row each time. A node without edges has none.

    >>> edge_table(Graph.from_edges(3, [2, 0], [1, 1])).to_numpy().tolist()
    [[0, 1], [1, 2]]
    """
    import pandas as pd

    graph = as_graph(graph)
    rows = graph.edge_rows()
    ends = {"source": graph.labels[rows.tails], "target": graph.labels[rows.heads]}
    return pd.DataFrame(ends if rows.weights is None else {**ends, "weight": rows.weights})


def to_igraph(graph: Graph) -> "igraph.Graph":
    """The bare structure as an igraph: vertex i is node i, and edges are in the order of `edges()`."""
    import igraph

    converted = igraph.Graph(graph.node_count, directed=graph.directed)
    tails, heads = graph.edges()
    converted.add_edges(zip(tails.tolist(), heads.tolist(), strict=True))
    return converted


def _edges_of(graph: Any, weight: str | None) -> LabelledEdges:
    if isinstance(graph, Graph):
        rows = graph.edge_rows()
        return LabelledEdges(
            graph.labels, rows.tails, rows.heads, graph.directed, rows.weights, rows.lines, graph.attributes
        )
    convert: Any
    for library, kinds, convert in [
        ("igraph", ["Graph"], lambda: from_igraph(graph, choose_weight(graph.es.attributes(), weight))),
        ("networkx", ["Graph"], lambda: _from_networkx(graph, weight)),
        ("scipy.sparse", ["sparray", "spmatrix"], lambda: from_matrix(graph)),
        ("pandas", ["DataFrame"], lambda: _from_frame(graph, weight)),
    ]:
        module = sys.modules.get(library)
        if module and isinstance(graph, tuple(getattr(module, kind) for kind in kinds)):
            return convert()
    raise InputError(
        "a graph must be a graphsweep, igraph or networkx graph, a scipy.sparse matrix or a pandas table "
        f"of edges; got {type(graph).__name__}. To read a file, use graphsweep.read_graph"
    )


def from_igraph(graph: "igraph.Graph", weight: str | None) -> LabelledEdges:
    """Labelled by the vertex attribute `name`, or else by position."""
    attributes = {name: _array(graph.vs[name]) for name in graph.vs.attributes()}
    labels = attributes.pop("name", np.arange(graph.vcount()))
    if not tells_apart(labels):
        raise InputError("every vertex of the igraph needs a name of its own, or else none may have one")
    ends = edge_ends(graph)
    weights = None if weight is None else _weights(weight, graph.es[weight])
    return LabelledEdges(labels, ends[:, 0], ends[:, 1], graph.is_directed(), weights, None, attributes)


def edge_ends(graph: "igraph.Graph") -> NDArray[np.int32]:
    return np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32, 2 * graph.ecount()).reshape(-1, 2)


def _from_networkx(graph: "networkx.Graph", chosen: str | None) -> LabelledEdges:
    lists = dict(graph.adjacency())  # several times faster than `edges`
    position = {label: index for index, label in enumerate(lists)}
    tails = np.repeat(np.arange(len(lists), dtype=np.int32), list(map(len, lists.values())))
    heads = look_up(position, chain.from_iterable(lists.values()), len(tails))
    if graph.is_multigraph():
        copies = list(map(len, _values(lists.values())))
        tails, heads = tails.repeat(copies), heads.repeat(copies)
    kept = (tails <= heads) | graph.is_directed()
    weights = _networkx_weights(graph, lists.values(), kept, chosen)
    nodes = list(map(dict(graph.nodes(data=True)).__getitem__, lists))
    attributes = {str(name): _array([node.get(name) for node in nodes]) for name in set().union(*nodes)}
    return LabelledEdges(
        _array(list(lists)), tails[kept], heads[kept], graph.is_directed(), weights, None, attributes
    )


def _networkx_weights(
    graph: "networkx.Graph", lists: Iterable[Any], kept: Flags, chosen: str | None
) -> Floats | None:
    def data() -> Iterator[dict[Any, Any]]:
        return compress(_values(_values(lists) if graph.is_multigraph() else lists), kept.tobytes())

    filled = list(filter(None, data()))
    weight = choose_weight(sorted(set().union(*filled), key=str), chosen)
    if weight is None:
        return None
    return _weights(weight, [one.get(weight) for one in (filled if len(filled) == kept.sum() else data())])


def _values(mappings: Iterable[Any]) -> Iterator[Any]:
    return chain.from_iterable(map(methodcaller("values"), mappings))


def from_matrix(matrix: Any) -> LabelledEdges:
    """Entry (i, j) is an arc from i to j; its value is the weight, unless all are 1."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square; got the shape {matrix.shape}")
    if matrix.dtype.kind == "c":
        raise InputError("an adjacency matrix must be real, not complex")
    check_size(matrix.shape[0], matrix.nnz // 2)
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    indptr, heads = rows.indptr.astype(np.int32, copy=False), rows.indices.astype(np.int32, copy=False)
    tails = arc_tails(indptr)
    values = None if np.all(rows.data == 1) else rows.data.astype(np.float64, copy=False)
    directed = not is_symmetric(indptr, tails, heads, values)
    kept = slice(None) if directed else np.flatnonzero(tails <= heads)
    weights = None if values is None else _weights("value", values[kept])
    return LabelledEdges(np.arange(matrix.shape[0]), tails[kept], heads[kept], directed, weights)


def _from_frame(frame: "pd.DataFrame", chosen: str | None) -> LabelledEdges:
    import pandas as pd

    columns = Candidates(
        list(frame.columns),
        not isinstance(frame.columns, pd.RangeIndex),
        lambda index: list(map(str, frame.iloc[:SAMPLE_ROWS, index].tolist())),
        lambda index: list(map(str, frame.iloc[:, index].unique())),
    )
    ends = _frame_ends(frame, columns)
    codes, distinct = pd.factorize(pd.concat([frame.iloc[:, end] for end in ends], ignore_index=True))
    if len(codes) and codes.min() < 0:
        raise InputError(f"row {frame.index[codes.argmin() % len(frame)]} of the edge table lacks a node")
    labels = distinct.tolist()
    if len(set(map(type, labels))) > 1 and len(set(map(str, labels))) < len(labels):
        raise InputError("the edge table has a label both as a number and as text: read it with dtype=str")
    others = frame.iloc[:, [index for index in range(frame.shape[1]) if index not in ends]]
    weight = choose_weight(list(others), chosen)
    if weight is None and not chosen:
        found = columns.unnamed_weight(ends, lambda index: frame.dtypes.iloc[index].kind in "iuf")
        weight = None if found is None else frame.columns[found]
    weights = None if weight is None else _weights(weight, others[weight])
    edges = LabelledEdges(_array(labels), codes[: len(frame)], codes[len(frame) :], None, weights)
    kind = find_name(list(others), ["type"])
    if kind is not None and states_direction(others.iloc[:, kind]):
        return edges.with_arcs(others.iloc[:, kind].str.casefold().to_numpy() == "directed")
    return edges


def _frame_ends(frame: "pd.DataFrame", columns: Candidates) -> list[int]:
    """The columns of the source and the target, found as in a file."""
    names = list(frame.columns)
    if len(names) > 2 and names == list(frame.index) and (len(names) > 3 or not np.diag(frame).any()):
        raise InputError("this table is an adjacency matrix: pass scipy.sparse.csr_array(table) instead")
    usual = columns.usual_ends()
    if len(usual) < 2:
        raise InputError(f"a table of edges needs a source and a target column; got {names}")
    if likelier := columns.likelier_ends(usual):
        raise InputError(
            "which columns hold an edge's ends? Rename them to source and target, or pass them alone: "
            f"perhaps table[{[names[index] for index in likelier]}], which look more like ends"
        )
    return usual[:2]


def _with_node_table(edges: LabelledEdges, table: "pd.DataFrame") -> LabelledEdges:
    """As from a file: a label that is only in the table becomes a node without edges."""
    import pandas as pd

    if not isinstance(table, pd.DataFrame) or not table.index.is_unique:
        raise InputError("node_table must be a pandas table with a row per node, indexed by label")
    labels = edges.labels.tolist()
    added = table.index[~table.index.isin(labels)].tolist()
    if len(added) == len(table) or (isinstance(table.index, pd.RangeIndex) and table.index.name is None):
        raise InputError(
            f"the index of node_table must hold the graph's labels, such as {labels[:3]}; it has "
            f"{table.index[:3].tolist()}. Name their column with set_index, or the index with rename_axis"
        )
    rows = table.astype(object).reindex(labels + added)
    attributes = {
        name: _array(values.tolist() + [None] * len(added)) for name, values in edges.attributes.items()
    }
    attributes |= {
        str(name): _array(cells.where(cells.notna(), None).tolist()) for name, cells in rows.items()
    }
    return replace(edges, labels=_array(labels + added), attributes=attributes)


def _array(values: list[Any]) -> NDArray[Any]:
    """Numbers of one type as a numeric array; anything else as the objects themselves."""
    kinds = set(map(type, values))
    if len(kinds) == 1 and issubclass(kinds.pop(), int | float | np.number | np.bool_):
        numbers = np.array(values)
        if numbers.dtype.kind != "f" or not isinstance(values[0], int):  # huge integers turn into floats
            return numbers
    return objects(values)


def _weights(name: object, values: Any) -> Floats | None:
    given = np.asarray(values)
    if given.dtype.kind in "OU":
        given = objects([SIGNS.get(str(value).casefold(), value) for value in given.tolist()])
    try:
        weights = given.astype(np.float64)
    except (TypeError, ValueError) as error:
        if name == "value":  # often a category
            return None
        raise InputError(f"the edges' {name!r} must be numbers: {error}") from None
    if name == "weight" and isinstance(values, list):
        weights[np.isnan(weights)] = 1  # as networkx takes an edge without one
    if missing := np.count_nonzero(~np.isfinite(weights)):
        raise InputError(f"{missing:,} of {len(weights):,} edges have no finite {name!r}")
    return weights
