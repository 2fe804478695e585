"""The files of a results folder: their names, how tables are written, and reopening them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphsweep.errors import InputError
from graphsweep_tasks.folder import Folder

TRIALS = "trials/trials.parquet"
SUMMARY, SUMMARY_CSV = "summary.parquet", "summary.csv"
CHECKS, ERRORS, TIMINGS = "checks.parquet", "errors.parquet", "timings.parquet"
REPORT, MANIFEST = "report.html", "manifest.json"
FIXED_NAMES = (TRIALS, SUMMARY, SUMMARY_CSV, CHECKS, ERRORS, TIMINGS, REPORT, MANIFEST)

ROWS_READ_AT_ONCE = 200_000  # more trials than this stay in the folder until they are asked for
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def figure(name: str, form: str) -> str:
    return f"figures/{name}.{form}"


def parquet_bytes(table: pa.Table) -> bytes:
    file = pa.BufferOutputStream()
    pq.write_table(table, file, compression="zstd", row_group_size=2**15)
    return bytes(file.getvalue())


def write_csv(table: pa.Table, path: Path) -> None:
    """Lists are joined by spaces, and text that a spreadsheet would run as a formula gets a leading quote."""

    def cell(value: Any) -> Any:
        value = " ".join(map(str, value)) if isinstance(value, list) else value
        return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(cell, table.column_names))
        for batch in table.to_batches(4096):
            columns = (
                each.to_pylist() if pa.types.is_primitive(each.type) else map(cell, each.to_pylist())
                for each in batch
            )
            writer.writerows(zip(*columns, strict=True))


def as_frame(table: pa.Table) -> pd.DataFrame:
    """A view for reading only: its numbers are not copied."""
    return table.to_pandas(split_blocks=True)


def read_table(folder: Folder, name: str) -> pa.Table:
    with folder.open(name) as file:
        return pq.ParquetFile(file).read()


@dataclass(frozen=True, repr=False)
class Sweep:
    """A finished sweep. Each table becomes a DataFrame when it is first used."""

    folder: Folder
    manifest: Mapping[str, Any]
    files: Mapping[str, bytes]  # the tables as Parquet, which outlive a later run on the folder

    @cached_property
    def trials(self) -> pd.DataFrame:
        if TRIALS in self.files:
            return self.part(TRIALS)
        latest = self.folder.read_json(MANIFEST) or {}
        if latest.get("trials_id") != self.manifest["trials_id"]:
            raise InputError(f"a later run has changed the trials in {self.folder.location}: load it again")
        return read_table(self.folder, TRIALS).to_pandas()

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.part(SUMMARY)

    @cached_property
    def checks(self) -> pd.DataFrame:
        return self.part(CHECKS)

    @cached_property
    def timings(self) -> pd.DataFrame:
        return self.part(TIMINGS)

    @cached_property
    def errors(self) -> pd.DataFrame:
        """Empty when no trial raised."""
        return self.part(ERRORS) if ERRORS in self.files else pd.DataFrame()

    @property
    def report(self) -> str:
        return self.folder.url(REPORT)

    @cached_property
    def failed_checks(self) -> pd.DataFrame:
        return self.part(CHECKS, rows=pc.field("verdict") == "fail")

    def part(self, name: str, columns: list[str] | None = None, rows: Any = None) -> pd.DataFrame:
        """Some columns of one of `files`, and the rows that an Arrow expression picks."""
        file = pq.ParquetFile(pa.BufferReader(self.files[name]))
        if rows is None:
            return file.read(columns).to_pandas()
        groups = [file.read_row_group(group, columns).filter(rows) for group in range(file.num_row_groups)]
        return pa.concat_tables(groups or [file.read(columns)]).to_pandas()

    def __repr__(self) -> str:
        verdicts = self.checks["verdict"].value_counts().to_dict()
        return f"<Sweep in {self.folder.location}: {self.manifest['points']:,} points, checks {verdicts}>"


def load(location: str | PathLike[str] | Folder) -> Sweep:
    """Reopen the results in a folder or at a URL. It runs none of the study's code."""
    folder = location if isinstance(location, Folder) else Folder(location)
    folder.require_results()
    manifest = folder.read_json(MANIFEST)
    if manifest is None:
        raise InputError(
            f"the run in {folder.location} has not finished: see `graphsweep status`, or run it again"
        )
    names = [SUMMARY, CHECKS, TIMINGS]
    names += [ERRORS] if manifest["trials_failed"] else []
    names += [TRIALS] if manifest["trial_rows"] <= ROWS_READ_AT_ONCE else []
    return Sweep(folder, manifest, {name: folder.read(name) for name in names})
