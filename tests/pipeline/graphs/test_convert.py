import re

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from graphsweep import InputError, as_graph, edge_table, read_graph
from graphsweep.graphs.convert import to_igraph
from graphsweep.graphs.labels import canonical_order, look_up, objects
from tests.pipeline.reading.reference import rows_of


@given(seed=st.integers(0, 1000), directed=st.booleans())
def test_every_library_gives_the_same_graph(seed, directed):
    graph = nx.gnm_random_graph(12, 20, seed, directed)
    graph.add_edges_from((node, (node + 1) % 12) for node in range(12))
    for tail, head, data in graph.edges(data=True):
        data["weight"] = (tail + 2 * head) / 8
    expected = sorted(graph.edges(data="weight"))
    shuffled = nx.to_pandas_edgelist(graph).sample(frac=1, random_state=seed)
    for other in (
        graph,
        nx.from_pandas_edgelist(shuffled, edge_attr=True, create_using=type(graph)),
        igraph.Graph.from_networkx(graph),
        nx.to_scipy_sparse_array(graph),
        scipy.sparse.coo_matrix(nx.to_scipy_sparse_array(graph)),
        as_graph(shuffled, directed=directed),
    ):
        converted = as_graph(other)
        assert (converted.directed, rows_of(converted)) == (directed, expected)
    back = to_igraph(converted)
    assert (back.is_directed(), back.get_edgelist()) == (directed, [row[:2] for row in expected])


def test_nodes_are_in_the_same_order_as_from_a_file(tmp_path):
    (tmp_path / "edges.txt").write_text("10 9\n9 100")
    from_file, converted = read_graph(tmp_path / "edges.txt"), as_graph(nx.Graph([(9, 100), (10, 9)]))
    assert converted.labels.tolist() == [9, 10, 100]
    assert converted.indices.tolist() == from_file.indices.tolist()


@pytest.mark.parametrize(
    "labels", [[(0, 1), (1, 0)], [7, "7"], [1, 2**70], [1, 2**63], [frozenset("ab"), frozenset("c")]]
)
def test_labels_are_the_users_own_objects_in_one_order(labels):
    forward, backward = (as_graph(nx.path_graph(order)).labels.tolist() for order in (labels, labels[::-1]))
    assert forward == backward
    assert {(type(label), label) for label in forward} == {(type(label), label) for label in labels}


@given(
    texts=st.one_of(
        st.lists(st.text(alphabet, max_size=size), unique=True, min_size=1)
        for alphabet, size in [("079", 3), ("19", 21), ("07-+\n ", 3), ("ab\0\né\ud800痉", 12)]
    ),
    start=st.sampled_from(["", "", "a shared start"]),
)
def test_texts_are_in_the_order_of_their_values_or_else_their_characters(texts, start):
    texts = [start + text for text in texts]
    are_whole = all(re.fullmatch(r"[+-]?\d+", text) for text in texts)
    expected = sorted(texts, key=lambda text: (int(text) if are_whole else 0, text))
    assert [texts[index] for index in canonical_order(objects(texts))] == expected


@pytest.mark.parametrize("count", [0, 1, 2**12 + 1, 10_000])
def test_labels_are_looked_up_whatever_the_last_batch_holds(count):
    labels = [(number % 7,) for number in range(count)]
    found = look_up({(number,): number for number in range(7)}, labels, count)
    assert found.tolist() == [number for (number,) in labels]


@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 6),
    changes=st.integers(0, 2),
    kind=st.sampled_from([int, bool]),
)
def test_a_matrix_is_undirected_just_if_it_equals_its_transpose(seed, n, changes, kind):
    rng = np.random.default_rng(seed)
    dense = np.triu(rng.integers(0, 3, (n, n)))
    dense += dense.T
    dense[tuple(rng.integers(0, n, (2, changes)))] = rng.integers(0, 3, changes)
    dense = dense.astype(kind)
    graph = as_graph(scipy.sparse.csr_array(dense))
    assert graph.directed == (dense != dense.T).any()
    arcs = [(tail, head) for tail, head in np.argwhere(dense).tolist() if tail != head]
    assert [row[:2] for row in rows_of(graph)] == [arc for arc in arcs if graph.directed or arc[0] < arc[1]]


def test_attributes_follow_their_nodes():
    graph = nx.Graph([("b", "a")])
    graph.nodes["b"].update(age=3, club="x")
    graph.nodes["a"].update(age=4)
    for converted in (as_graph(graph), as_graph(igraph.Graph.from_networkx(graph, "name"))):
        assert converted.attribute("age").tolist() == [4, 3]
        assert converted.attribute("club").tolist() == [None, "x"]


def test_a_multigraph_keeps_its_rows():
    graph = as_graph(
        nx.MultiGraph([("a", "b", {"sign": "+"}), ("b", "a", {"sign": "-"}), ("a", "a", {"sign": 1})])
    )
    assert rows_of(graph) == [("a", "b", -1), ("a", "b", 1)]
    assert (graph.edge_count, graph.origin.loops_dropped) == (1, 1)


def test_direction_can_be_set():
    assert rows_of(as_graph(as_graph(nx.path_graph(2)), directed=True)) == [(0, 1), (1, 0)]
    assert as_graph(nx.DiGraph([(0, 1), (1, 0)]), directed=False).edge_count == 1


def test_a_stored_zero_is_no_edge_and_the_matrix_is_left_alone():
    matrix = scipy.sparse.csr_array(([0, 1], ([0, 1], [1, 2])), shape=(3, 3))
    assert (rows_of(as_graph(matrix)), matrix.nnz) == ([(1, 2)], 2)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ("edges.txt", "read_graph"),
        (np.eye(2), "got ndarray"),
        (scipy.sparse.csr_array((2, 3)), "square"),
        (pd.DataFrame({"a": [1]}), "a source and a target"),
        (pd.DataFrame({"a": ["x", None], "b": ["y", "z"]}), "row 1"),
        (pd.DataFrame({"a": [1], "b": [2], "weight": [np.nan]}), "no finite 'weight'"),
        (nx.to_pandas_adjacency(nx.path_graph(4)), "adjacency matrix"),
        (nx.to_pandas_adjacency(nx.path_graph(3)), "adjacency matrix"),
        (pd.DataFrame({"a": [1, 2], "b": ["2", "x"]}), "as a number and as text"),
        (pd.DataFrame({"order": range(4), "a": [5, 6, 7, 8], "b": [6, 7, 8, 5]}), r"table\[\['a', 'b'\]\]"),
        (nx.Graph([(0, 1, {"sign": 1}), (1, 2, {})]), "1 of 2 edges"),
        (igraph.Graph(2, vertex_attrs={"name": ["a", "a"]}), "name of its own"),
    ],
)
def test_bad_graphs_are_refused_with_the_cause(graph, message):
    with pytest.raises(InputError, match=message):
        as_graph(graph)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,strength\n0,x,y,2\n1,y,z,3",
        "a,b,timestamp\nx,y,17\ny,z,18",
        "Source,Target,Type\nx,y,Directed\ny,z,Undirected",
    ],
)
def test_a_table_gives_what_its_file_gives(tmp_path, text):
    path = tmp_path / "edges.csv"
    path.write_text(text)
    assert as_graph(pd.read_csv(path)).fingerprint == read_graph(path).fingerprint


def test_weights_can_be_chosen_or_dropped():
    graph = nx.Graph([("a", "b", {"weight": 7, "p": 0.5})])
    for other in (graph, igraph.Graph.from_networkx(graph, "name"), nx.to_pandas_edgelist(graph)):
        assert rows_of(as_graph(other, weight_column="p")) == [("a", "b", 0.5)]
        assert rows_of(as_graph(other, weight_column="none")) == [("a", "b")]
    assert rows_of(as_graph(as_graph(graph), weight_column="none")) == [("a", "b")]


def test_a_node_table_is_joined_by_its_index():
    people = pd.DataFrame({"id": [3, 0, 1], "age": [30, 10, 20]})
    graph = as_graph(nx.Graph([(2, 1), (1, 0)]), node_table=people.set_index("id"))
    assert (graph.attribute("age").tolist(), graph.degrees.tolist()) == ([10, 20, None, 30], [1, 2, 1, 0])
    for wrong in (people, people.set_index("age")):
        with pytest.raises(InputError, match="set_index"):
            as_graph(nx.path_graph(3), node_table=wrong)


def test_the_edge_table_gives_the_graph_back():
    graph = as_graph(nx.les_miserables_graph())
    assert as_graph(edge_table(graph)).fingerprint == graph.fingerprint


def test_numbers_before_a_tables_ends_are_its_weights_or_its_row_numbers():
    ends = {"mentor": [*"abc"], "pupil": [*"bcd"]}
    assert edge_table(pd.DataFrame({"no": [1, 2, 3], **ends})).to_numpy().tolist() == [
        [*"ab"],
        [*"bc"],
        [*"cd"],
    ]
    assert edge_table(pd.DataFrame({"strength": [3, 0.5, 2], **ends}))["weight"].tolist() == [3, 0.5, 2]
    assert "weight" not in edge_table(pd.DataFrame({"season": [3, 1, 2], "from": [*"abc"], "to": [*"bcd"]}))
    assert as_graph(pd.DataFrame(columns=range(3))).edge_count == 0


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_each_copy_of_a_networkx_edge_keeps_its_weight(kind):
    graph = kind([("a", "b", {"weight": 2}), ("b", "c"), ("a", "b", {"weight": 3}), ("c", "c"), ("c", "d")])
    rows = edge_table(graph.subgraph("cba")).to_numpy().tolist()
    assert rows == [["a", "b", 2], ["a", "b", 3], ["b", "c", 1]]
