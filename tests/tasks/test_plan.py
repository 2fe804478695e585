import gc
import hashlib
import re

import networkx as nx
import numpy as np
import pytest

from graphsweep import InputError
from graphsweep_tasks.inputs import digest
from graphsweep_tasks.plan import make_plan
from graphsweep_tasks.spec import parse_overrides, read_spec
from tests.specs import SMALL_GRAPH, probe


def keys(spec, overrides=None):
    return make_plan(read_spec(spec, overrides)).keys.to_pydict()


def test_lists_and_ranges_multiply_and_tables_unite():
    graphs = [{**SMALL_GRAPH, "n": [10, 20]}, {"model": "configuration", "n": 10, "alpha": 2.5}]
    found = keys(probe(graphs, shift={"from": -0.1, "to": 0.2, "num": 4}))
    assert next(iter(found)) == "graph"
    assert found["shift"] == [-0.1, 0.0, 0.1, 0.2] * 3
    assert found["alpha"] == [None] * 8 + [2.5] * 4


def test_a_log_range_of_a_whole_key_gives_whole_values():
    assert keys(probe({**SMALL_GRAPH, "n": {"from": 10, "to": 1e3, "num": 5, "scale": "log"}}))["n"] == [
        10,
        32,
        100,
        316,
        1000,
    ]


def test_model_is_an_axis_and_each_model_takes_its_own_keys():
    found = keys(
        probe({"model": ["erdos_renyi", "configuration"], "n": 20, "mean_degree": 2, "alpha": [2.1, 3]})
    )
    assert found["graph"] == ["erdos_renyi", "configuration", "configuration"]


def test_the_same_values_however_written_are_the_same_point():
    spelt = [
        probe(shift=1),
        probe(shift=np.array([1.0, 1.0]), pause=0),
        probe({**SMALL_GRAPH, "n": 3e1}, shift=(1,)),
    ]
    assert len({tuple(make_plan(read_spec(spec)).ids) for spec in spelt}) == 1


def test_set_replaces_values():
    overrides = parse_overrides(["graph.n=[40, 50]", "params.shift = 2", "graph.model=erdos_renyi"])
    found = keys(probe(), overrides)
    assert (found["n"], found["shift"]) == ([40, 50], [2, 2])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({**probe(), "study": "ilusion"}, "did you mean 'illusion'?"),
        ({**probe(), "replicates": 0}, "replicates = 0"),
        ({**probe(), "seed": "one"}, "seed = 'one'"),
        ({**probe(), "graph": "edges.txt"}, "graph must be a table"),
        ({**probe(), "graph": []}, "needs a [graph]"),
        ({**probe(), "table": {"file": "a.csv"}}, "takes [graph], not [table]"),
        ({**probe(), "precision": {"metric": "valeu", "half_width": 1}}, "did you mean 'value'?"),
        (probe(shfit=1), "unknown [params] key 'shfit': did you mean 'shift'?"),
        (probe(replicats=50), "did you mean 'replicates'"),
        (probe({**SMALL_GRAPH, "replicats": 50}), "did you mean 'replicates'"),
        (probe(shift=[]), "params.shift is an empty list"),
        (probe(shift=float("nan")), "params.shift = nan"),
        (probe(shift={"from": 0, "too": 1, "num": 2}), "did you mean 'to'?"),
        (probe(shift={"from": 0, "to": 1, "num": 2, "scale": "log"}), "not 0"),
        (probe(pieces=1.5), "params.pieces = 1.5"),
        (probe(pieces=True), "params.pieces = True"),
        (probe({**SMALL_GRAPH, "model": "erdos"}), "unknown model 'erdos'"),
        (probe({**SMALL_GRAPH, "file": "a.txt"}), "exactly one of model, file, dataset"),
        (probe({"modle": "erdos_renyi"}), "did you mean 'model'?"),
        (probe({"model": "erdos_renyi", "n": 5}), "graph.mean_degree is missing"),
        (probe({"file": "absent.txt"}), "absent.txt"),
        (probe(shift=list(range(2000)), pause=list(range(2000))), "the limit is 1,000,000"),
        (
            probe({**SMALL_GRAPH, "n": list(range(10, 1010))}, shift={"from": 0, "to": 1, "num": 10**6}),
            "the limit is",
        ),
    ],
)
def test_a_wrong_spec_is_refused_by_name(spec, message):
    with pytest.raises(InputError, match=re.escape(message)):
        keys(spec)


def test_a_spec_file_may_have_a_byte_order_mark_and_names_a_bad_line(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b'\xef\xbb\xbfstudy = "illusion"\r\nseed = 3\r\n')
    assert (read_spec(path).name, read_spec(path).settings.seed) == ("mine", 3)
    path.write_text('study = "illusion"\nseed = = 3\n')
    with pytest.raises(InputError, match="line 2"):
        read_spec(path)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("class Mine(Study):\n trial = id; columns = {'n': 'x'}", "'n' is used twice"),
        ("class Mine(Study):\n trial = id; columns = {'x': Column('x', dict)}", "column 'x' must hold"),
        ("class Mien(Study): ...", "did you mean 'Mien'?"),
        ("1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("Mine = 3", "must be a subclass"),
        ("x = = 1", "(mine.py, line 2)"),
        ("class Mine(Study):\n columns = {'x': 'x'}", "must define trial"),
        ("class Mine(Study):\n columns = {'x': float}", "a description"),
        ("class Mine(Study):\n columns = {}; Params = dict", "graphsweep.Parameters"),
        ("class Mine(Study):\n columns = {}; takes = ('table',)", "graphsweep.TableSource"),
        ("class Mine(Study):\n trial = id; columns = {'reached': 'Nodes reached.'}", "rename yours"),
        (
            "class Mine(Study):\n trial = id; columns = {}\n def validate(self, *_): 1 / 0",
            "ZeroDivisionError: division by zero (in validate, line 4 of your study)",
        ),
    ],
)
def test_a_wrong_study_is_refused(tmp_path, code, message):
    (tmp_path / "mine.py").write_text(f"from graphsweep import Column, Study\n{code}")
    with pytest.raises(InputError, match=re.escape(message)):
        keys({"study": f"{tmp_path}/mine.py:Mine", "graph": SMALL_GRAPH})


def test_a_path_that_is_set_starts_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("a b\nb c\nc d\n")
    plan = make_plan(read_spec("illusion-fig4", {"graph.file": "mine.txt"}))
    assert {facts["edges"] for facts in plan.readings.values()} == {3}


def test_a_graph_in_memory_takes_the_place_of_the_specs_file(tmp_path):
    (file := tmp_path / "edges.txt").write_text("a b\n")
    plan = make_plan(read_spec(probe({"file": str(file)}), graph=nx.grid_2d_graph(2, 3)))
    assert [facts["edges"] for facts in plan.readings.values()] == [7]
    assert [graph.labels[1] for graph in plan.data.values()] == ["(0, 1)"]
    with pytest.raises(InputError, match=r"cannot take the place of graph\.model"):
        read_spec(probe(), graph=nx.path_graph(3))


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        (r'file = "C:\Users\me.csv"', "with / in place of"),
        ("study = \u201cillusion\u201d", "use straight quotes"),
        ("seed =\xa01", r"seed =\xa01"),
    ],
)
def test_a_line_that_is_not_toml_is_shown_with_its_cause(tmp_path, line, shown):
    (path := tmp_path / "spec.toml").write_text(f"# mine\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(shown)):
        read_spec(path)


def test_a_points_key_and_id_are_the_digests_that_name_stored_trials():
    plan = make_plan(read_spec(probe(shift=[0.5, 2])))
    for point in plan.points:
        assert point.key == digest(point.input.recipe, digest(point.params.model_dump(exclude_none=True)))
        assert point.id == digest(point.key, point.input.fingerprint, plan.code.identity())
    released = hashlib.sha256(rb'[1, {"a": "\u00e9", "b": 2.5}]').hexdigest()[:16]
    assert digest(1, {"b": 2.5, "a": "é"}) == int(released, 16)


def test_a_refused_plan_leaves_the_garbage_collector_on():
    with pytest.raises(InputError):
        make_plan(read_spec(probe(shift="far")))
    assert gc.isenabled()
