"""Reading files, converting graphs and hashing them."""

import functools
import gzip
import hashlib
from dataclasses import replace
from itertools import chain
from xml.parsers import expat

import igraph
import networkit
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import scipy.io
import scipy.sparse

from benchmarks import inputs
from benchmarks.harness import call, script
from benchmarks.table import ADDS_NOTHING, Race, Row
from graphsweep import as_graph, edge_table, read_graph
from graphsweep.reading.samples import read_sample

EDGES = 10**5
SLOW_EDGES = 30_000  # for the formats and the peers that take microseconds an edge
TO_ROWS = "then sorted labels and scipy's CSR"


def row(job, peer, prepare, size=EDGES, unit="edges", **more):
    """`prepare(size)` gives our job and the peer's."""
    usual = Race(*map(call, prepare(size)))
    is_close = more.get("target") == ADDS_NOTHING  # both sides are mostly one call, so noise would decide
    repeats = 1 if size >= 10 * EDGES else 4 if is_close else 2
    tenfold = Race(*(call(each, repeats) for each in prepare(10 * size)))
    return Row(job, "function", f"{size:,} {unit}", peer, usual, tenfold, **more)


def saved(name, columns, separator=" ", header=False):
    path = inputs.scratch(name)
    options = pyarrow.csv.WriteOptions(include_header=header, delimiter=separator, quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)
    return str(path)


@functools.cache
def names(count):
    return pa.array([f"user_{number:x}" for number in inputs.rng().choice(2**40, count, False).tolist()])


def skewed_ends(edges):
    """Heavy-tailed, a node to ten edges, and quick to draw by the ten million."""
    return (edges // 10 * inputs.rng().random((2, edges)) ** 2).astype(np.int32)


def labelled_file(edges):
    source, target = map(names(edges // 10).take, skewed_ends(edges))
    return saved("labelled.txt", {"source": source, "target": target})


def in_rows(n, tails, heads):
    arcs = scipy.sparse.csr_array((np.ones(len(tails), bool), (tails, heads)), (n, n))
    return arcs + arcs.T


def labels_and_rows(graph):
    """What a script does to get the same from igraph: attributes and lists, in the order of the names."""
    attributes = {name: graph.vs[name] for name in graph.vs.attributes()}
    order = sorted(range(graph.vcount()), key=attributes["name"].__getitem__)
    ends = np.argsort(order)[np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32)]
    columns = [np.array(values, object)[order] for values in attributes.values()]
    return columns, in_rows(graph.vcount(), ends[::2], ends[1::2])


def labelled(edges):
    path = labelled_file(edges)
    return lambda: read_graph(path), lambda: igraph.Graph.Read_Ncol(path, directed=False)


def numbered(edges):
    path = str(inputs.social_file(edges))
    return lambda: read_graph(path), lambda: igraph.Graph.Read_Edgelist(path, directed=False)


def beside_networkit(read, edges):
    path = str(inputs.social_file(edges))
    return lambda: read(path), lambda: networkit.graphio.EdgeListReader(" ", 0).read(path)


def arrow_and_scipy(path):
    """The least that keeps labels as text: no checks, and no order of the nodes."""
    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False, column_names=["a", "b"]),
        pyarrow.csv.ParseOptions(delimiter=" "),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys("ab", pa.string())),
    )
    ends = pa.concat_arrays(table["a"].chunks + table["b"].chunks).dictionary_encode()
    return ends.dictionary.to_pylist(), in_rows(len(ends.dictionary), *ends.indices.to_numpy().reshape(2, -1))


def gzipped(edges):
    path = inputs.scratch("edges.gz")
    path.write_bytes(gzip.compress(inputs.social_file(edges).read_bytes(), 1))
    return lambda: read_graph(path), lambda: igraph.Graph.Read_Edgelist(gunzipped(path), directed=False)


def gunzipped(path):
    path.with_suffix(".txt").write_bytes(gzip.decompress(path.read_bytes()))
    return str(path.with_suffix(".txt"))


def signed(edges):
    (source, target), sign = skewed_ends(edges), inputs.rng().choice([1, 1, 1, -1], edges)
    columns = {"source": source, "target": target, "sign": sign}
    path, spaced = saved("signed.csv", columns, ",", header=True), saved("signed.txt", columns)
    return lambda: read_graph(path), lambda: igraph.Graph.Read_Ncol(spaced, directed=False)


def with_node_table(edges):
    path, n, rng = labelled_file(edges), edges // 10, inputs.rng()
    columns = {"id": names(n), "smokes": rng.choice(["yes", "no"], n), "score": rng.random(n).round(4)}
    table = saved("nodes.csv", columns, ",", header=True)

    def theirs():
        graph = igraph.Graph.Read_Ncol(path, directed=False)
        return pd.read_csv(table, index_col="id").reindex(graph.vs["name"])

    return lambda: read_graph(path, node_table=table), theirs


def sample(mark, count):
    values = pa.array((inputs.rng().pareto(1.5, count) + 1).round(4)).cast(pa.string())
    path = saved("sample.csv", {"size": pa.compute.replace_substring(values, ".", mark)}, ";", header=True)
    return (
        lambda: read_sample(path),
        lambda: np.unique(pd.read_csv(path, sep=";", decimal=mark)["size"], return_counts=True),
    )


def bare_arrow(count):
    theirs, path = sample(".", count)[1], inputs.scratch("sample.csv")
    options = pyarrow.csv.ReadOptions(use_threads=False)
    return lambda: np.unique(pyarrow.csv.read_csv(path, options)["size"], return_counts=True), theirs


@functools.cache
def as_igraph(edges):
    graph = igraph.Graph(inputs.social_edges(edges).tolist())
    graph.vs["name"] = names(graph.vcount()).to_pylist()
    return graph


def in_format(kind, edges):
    path = str(inputs.scratch(f"graph.{kind}"))
    as_igraph(edges).write(path, format=kind)
    return lambda: read_graph(path), lambda: labels_and_rows(igraph.Graph.Read(path, format=kind))


def bare_expat(edges):
    def parse():
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: parser.CurrentLineNumber
        parser.Parse(inputs.scratch("graph.graphml").read_bytes(), True)

    return parse, in_format("graphml", edges)[1]


def gexf(edges):
    path = inputs.scratch("graph.gexf")
    nx.write_gexf(nx.Graph(inputs.social_edges(edges).tolist()), path)
    return lambda: read_graph(path), lambda: nx.read_gexf(path)


def as_matrix(edges):
    return in_rows(edges // 5, *inputs.social_edges(edges).T.astype(np.int32)).astype(float)


def matrix_market(symmetry, edges):
    path = inputs.scratch("graph.mtx")
    scipy.io.mmwrite(path, as_matrix(edges), symmetry=symmetry)

    def theirs():
        rows = scipy.io.mmread(path, spmatrix=False).tocsr()
        return rows, (rows != rows.T).nnz, np.array([str(node + 1) for node in range(rows.shape[0])], object)

    return lambda: read_graph(path), theirs


def from_matrix(edges):
    matrix = as_matrix(edges)

    def theirs():
        ends = tuple(each.astype(np.uint64) for each in scipy.sparse.triu(matrix).coords)
        return networkit.GraphFromCoo(ends, n=matrix.shape[0])

    return lambda: as_graph(matrix), theirs


def from_igraph(edges):
    graph = as_igraph(edges)
    return lambda: as_graph(graph), lambda: labels_and_rows(graph)


def from_networkx(edges):
    graph = nx.Graph(inputs.social_edges(edges).tolist())
    return lambda: as_graph(graph), lambda: igraph.Graph.from_networkx(graph)


def from_pandas(edges):
    table = pd.DataFrame(inputs.social_edges(edges), columns=["source", "target"])
    return lambda: as_graph(table), lambda: igraph.Graph.DataFrame(table, directed=False, use_vids=False)


def to_pandas(edges):
    graph = inputs.social_graph(edges)
    return lambda: edge_table(graph), as_igraph(edges).get_edge_dataframe


def fingerprint(edges):
    graph = read_graph(labelled_file(edges))
    table = pd.DataFrame({"source": graph.rows.tails, "target": graph.rows.heads})

    def theirs():
        rows = pd.util.hash_pandas_object(table.sort_values(["source", "target"]), index=False)
        return hashlib.sha256(rows.to_numpy()), hashlib.sha256("\0".join(graph.labels).encode())

    return lambda: replace(graph).fingerprint, theirs


def start_up():
    ours = "import sys, graphsweep; graphsweep.read_graph(sys.argv[1])"
    theirs = "import sys, igraph; igraph.Graph.Read_Ncol(sys.argv[1], directed=False)"
    races = [
        Race(script(ours, path, repeats=2), script(theirs, path, repeats=2))
        for path in map(labelled_file, (EDGES, 10 * EDGES))
    ]
    job, peer = "start Python and read an edge list", "igraph Read_Ncol"
    return Row(job, "function", f"{EDGES:,} edges", peer, *races, stopped_by="start-up")


def rows():
    part, library = functools.partial, {"target": ADDS_NOTHING}
    yield row("read an edge list of numbers", "igraph Read_Edgelist", numbered)
    peer, ours = "networkit, which keeps no labels", part(beside_networkit, read_graph)
    yield row("read an edge list of numbers", peer, ours, stopped_by="parsing")
    yield row(
        "Arrow's CSV reader and scipy alone", peer, part(beside_networkit, arrow_and_scipy), target=None
    )
    yield row("read an edge list of names", "igraph Read_Ncol", labelled)
    yield row("read an edge list of names", "igraph Read_Ncol", labelled, 10 * EDGES)
    yield row("read a CSV of signed edges", "igraph Read_Ncol", signed)
    yield row("read a gzipped edge list", "gzip, then igraph Read_Edgelist", gzipped)
    yield row("read an edge list and a node table", "igraph Read_Ncol and pandas", with_node_table)
    yield start_up()
    for title, mark in [("a sample", "."), ("a sample with decimal commas", ",")]:
        yield row(
            f"read {title}", "pandas and numpy", part(sample, mark), unit="values", stopped_by="parsing"
        )
    yield row(
        "Arrow's CSV reader and numpy alone", "pandas and numpy", bare_arrow, unit="values", target=None
    )
    for title, kind in [("GML", "gml"), ("Pajek", "pajek")]:
        yield row(f"read {title}", f"igraph, {TO_ROWS}", part(in_format, kind), SLOW_EDGES, **library)
    peer = f"igraph, {TO_ROWS}"
    yield row("read GraphML", peer, part(in_format, "graphml"), SLOW_EDGES, stopped_by="expat")
    yield row("expat alone, giving each element and its line", peer, bare_expat, SLOW_EDGES, target=None)
    yield row("read GEXF", "networkx", gexf, SLOW_EDGES // 3)
    peer = "scipy, a test of symmetry and labels"
    yield row("read Matrix Market", peer, part(matrix_market, "symmetric"), **library)
    yield row("read Matrix Market with both triangles", peer, part(matrix_market, "general"), **library)
    yield row("convert from scipy.sparse", "networkit", from_matrix)
    yield row("convert from igraph", f"get_edgelist, {TO_ROWS}", from_igraph, SLOW_EDGES, **library)
    yield row("convert from networkx", "igraph", from_networkx, SLOW_EDGES)
    yield row("convert from pandas", "igraph", from_pandas, SLOW_EDGES)
    yield row("convert to pandas", "igraph", to_pandas, SLOW_EDGES)
    yield row("hash a graph with repeated edges", "pandas", fingerprint)
