import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from graphsweep import Comparison, InputError
from graphsweep.framework.catalog import StudyCode
from graphsweep_tasks import blocks, store
from graphsweep_tasks.folder import Folder
from graphsweep_tasks.goal import Goal
from graphsweep_tasks.outputs import load, write_csv
from graphsweep_tasks.prune import Pruning
from tests.inline import run_inline
from tests.specs import PROBE, SMALL_GRAPH, probe


def counts(result):
    return result.manifest["trials_computed"], result.manifest["trials_reused"]


@pytest.mark.parametrize("block_trials", [1, 5])
def test_block_size_changes_nothing(tmp_path, monkeypatch, block_trials):
    for module, name in ((store, "ROWS_AT_ONCE"), (blocks, "ROW_GROUP")):
        monkeypatch.setattr(module, name, 4)
    spec = probe(shift=[0, 1, 2], replicates=7)
    whole, cut = run_inline(spec, tmp_path / "a"), run_inline(spec, tmp_path / "b", block_trials=block_trials)
    for table in ("trials", "summary", "checks"):
        assert_frame_equal(getattr(whole, table), getattr(cut, table), check_exact=True)
    assert whole.trials.replicate.tolist() == list(range(7)) * 3
    assert whole.trials.value.nunique() == 21


def test_a_truncated_or_altered_block_is_computed_again(tmp_path):
    unbroken = run_inline(probe(replicates=6), tmp_path, block_trials=2).trials
    short, altered, _ = sorted(tmp_path.glob("store/block-*"))
    short.write_bytes(short.read_bytes()[:200])
    altered.write_bytes(altered.read_bytes().replace(b"PAR1\x15", b"PAR1\x16", 1))
    again = run_inline(probe(replicates=6), tmp_path)
    assert counts(again) == (4, 2)
    assert_frame_equal(again.trials, unbroken, check_exact=True)


def test_overlapping_blocks_give_no_row_twice(tmp_path):
    whole = run_inline(probe(replicates=6), tmp_path / "a", block_trials=4).trials
    run_inline(probe(replicates=6), tmp_path / "b", block_trials=3)
    for block in tmp_path.glob("b/store/block-*"):
        block.rename(tmp_path / "a/store" / block.name)
    assert_frame_equal(run_inline(probe(replicates=6), tmp_path / "a").trials, whole)


def test_a_changed_file_or_study_outdates_trials_and_a_moved_one_does_not(tmp_path):
    study = tmp_path / "study.py"
    study.write_text(Path(PROBE.rpartition(":")[0]).read_text())

    def run(file, text):
        (tmp_path / file).write_text(text)
        spec = {**probe({"file": str(tmp_path / file)}), "study": f"{study}:Probe"}
        return counts(run_inline(spec, tmp_path / "out"))

    assert run("a.txt", "a b\nb c\n") == (4, 0)
    assert run("b.txt", "c b\nb a\n") == (0, 4)
    assert run("a.txt", "a b\na c\n") == (4, 0)
    study.write_text(study.read_text().replace("+ params.shift", "- params.shift"))
    assert run("a.txt", "a b\na c\n") == (4, 0)


def test_top_up_adds_to_what_is_stored_and_every_run_is_kept(tmp_path):
    assert [counts(run_inline(probe(), tmp_path, top_up=3)) for _ in range(3)] == [(4, 0), (3, 4), (3, 7)]
    history = pd.concat(map(pd.read_parquet, tmp_path.glob("runs/*/summary.parquet"))).sort_values("started")
    assert history.replicates.tolist() == [4, 7, 10]


def test_other_peoples_files_are_never_lost(tmp_path):
    theirs = [
        tmp_path / name for name in ("notes.txt", "figures/mine.png", "store/block-1.parquet", "runs/mine/a")
    ]
    for path in theirs:
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_text("mine")
    for shift in (0, 1):
        run_inline(probe(shift=shift), tmp_path, report=True)
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match=r"summary\.csv is in the way"):
        run_inline(probe(), tmp_path)
    assert all(path.read_text() == "mine" for path in [*theirs, tmp_path / "summary.csv"])


def test_a_result_is_not_written_over_someone_elses_file(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match=r"report\.html is in the way"):
        run_inline(probe(), tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_newer_format_is_refused(tmp_path):
    run_inline(probe(), tmp_path)
    (tmp_path / "store/graphsweep.json").write_text(json.dumps({"format_version": 2}))
    for attempt in (lambda: run_inline(probe(), tmp_path), lambda: load(tmp_path)):
        with pytest.raises(InputError, match=r"format version 2.*upgrade graphsweep"):
            attempt()


def test_columns_are_described_and_a_formula_stays_text(tmp_path):
    (tmp_path / "=1+1.txt").write_text("a b\n")
    run_inline(probe({"file": str(tmp_path / "=1+1.txt")}), tmp_path / "out")
    for name in ("trials/trials", "summary", "checks", "timings"):
        schema = pq.read_schema(tmp_path / f"out/{name}.parquet")
        assert schema.names[0] == "graph"
        assert all(field.metadata[b"description"] for field in schema)
    assert pd.read_csv(tmp_path / "out/summary.csv").graph[0] == "'=1+1.txt"


def test_a_csv_holds_each_value_exactly(tmp_path):
    numbers = [0.1 + 0.2, -5e-324, 3.0, -np.inf, None]
    texts = ['a "b", c', "two\nlines", "@ρ", None, "-1"]
    columns = {"=x": numbers, "text": texts, "list": [[-1, 2], [3], [], None, [4]], "flag": [True] * 5}
    write_csv(pa.table(columns), tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=x", "text", "list", "flag"]
    assert [float(row[0]) if row[0] else None for row in rows] == numbers
    assert rows[2][0] == "3.0"  # or a reader that guesses types from the first rows takes it for an integer
    assert [row[1] for row in rows] == ['a "b", c', "two\nlines", "'@ρ", "", "'-1"]
    assert [row[2:] for row in rows] == [[cell, "True"] for cell in ("'-1 2", "3", "", "", "4")]


def published(folder):
    files = [
        path for pattern in ("*.parquet", "*.csv", "trials/*", "figures/*") for path in folder.glob(pattern)
    ]
    return {path.name: (path.stat().st_ino, path.read_bytes()) for path in files}


def test_a_repeat_leaves_the_results_as_they_are_and_is_still_a_run_of_its_own(tmp_path):
    spec = {"study": "illusion", "replicates": 5, "graph": SMALL_GRAPH}
    first, before = run_inline(spec, tmp_path, report=True), published(tmp_path)
    again = run_inline(spec, tmp_path, report=True)
    assert published(tmp_path) == before
    changed = {key for key, value in first.manifest.items() if again.manifest[key] != value}
    assert changed == {"run_id", "started", "trials_computed", "trials_reused"}
    assert again.manifest["run_id"] in (tmp_path / "report.html").read_text()
    archived = pd.read_parquet(tmp_path / "runs" / again.manifest["run_id"] / "checks.parquet")
    assert_frame_equal(archived.drop(columns=["run_id", "started"]), first.checks)

    (tmp_path / "summary.csv").unlink()
    run_inline(spec, tmp_path, report=True)
    assert published(tmp_path)["summary.csv"][1] == before["summary.csv"][1]

    run_inline(spec | {"replicates": 6}, tmp_path, report=True)
    assert published(tmp_path)["illusion.png"][1] != before["illusion.png"][1]
    assert published(tmp_path).keys() - before.keys() == {"trend.png", "trend.pdf"}


def test_a_repeat_runs_a_users_checks_again(tmp_path, monkeypatch):
    assert set(run_inline(probe(), tmp_path, report=True).checks.verdict) == {"pass"}
    study = StudyCode.find(PROBE, tmp_path).load()
    monkeypatch.setattr(type(study), "checks", lambda self, point: [Comparison("rows", 1, 0)])
    assert set(run_inline(probe(), tmp_path, report=True).checks.verdict) == {"fail"}


def test_a_top_up_that_was_stopped_is_finished_and_not_doubled(tmp_path, monkeypatch):
    spec, add = probe([SMALL_GRAPH, {**SMALL_GRAPH, "n": 31}]), store.Store.add
    run_inline(spec, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(store.Store, "add", lambda self, content: add(self, content) or 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_inline(spec, tmp_path, top_up=3, block_trials=3)
    assert run_inline(spec, tmp_path, top_up=3).summary.replicates.tolist() == [7, 7]


@pytest.mark.parametrize("order", [list, lambda names: names[::-1]])
def test_a_prune_that_was_killed_loses_nothing_when_it_is_run_again(tmp_path, monkeypatch, order):
    def prune():
        Pruning(Goal.load(Folder(tmp_path)), store.Store(Folder(tmp_path))).carry_out()

    run_inline(probe(shift=[0, 1]), tmp_path)
    run_inline(probe(shift=0), tmp_path)
    names = Folder.names
    monkeypatch.setattr(Folder, "names", lambda self, subfolder: order(names(self, subfolder)))
    with monkeypatch.context() as patch:
        patch.setattr(store.Store, "remove", lambda self, name: None)
        prune()
    prune()
    assert len(list(tmp_path.glob("store/block-*"))) == 1
    assert counts(run_inline(probe(shift=0), tmp_path)) == (0, 4)


def test_trials_are_the_same_whether_or_not_another_point_is_rewired(tmp_path):
    plain, mixed = probe(), probe([SMALL_GRAPH, {**SMALL_GRAPH, "assortativity": 0.1}])
    fresh = [run_inline(plain, tmp_path / "a").trials, run_inline(mixed, tmp_path / "b").trials]
    reused = [run_inline(plain, tmp_path / "b").trials, run_inline(mixed, tmp_path / "a").trials]
    for pair in zip(fresh, reused, strict=True):
        assert_frame_equal(*pair, check_exact=True)
    assert fresh[1].reached[:4].all()
