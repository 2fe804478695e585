"""A run's checks, summed up for the report and the terminal."""

import numpy as np
import pandas as pd

from graphsweep.arrays import Floats
from graphsweep.framework.checks import excess_of

VERDICTS = ("pass", "fail", "inconclusive", "info")
TALLIED = ["check", "observed", "expected", "tolerance", "verdict", "check_side"]
_GRAVITY = ["fail", "inconclusive", "pass", "info"]


def tally(checks: pd.DataFrame) -> pd.DataFrame:
    """A row per check: `check`, a count per verdict, `worst_gap` and the `tolerance` that goes with it.

    The worst gap is observed − expected in the first row of `worst_first`.
    """
    columns = ["check", *VERDICTS, "worst_gap", "tolerance"]
    if checks.empty:
        return pd.DataFrame(columns=columns)
    groups = _excess(checks).fillna(-np.inf).groupby([checks["check"], checks["verdict"]], sort=False)
    sizes = groups.size()
    counts = sizes.unstack(fill_value=0).reindex(columns=VERDICTS, fill_value=0)
    worst = worst_first(checks.loc[groups.idxmax()]).drop_duplicates("check").set_index("check")
    table = counts.join(worst[["gap", "tolerance"]]).loc[sizes.index.unique("check")]
    return table.reset_index().set_axis(columns, axis="columns")


def worst_first(checks: pd.DataFrame) -> pd.DataFrame:
    """The checks with their `gap`: gravest verdict first, then by how far they go to the wrong side."""
    excess, gravity = _excess(checks), pd.Index(_GRAVITY).get_indexer(checks["verdict"])
    return checks.assign(gap=_gaps(checks)).iloc[np.lexsort((-excess, gravity, excess.isna()))]


def _gaps(checks: pd.DataFrame) -> Floats:
    return np.asarray((checks["observed"] - checks["expected"]).to_numpy(float, na_value=np.nan))


def _excess(checks: pd.DataFrame) -> pd.Series:
    return pd.Series(excess_of(_gaps(checks), checks["check_side"]), checks.index)
