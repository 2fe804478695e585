"""Users' studies, as people write them."""

import textwrap

import pytest

from graphsweep_flows.cli import run_command

HEADING = """
from __future__ import annotations
from typing import Literal
import numpy as np, pandas as pd
from graphsweep import Column, Comparison, Parameters, Study, TableSource

class Mine(Study):
    takes = ()
    columns = {"y": "A value."}
    def figures(self, results): return ()
"""


@pytest.fixture
def run(tmp_path, run_here):
    def run(body, **spec):
        (tmp_path / "mine.py").write_text(HEADING + textwrap.indent(textwrap.dedent(body), "    "))
        return run_here({"study": f"{tmp_path}/mine.py:Mine", "replicates": 6, **spec}, out=tmp_path / "out")

    return run


def test_checks_that_raise_cost_neither_the_other_checks_nor_the_results(run, tmp_path, capsys):
    body = """
        class Params(Parameters):
            x: int
        def trial(self, trial): return {"y": 1.0}
        def checks(self, point): yield point.compare_mean("one", "y", 1 / point.params.x)
        def sweep_checks(self, results): yield True
    """
    assert run(body, params={"x": [0, 1]}).checks.verdict.tolist() == ["pass"]
    assert run_command(["report", str(tmp_path / "out")]) == 1
    for shown in (capsys.readouterr().out, (tmp_path / "out/report.html").read_text(encoding="utf-8")):
        assert "division by zero (in checks, line 15 of your study)" in shown
        assert "must yield a Comparison, not bool" in shown


def test_each_comparison_keeps_its_place_though_one_dict_is_filled_again(run):
    body = """
        columns, index = {"step": Column("A step.", int), "y": "A value."}, ("step",)
        def trial(self, trial): return {"step": [0, 1, 2], "y": [1.0, 1.0, 1.0]}
        def checks(self, point):
            where = {}
            for where["step"] in range(3):
                yield Comparison("one", 1, 1, where=where)
        sweep_checks = checks
    """
    assert run(body).checks.step.tolist() == [0, 1, 2] * 2


def test_a_column_of_large_whole_numbers_is_averaged_without_overflow(run):
    body = """
        columns = {"y": Column("A count.", int)}
        def trial(self, trial): return {"y": 2**62}
        def checks(self, point): yield point.compare_mean("same", "y", "y")
    """
    assert run(body).checks[["expected", "verdict"]].to_numpy().tolist() == [[2.0**62, "pass"]]


def test_one_value_is_not_held_against_the_sum_of_a_column(run):
    body = """
        def trial(self, trial): return {"y": 1.0}
        def checks(self, point): yield point.compare_mean("short", [1.0], "y")
    """
    result = run(body)
    assert result.checks.empty
    assert "(6,) into shape (1,)" in result.manifest["check_errors"][0]


def test_a_misspelt_side_is_named(run):
    body = """
        def trial(self, trial): return {"y": 1.0}
        def checks(self, point): yield point.compare_mean("one", "y", 2, side="atleast")
    """
    result = run(body)
    assert result.checks.empty
    assert "did you mean 'at_least'" in result.manifest["check_errors"][0]


def test_an_array_that_each_trial_fills_again_is_stored_as_it_was(run):
    body = """
        columns = {"y": "Rows.", "all": Column("A list.", list[float]), "one": "No dimensions."}
        scratch = np.zeros(2)
        def trial(self, trial):
            self.scratch[:] = trial.replicate
            return {"y": self.scratch, "all": self.scratch, "one": np.where(True, trial.replicate, 0)}
    """
    trials = run(body).trials
    assert (
        trials.y.tolist() == trials["all"].str[0].tolist() == trials.one.tolist() == trials.replicate.tolist()
    )


def test_rounding_does_not_fail_a_mean_that_never_varies(run):
    body = """
        def trial(self, trial): return {"y": 0.1 + 0.2}
        def checks(self, point):
            yield point.compare_mean("right", "y", 0.3)
            yield point.compare_mean("wrong", "y", 0.30001)
            yield point.compare_mean("infinite", "y", np.inf)
    """
    assert run(body).checks.verdict.tolist() == ["pass", "fail", "fail"]


def test_a_table_and_params_that_are_lists_or_choices(run, tmp_path):
    (tmp_path / "values.csv").write_text("value\n1\n2\n4\n")
    body = """
        takes = ("table",)
        class Table(TableSource):
            def read(self, path): return pd.read_csv(path)
        class Params(Parameters):
            rows: list[int]
            how: Literal["sum", "max"] = "sum"
        def trial(self, trial): return {"y": trial.table.value[trial.params.rows].agg(trial.params.how)}
    """
    params = {"rows": [[0, 1], [1, 2]], "how": ["sum", "max"]}
    result = run(body, table={"file": str(tmp_path / "values.csv")}, params=params)
    assert result.summary.y_mean.tolist() == [3, 2, 6, 4]


def test_status_and_prune_need_no_study_file_and_report_says_what_to_do(run, tmp_path, capsys):
    for replicates in (6, 4):
        run("def trial(self, trial): return {'y': 1.0}", replicates=replicates)
    (tmp_path / "mine.py").unlink()
    moved = str((tmp_path / "out").rename(tmp_path / "moved ü"))
    assert [run_command([name, moved]) for name in ("status", "report")] == [0, 2]
    assert run_command(["prune", moved, "--yes"]) == 0
    out, err = capsys.readouterr()
    assert all(part in out for part in ("complete", "2 further replicates of its own points"))
    assert "Run the spec again" in err
