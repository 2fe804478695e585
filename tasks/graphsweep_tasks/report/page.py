"""Filling in the report's template."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import jinja2
import pandas as pd

from graphsweep.framework.checks import FALSE_ALARM_RATE
from graphsweep.framework.results import Results
from graphsweep.framework.study import Study
from graphsweep.plotting.style import DOTS_PER_INCH
from graphsweep_tasks.report import tables

PAGE_DOTS_PER_INCH = 115  # a figure's lettering then matches the captions


@dataclass(frozen=True)
class Plate:
    """A figure as the report shows it: its content by format, or else why there is none."""

    name: str
    caption: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)
    error: str = ""


def page(
    study: Study[Any],
    results: Results[Any],
    checks: pd.DataFrame,
    errors: pd.DataFrame,
    manifest: Mapping[str, Any],
    plates: Sequence[Plate],
) -> str:
    axes = (*results.axes, *results.index)
    tone, headline = _headline(Counter({} if checks.empty else checks["verdict"].value_counts().to_dict()))
    return _template().render(
        title=study.title(),
        manifest=manifest,
        tone=tone,
        headline=headline,
        false_alarm_rate=f"{FALSE_ALARM_RATE:.1%}",
        tally=tables.tally_table(checks),
        failures=tables.failures_table(checks, axes),
        errors=tables.errors_table(errors, axes),
        misses=tables.misses_table(results),
        summary=tables.summary_table(results),
        plates=plates,
        glossary=_glossary(study, results),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        counted=_counted,
        moment=tables.moment,
        base64=lambda content: base64.b64encode(content).decode(),
        page_width=_page_width,
    )
    return environment.get_template("report.html.jinja")


def _headline(verdicts: Counter[str]) -> tuple[str, str]:
    """The verdict of the run as a whole, and a sentence that says it."""
    passed, failed, unsure = verdicts["pass"], verdicts["fail"], verdicts["inconclusive"]
    claimed = _counted(passed + failed + unsure, "theory check")
    if failed:
        return "fail", f"{failed:,} of {claimed} failed."
    if unsure:
        return (
            "warn",
            f"{passed:,} of {claimed} passed; {unsure:,} {'is' if unsure == 1 else 'are'} inconclusive.",
        )
    if passed:
        return "pass", f"All {claimed} passed." if passed > 1 else "The theory check passed."
    if verdicts["info"]:
        return "info", "The theory is not claimed to hold at these points. Its gaps are given below."
    return "info", "Nothing in this run was checked against theory."


def _glossary(study: Study[Any], results: Results[Any]) -> dict[str, str]:
    keys = {name: key.description for name, key in study.Params.model_fields.items()}
    columns = {name: column.description for name, column in study.declared().items()}
    return {name: text for name, text in keys.items() if text and name in results.summary} | columns


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _page_width(png: bytes) -> int:
    pixels = int.from_bytes(png[16:20])  # where the format keeps the width
    return pixels * PAGE_DOTS_PER_INCH // DOTS_PER_INCH
