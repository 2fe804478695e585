import csv
import gzip
import zipfile

import igraph
import networkx as nx
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st

from graphsweep import InputError, as_graph, read_graph
from graphsweep.reading.attributes import attribute_mask
from tests.pipeline.reading.reference import rows_of

GML = "graph [ {} / node [ id 1 ] / node [ id 2 ] / edge [ source 1 target 2 ] / edge [ source 2 target 1 ] ]"
GRAPHML = '<graphml><graph edgedefault="undirected">{}</graph></graphml>'


def test_gml_merges_repeats_without_a_multigraph_flag(read):
    graph = read(GML.format(""))
    assert (graph.edge_count, graph.origin.repeats_merged, graph.labels.tolist()) == (1, 1, ["1", "2"])
    assert rows_of(read(GML.format("directed 1"))) == [("1", "2"), ("2", "1")]


def test_a_format_is_known_with_any_line_ends(read):
    assert read("Version 1\r" + GML.format("").replace(" / ", "\r")).edge_count == 1


def test_gml_weights_keep_their_lines(read):
    graph = read(
        '# by hand / graph [ / node [ id 1 label "a [" ] /   # note / '
        'node [ id 2 label "b" graphics [ x 1 ] ] / '
        "edge / [ source 1 target 2 value 3 ] / ]"
    )
    assert (rows_of(graph), graph.edge_rows().lines.tolist()) == ([("a [", "b", 3)], [6])


def test_gml_lines_are_those_of_the_word_edge(read):
    nodes = 'graph [ node [ id 1 label "]" ] node [ id 2 label "b" ]'
    edges = "edge [ source 1 target 2 value 1 / bag [ x 1 ] ] / edge /  / [ source 1 target 2 value 2 ] / "
    graph = read(f"{nodes} / {edges}edge[ source 2 target 1 value 3 ] ]")
    assert graph.edge_rows().lines.tolist() == [2, 4, 7]
    assert read(nodes + " x [" * 30 + " y 1" + " ]" * 31).node_count == 2


def test_mixed_directions_give_arcs(read):
    expected = [("a", "b"), ("b", "c"), ("c", "b")]
    assert rows_of(read('*Vertices 3 / 1 "a" / 2 "b" / 3 "c" / *Arcs / 1 2 / *Edges / 2 3')) == expected
    edges = '<edge source="a" target="b" directed="true"/><edge source="b" target="c"/>'
    assert rows_of(read(GRAPHML.format(edges))) == expected


def test_graphml_defaults_and_nested_graphs(read):
    graph = read(
        '<graphml><key id="k" for="node" attr.name="on"><default>false</default></key>'
        '<graph edgedefault="directed"><node id="a"><graph><node id="b"/></graph><data key="k">true</data>'
        '</node><edge source="b" target="a"/></graph></graphml>'
    )
    assert (rows_of(graph), attribute_mask(graph, "on").tolist()) == ([("b", "a")], [True, False])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("graph [ node [ id 1 ] edge [ source 1 target 9 ] ]", "input.txt: Unknown target"),
        ("graph [ node [ id 1 ", "input.txt: Parse error"),
        ("graph [ ] / graph [ ]", "second graph"),
        ("graph [ ]", "no nodes"),
        ("graph [ " + "x [ " * 100 + "]" * 101, "nested deeper"),
        (GRAPHML.format("<x>" * 100), "nested deeper"),
        (GRAPHML.format("<node/>"), "lacks its 'id'"),
        (GRAPHML.format('<edge source="a"/>'), "line 1: an edge has no target"),
        (GRAPHML.format('<node id="a"/><node id="a"/>'), "declared twice"),
        (GRAPHML.format("<node"), "not well-formed"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]>' + GRAPHML.format(""), "entity"),
        ('<gexf><graph> / <edge source="a" target="b" weight="x"/></graph></gexf>', "line 2: 'x'"),
        ("*Vertices 99999999999 / *Edges / 1 2", "the limit is"),
        ("*Vertices 2 / *Edges / 1 3", "input.txt: "),
        ("%%MatrixMarket matrix coordinate pattern general / 2 3 1 / 1 3", "square"),
        ("%%MatrixMarket matrix coordinate pattern general / 3 3 2 / 1 3", "input.txt: "),
        ("%%MatrixMarket matrix coordinate pattern general / 3 3 9999999999 / 1 3", "too short"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@st.composite
def networks(draw, alphabet="ab07é痉 ,;'&<"):
    label = st.text(alphabet, min_size=1, max_size=4).map(lambda text: f"x{text}.")
    labels = draw(st.lists(label, min_size=2, max_size=8, unique=True))
    pairs = st.permutations(labels).map(lambda order: order[:2])
    graph = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    for tail, head in draw(st.lists(pairs, min_size=1, max_size=12)):
        graph.add_edge(tail, head, weight=draw(st.integers(-500, 500).filter(bool)) / 4)
    return graph


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml_xml, nx.write_gexf, nx.write_pajek])
@given(graph=networks())
def test_round_trip_from_networkx(tmp_path_factory, write, graph):
    path = tmp_path_factory.mktemp("trip") / "graph.gz"
    graph.add_node("alone")
    write(graph, str(path))
    found, expected = read_graph(path), as_graph(graph)
    assert (found.directed, found.labels.tolist()) == (graph.is_directed(), sorted(graph))
    assert rows_of(found) == rows_of(expected)


@pytest.mark.parametrize("kind", ["gml", "graphml", "pajek"])
@given(graph=networks())
def test_round_trip_from_igraph(tmp_path_factory, kind, graph):
    path = tmp_path_factory.mktemp("trip") / "graph"
    igraph.Graph.from_networkx(graph, vertex_attr_hashable="name").write(str(path), format=kind)
    assert rows_of(read_graph(path)) == rows_of(as_graph(graph))


@given(graph=networks())
def test_round_trip_through_matrix_market(tmp_path_factory, graph):
    path = tmp_path_factory.mktemp("trip") / "graph.mtx"
    scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph))
    numbered = nx.relabel_nodes(graph, {label: str(number) for number, label in enumerate(graph, 1)})
    found = read_graph(path, directed=True)
    assert [row[:2] for row in rows_of(found)] == sorted(numbered.to_directed().edges)


@pytest.mark.parametrize(
    "kind", ["real symmetric", "integer SYMMETRIC", "real skew-symmetric", "real hermitian"]
)
@pytest.mark.parametrize(
    "entries", ["2 1 2 / 3 3 1 / 3 2 0", "2 1 2 / 1 2 3 / 1 3 1", "1 1 1 / 2 2 1 / 3 3 1"]
)
def test_half_a_matrix_gives_what_scipy_makes_of_it(saved, kind, entries):
    clean = f"%%MatrixMarket matrix coordinate {kind} / % symmetric / 3 3 3 / {entries} / "
    expected = as_graph(scipy.io.mmread(saved(clean, "clean.mtx")))
    found = read_graph(saved("\ufeff / " + clean[1:].replace(" / ", "\r\n") + " \r\n\f\r\n  "))
    assert (found.directed, found.origin.loops_dropped) == (expected.directed, expected.origin.loops_dropped)
    assert [(int(a) - 1, int(b) - 1, *rest) for a, b, *rest in rows_of(found)] == rows_of(expected)


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("header", [False, True])
@given(
    graph=networks(alphabet="ab07é痉 ,;|#\"'"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    order=st.randoms(),
)
def test_round_trip_through_csv(tmp_path_factory, separator, header, graph, encoding, line_end, order):
    path = tmp_path_factory.mktemp("trip") / "graph.csv.gz"
    mark = "," if separator == ";" else "."
    rows = [(tail, head, str(weight).replace(".", mark)) for tail, head, weight in graph.edges(data="weight")]
    order.shuffle(rows)
    with gzip.open(path, "wt", encoding=encoding, newline="") as stream:
        writer = csv.writer(stream, delimiter=separator, lineterminator=line_end)
        writer.writerows([("Source", "Target", "Weight")] * header + rows)
    # Without a header, labels that are full of other separators leave no way to tell,
    # and a first edge that stands alone is asked about.
    stated = {} if header else {"separator": separator, "header": False}
    found = read_graph(path, directed=graph.is_directed(), **stated)
    assert found.fingerprint == as_graph(graph).fingerprint


def test_a_zip_is_read_past_its_readme(tmp_path):
    path = tmp_path / "graph.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("graph/README.md", "__MACOSX/._edges.csv", "graph/edges.csv"):
            archive.writestr(name, "a,b" if name == "graph/edges.csv" else "x")
    assert rows_of(read_graph(path)) == [("a", "b")]
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("graph/more.csv", "b,c")
    with pytest.raises(InputError, match="2 data files"):
        read_graph(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("[Content_Types].xml", "")
    with pytest.raises(InputError, match="workbook"):
        read_graph(path)


def test_limits_and_broken_files(read, tmp_path):
    with pytest.raises(InputError, match="line 2: longer than the limit"):
        read("a b\n" + "c" * 2**21 + " d")
    with pytest.raises(InputError, match="more than 64 MiB"):
        read(gzip.compress(b"a b\n" * 2**20) * 40)
    with pytest.raises(InputError, match="20,001 columns"):
        read("a," * 20_000 + "b")
    with pytest.raises(InputError, match="cannot read"):
        read(gzip.compress(b"a b\n" * 100)[:-10])
    for path in (tmp_path, tmp_path / "absent.txt"):
        with pytest.raises(InputError, match="cannot read"):
            read_graph(path)
