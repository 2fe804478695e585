import subprocess
import sys

import pandas as pd
import pytest

from graphsweep import InputError, read_graph
from graphsweep.reading import opening
from tests.pipeline.reading.reference import rows_of

PATH = [("a", "b"), ("b", "c")]
NUMBERS = [("1", "2"), ("2", "3")]
WEIGHTED = [("a", "b", 0.25), ("b", "c", -1)]
ORDERS = "order,customer,friend / " + " / ".join(f"{i},{i % 20},{7 * i % 20}" for i in range(50))
TREE = " / ".join(f"name{'x' * (i // 3)},name{'x' * (i + 1)}" for i in range(30))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("C# F# / java C# / go java", [("C#", "F#"), ("C#", "java"), ("go", "java")]),
        ("10 20 / 20 4000000000", [("10", "20"), ("20", "4000000000")]),
        ("NA,ZA / NA,BW / null,ZA", [("BW", "NA"), ("NA", "ZA"), ("ZA", "null")]),
        ("007 7 / 7 7.0", [("007", "7"), ("7", "7.0")]),
        ("a b / c d / 1 2", [("1", "2"), ("a", "b"), ("c", "d")]),
        ("sign language / a b", [("a", "b"), ("language", "sign")]),
        ("a b", [("a", "b")]),
        ("1,2 / 2,3", NUMBERS),
        ("source,target / 1,2 / 2,3", NUMBERS),
        ("who,whom / 1,2 / 2,3", NUMBERS),
        ("Nodes and links / 1 2 / 2 3", NUMBERS),
        ("My network / who whom / 1 2 / 2 3", NUMBERS),
        ('"from" "to" / "1" 1 2 / "2" 2 3', NUMBERS),
        (",0,1 / 0,1,2 / 1,2,3", NUMBERS),
        ("1\t2 / 2 3", NUMBERS),
        ("  1    2 /   2\t\t3  / ", NUMBERS),
        ("# note / a b / % note /  / b c / #c d", PATH),
        ("#a #b / #b c", [("#a", "#b"), ("#b", "c")]),
        ("tag1,tag2 / #a,b / #c,b / #d,b", [("#a", "b"), ("#c", "b"), ("#d", "b")]),
        ("<http://a> <http://b>", [("<http://a>", "<http://b>")]),
        ("\ufeffFROM;TO\r\na;b\r\n;\r\nb;c\r\n", PATH),
        ("a|b\rb|c", PATH),
        ("a, b / b, c", PATH),
        ("a,b, / b,c,", PATH),
        (",, / ,From,To / ,a,b / ,b,c", PATH),
        ("Our club,, / ,, / From,To, / a,b, / b,c,", PATH),
        ("Our club / Exported:,2024-01-02 / From,To / a,b / b,c", PATH),
        ("Our club /  / a,b / b,c", PATH),
        ("sep=; / From;To / a;b / b;c", PATH),
        ("```csv / from,to / a,b / b,c / ```", PATH),
        ("CustomerName,referred_by / a,b / b,c", PATH),
        ("Person A,Person B / a,b / b,c", PATH),
        ("from,to / a,b / from,to / b,c", PATH),
        ("id,person,knows / 1,a,b / 2,b,c", PATH),
        ("source,target,timestamp / a,b,1700000000 / b,c,1700000001", PATH),
        ("a b friend / b c foe", PATH),
        ("a b {} / b c {}", PATH),
        ("u,v / Ann,Bob", [("Ann", "Bob")]),
        ("Date,Channel,Inviter,Invitee / 2024-01-02,app,a,b / 2024-01-03,app,b,c", PATH),
        ("user,item,stars / a,x,5 / b,y,4", [("a", "x", 5), ("b", "y", 4)]),
        ("n1 n2 / n2 n3", [("n1", "n2"), ("n2", "n3")]),
        ("user1,user2 / user3,user4", [("user1", "user2"), ("user3", "user4")]),
        ("from to / to be / be from", [("be", "from"), ("be", "to"), ("from", "to")]),
        ("value price / price cost", [("cost", "price"), ("price", "value")]),
        ("New York,Los Angeles / New York,San Jose", [("Los Angeles", "New York"), ("New York", "San Jose")]),
        ("New York\tSt. Louis", [("New York", "St. Louis")]),
        ("ann bob", [("ann", "bob")]),
        ("ann,bob,3", [("ann", "bob", 3)]),
        ("a@x.org,b@x.org", [("a@x.org", "b@x.org")]),
        ("ann bob 0.5 / u1 u2 1 / u2 u3 1", [("ann", "bob", 0.5), ("u1", "u2", 1), ("u2", "u3", 1)]),
        ("ann,bob,foe / cyd,dan,foe", [("ann", "bob"), ("cyd", "dan")]),
        ("ann bob / cyd dan / dan eve", [("ann", "bob"), ("cyd", "dan"), ("dan", "eve")]),
        ("1,a,b / 2,b,c", PATH),
        ('"","V1","V2" / "1","a","b" / "2","b","c"', PATH),
        ("1.0,a,b / 2.0,b,c", PATH),
        ("sep=; / a;b / b;c", PATH),
        ("no,who,whom / 7,a,b / 8,b,c", PATH),
        ("order,from,to / 7,a,b / 9,b,c", PATH),
        ("1 2 3 / 2 3 1 / 3 1 2", [("1", "2", 3), ("1", "3", 2), ("2", "3", 1)]),
        ("1 0 1 / 2 0 -1 / 3 1 1", [("0", "1", 1), ("0", "2", -1), ("1", "3", 1)]),
        ("1,x,buy / 2,y,buy / 3,z,buy", [("1", "x"), ("2", "y"), ("3", "z")]),
        ("user,item,stars / 1,8,5 / 2,9,4 / 3,8,3", [("1", "8", 5), ("2", "9", 4), ("3", "8", 3)]),
        ("strength,mentor,pupil / 0.25,a,b / -1,b,c", WEIGHTED),
        ("strength,from,to / 0.25,a,b / -1,b,c", WEIGHTED),
        ("0.25 a b / -1 b c", WEIGHTED),
        ("round,from,to / 0,a,b / 1,b,c / 1,a,b", [*PATH[:1], *PATH]),
        (
            "gene1,gene2,score / gene17,gene5,3 / gene5,gene9,1",
            [("gene17", "gene5", 3), ("gene5", "gene9", 1)],
        ),
        ("1 3 4 / 2 3 1 / 3 4 2", [("1", "3", 4), ("2", "3", 1), ("3", "4", 2)]),
        ('"New York" Boston / Boston "a ""b"""', [("Boston", "New York"), ("Boston", 'a "b"')]),
        ('"Lee, Ann",b / b,"two\n\n# lines"', [("Lee, Ann", "b"), ("b", "two\n\n# lines")]),
        ('12" single\tb / b\tc', [('12" single', "b"), ("b", "c")]),
        ("Jose\u0301 a / Jos\u00e9 b", [("Jose\u0301", "a"), ("Jose\u0301", "b")]),
        ("a b 0.25 / b c -1", WEIGHTED),
        ("a b 0,25 / b c -1,0", WEIGHTED),
        ("a;b;0,25 / b;c;−1", WEIGHTED),
        ('a,b,"0,25" / b,c,-1', WEIGHTED),
        ("a,b,25% / b,c,-100%", WEIGHTED),
        ("a b {'colour': 'red', 'weight': 0.25} / b c {'weight': -1}", WEIGHTED),
        ("a b {'weight': 0.25}  / b c {'weight': -1} ", WEIGHTED),
        ("Weight,Target,Source / 0.25,b,a / -1,c,b", WEIGHTED),
        ("x,y,strength / a,b,0.25 / b,c,-1", WEIGHTED),
        ("# source target time weight / a b 5 0.25 / b c 6 -1", WEIGHTED),
        ("from,to,weight / a,b,0.25 / b,c,-1 / Total,,-0.75", WEIGHTED),
        ("a b + / b c -", [("a", "b", 1), ("b", "c", -1)]),
        ("1 2\t5 / 2 3\t6", [("1", "2", 5), ("2", "3", 6)]),
        ("1,2,2020-01-01 10:00 / 2,3,2020-01-01 11:00", NUMBERS),
    ],
)
def test_files_as_people_save_them(read, content, expected):
    assert rows_of(read(content)) == sorted(expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b / b, / c,d", "line 2: column '2' is empty"),
        ("a, / b,c / c,d", "line 1: column '2' is empty"),
        ("a b / b c / # note /  / c / c d", "line 5: column '2' is empty"),
        ("a b 1 /  / b c / c d / d e", "line 1: 3 fields"),
        ("a b 1 / b c x / c d 2", "line 2: 'x' in column '3' is not a number"),
        ("a b x / b c 1 / c d 2", "line 1: 'x'"),
        ("a b 1 / b c / c d 2", "line 2: column '3' is empty"),
        ("a b 0.5 / b c - / c d 2", "line 2: '-'"),
        ("a b 1 / b c nan", "line 2: 'nan'"),
        ("a b / New York b / b c", "line 2: 3 fields"),
        ("New York b / San Jose b / b c", "line 1: more fields"),
        ("from,to,weight / a,b,0,25 / b,c,0,5", "line 2: 4 fields"),
        ("a\tb\t1,250 / b\tc\t7", "line 1: '1,250'.*set decimal"),
        ('a,"x\ny" / b,c / c,', "line 4"),
        ('a,b / b,"c / c,d', "line 2: a quotation mark"),
        ("a,b / b,#N/A", "line 2: '#N/A'"),
        ("a,b / #REF!,b", "line 2: '#REF!'"),
        ("5,1.23457E+17 / 5,6", "line 1.*spreadsheet"),
        ("1,2.0 / 2,3.0", "spell them alike"),
        ("source,weight / a,1 / b,2", "source_column"),
        (",a,b,c / a,0,1,0 / b,1,0,1 / c,0,1,0", "adjacency matrix"),
        ("0 1 0 0 / 1 0 1 0 / 0 1 0 1 / 0 0 1 0", "adjacency matrix"),
        ("4 3 / 1 2 / 1 0 / 3 2", "line 1.*set header"),
        ("mentor,pupil / " + TREE, "line 1.*set header"),
        ("mentor,pupil / Ann,Bob / Cyd,Dan", "line 1.*set header"),
        ("mentor pupil / " + TREE.replace(",", " "), "line 1.*set header"),
        ("mentor pupil / Ann Bob / Bob Cyd", "line 1.*set header"),
        ("x y / u1 u2 / u2 u3", "line 1.*set header"),
        ("Mentor Pupil / TP53 EGFR / EGFR MYC", "line 1.*set header"),
        ("mentor,pupil", "line 1.*set header"),
        ("mentor,pupil,0", "line 1.*set header"),
        ("mentor,pupil,-1,1 / ann,bob,2,5 / bob,cyd,0,3", "line 1.*set header"),
        ("mentor,pupil,2024", "line 1.*set header"),
        ("Network wave 1 / u1 u2 1 / u2 u3 1", "line 1.*set header"),
        ("person friend", "line 1.*set header"),
        ("mentor pupil weight", "line 1.*set header"),
        ("0 1 2 / 1 1 3 / 2 2 4 / 3 3 5 / 4 3 6", "source_column.*perhaps '2' and '3'"),
        ("1,a,x / 2,b,y / 3,a,y", "perhaps '2' and '3'"),
        ("e1 a b / e2 b c / e3 c d / e4 d a", "perhaps '2' and '3'"),
        (" / ".join(f"{100 + i * i} {i % 9} {2 * i % 9}" for i in range(20)), "perhaps '2' and '3'"),
        ("strength,x,y / 0.5,1,2 / 2,2,3", "perhaps 'x' and 'y'"),
        ("strength,node1,node2 / 5,1,2 / 2,2,3", "perhaps 'node1' and 'node2'"),
        ("1 5 6 / -1 6 7 / 1 7 5", "perhaps '2' and '3'"),
        ("customer,city,home / 7,Rome,Oslo / 9,Oslo,Rome / 4,Rome,Bern", "perhaps 'city' and 'home'"),
        ("u7 u2 oops / u3 u4 1 / u4 u5 2", "line 1: 'oops'.*set header"),
        ("a b unknown / c d 1 / d e 2", "line 1: 'unknown'"),
        (ORDERS, "perhaps 'customer' and 'friend'"),
        ("a / b / c", "needs two labels"),
        ("", "no rows"),
        ("# nothing / source,target", "no rows"),
        ('{"nodes": [], "links": []}', "none of the formats"),
        (b"a b\nJos\xe9 b", "line 2: not UTF-8"),
        ("a b".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "nodes", "edges"),
    [
        ("4 5 / 1 2 / 2 3 / 3 4 / 4 1 / 1 3", 4, 5),
        ("3 3 / 0 1 / 1 2 / 2 0", 3, 3),
        ("6 3 / 0 1 / 1 2 / 2 3", 6, 3),
        ("5 / 1 2 / 2 3", 5, 2),
        ("5 5 2 / 1 2 / 2 3", 5, 2),
        ("3 2 / 1 2 0.5 / 3 2 0.5", 3, 2),
        ("4 3 / 3 2 / 2 1 / 1 0", 5, 4),
        ("1 2 / 2 3 / 3 1", 3, 3),
    ],
)
def test_a_size_line_is_not_an_edge(read, content, nodes, edges):
    graph = read(content)
    assert (graph.node_count, graph.edge_count) == (nodes, edges)


def test_what_is_detected_can_be_set_by_hand(read):
    assert read("source,target / 1,2", header=False).edge_count == 2
    assert rows_of(read("x,y / a,b / b,c", header=True)) == PATH
    assert read("6 3 / 1 2 / 1 0 / 3 2", header=True).node_count == 6
    assert read("4 3 / 1 2 / 1 0 / 3 2", header=False).edge_count == 4
    assert rows_of(read("a,b c,d", separator="space")) == [("a,b", "c,d")]
    assert rows_of(read("a\tb\t1,250", decimal=".")) == [("a", "b", 1250)]
    assert rows_of(read("a b 1 / b c oops", weight_column="none")) == PATH
    assert read(ORDERS, source_column="customer", target_column="friend").node_count == 20
    assert read("mentor pupil / Ann Bob / Bob Cyd", header=False).edge_count == 3
    numbered = "0 1 2 / 1 1 3 / 2 2 4"
    assert rows_of(read(numbered, source_column=2, target_column=3)) == [("1", "2"), ("1", "3"), ("2", "4")]
    assert rows_of(read("s,x,y / 0.5,1,2", source_column="x", target_column="y")) == [("1", "2", 0.5)]
    chosen = {"source_column": "WHO", "target_column": 1, "weight_column": "p", "directed": True}
    assert rows_of(read("whom,who,q,p / b,a,7,0.25 / c,b,8,-1", **chosen)) == WEIGHTED
    with pytest.raises(InputError, match="did you mean 'weight'"):
        read("from,to,weight / a,b,1", weight_column="wieght")
    with pytest.raises(InputError, match="did you mean 'directed'"):
        read("a b", directd=True)


def test_decisions_are_reported_in_one_line(read):
    graph = read("Club / From;To;Sign / a;b;+ / # gone / b;a;+ / a;a;- / B;c;-")
    assert graph.origin.reading == (
        "input.txt: edge list; semicolon-separated; title above line 2 skipped; 1 comment line among the "
        "rows skipped; header 'From, To, Sign'; weights from column 'Sign'; 'b' and 'B' are different nodes; "
        "undirected; 4 nodes, 2 edges; 1 loop dropped; 1 repeat merged"
    )


def test_nodes_are_in_the_order_of_their_labels(read):
    assert read("10 9 / 9 -1").labels.tolist() == ["-1", "9", "10"]
    assert read("a b / b c / c d").fingerprint == read("d c / b a / c b").fingerprint


def test_direction(read):
    assert not read("# Directed graph / a b / b a").directed
    assert read("a b / b a", directed=True).edge_count == 2
    assert rows_of(read("a b / b a / b c", mutual=True)) == [("a", "b")]
    assert read("a b / b c / x y", component="largest").labels.tolist() == ["a", "b", "c"]
    gephi = "Source,Target,Type / a,b,Directed / b,c,Undirected"
    assert rows_of(read(gephi)) == [*PATH, ("c", "b")]
    assert read(gephi, directed=False).edge_count == 2
    assert rows_of(read("% sym unweighted / 1 2", directed=True)) == [("1", "2"), ("2", "1")]


def test_konect_keeps_the_sides_apart_and_counts_declared_nodes(read):
    graph = read("% bip unweighted / % 2 3 1 / 1 1 / 2 1")
    assert graph.labels.tolist() == ["left:1", "left:2", "left:3", "right:1"]
    assert rows_of(graph) == [("left:1", "right:1"), ("left:2", "right:1")]
    assert graph.attribute("side").tolist() == ["left", "left", "left", "right"]


@pytest.mark.parametrize("late_row", ["y,z,7", '"y,y",z,7'])
def test_line_numbers_hold_across_blocks(read, monkeypatch, late_row):
    monkeypatch.setattr(opening, "BLOCK_CHARACTERS", 200)
    lines = [f"a{i},b{i},{i + 1}" if i % 5 else "# note" * (i % 2) for i in range(200)]
    lines[100] = late_row.replace("7", "101")
    rows = read("\n".join(lines)).edge_rows()
    assert len(rows.lines) == 161
    assert rows.lines.tolist() == rows.weights.tolist()


def test_parquet(tmp_path):
    path = tmp_path / "edges.parquet"
    pd.DataFrame({"tags": [[1], []], "to": ["007", "9"], "from": [9, 10], "sign": [1, -1]}).to_parquet(path)
    assert rows_of(read_graph(path, directed=True)) == [("10", "9", -1), ("9", "007", 1)]
    pd.DataFrame({"from": ["a", None], "to": ["b", "c"]}).to_parquet(path)
    with pytest.raises(InputError, match="row 2: column 'from' is empty"):
        read_graph(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="as Parquet"):
        read_graph(path)


@pytest.mark.parametrize(
    ("content", "spared"),
    [("from,to,weight / a,b,0.5 / b,c,1", "igraph"), ('<gexf><node id="a"/></gexf>', "pyarrow")],
)
def test_a_file_waits_only_for_the_libraries_that_read_it(saved, content, spared):
    path = saved(content)
    code = "import sys, graphsweep; graphsweep.read_graph(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True)
    assert not {"pandas", spared, "matplotlib", "pooch"} & set(done.stdout.split())


def test_a_weighted_tree_that_counts_up_its_children_is_not_taken_for_numbered_rows(read):
    tree = read(" / ".join(f"{child} {child // 2} {child % 7 + 1}" for child in range(1, 500)))
    assert (tree.node_count, tree.edge_count, tree.rows.weights.max()) == (500, 499, 7)
