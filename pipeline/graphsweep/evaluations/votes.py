"""A table of votes, read and given each vote's statuses and similarity."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Counts, Floats
from graphsweep.errors import InputError
from graphsweep.evaluations.cells import as_table, ranked_labels, verdicts
from graphsweep.evaluations.times import times
from graphsweep.evaluations.traits import count_earlier, jaccard_earlier, stable_order
from graphsweep.evaluations.wikipedia import read_wikipedia_votes
from graphsweep.parameters import Label, Parameters
from graphsweep.paths import expanded
from graphsweep.reading.columns import TableColumn
from graphsweep.reading.datasets import dataset_table
from graphsweep.reading.formats import detect_format
from graphsweep.reading.notes import counted
from graphsweep.reading.opening import read_bytes
from graphsweep.reading.sources import TableSource
from graphsweep.reading.spellings import spelling_notes
from graphsweep.reading.table import Table
from graphsweep.reading.tables import parse_table, read_table

if TYPE_CHECKING:
    import pandas as pd

# Usual names of the columns, in the order of a table without a header.
VOTE_NAMES = {
    "election": ("election", "election_id", "poll", "ballot"),
    "voter": ("voter", "voter_id", "evaluator", "source"),
    "candidate": ("candidate", "candidate_id", "target"),
    "vote": ("vote", "sign", "rating"),
    "time": ("time", "timestamp", "datetime", "date"),
    "outcome": ("outcome", "result", "elected"),
}
USER_NAMES = ("user", "user_id", "id", "name", "voter")


@dataclass(frozen=True)
class VoteRecord:
    """The columns of `VoteColumns.votes` as arrays: taking one from a DataFrame costs as much as using it."""

    election: Counts
    voter: Counts
    moment: Counts
    vote: NDArray[np.int8]
    voter_status: Floats
    candidate_status: Floats
    similarity: Floats

    @classmethod
    def of(cls, votes: "pd.DataFrame", rows: Any = ...) -> Self:
        others = (votes[each.name].to_numpy()[rows] for each in fields(cls)[1:])
        return cls(votes["election"].cat.codes.to_numpy()[rows].astype(np.int64), *others)


class VoteColumns(Parameters):
    """A column is chosen by name or by position from 1. Absent: the one with the usual name."""

    election_column: Label | None = None
    """The column that says which election a vote belongs to."""
    voter_column: Label | None = None
    """The column of who voted."""
    candidate_column: Label | None = None
    """The column of who was voted on."""
    vote_column: Label | None = None
    """The column of votes, which count by their sign; or of words such as support and oppose."""
    time_column: Label | None = None
    """The column of each vote's date and time, or of any number that rises with time."""
    time_format: str | None = None
    """How times are written, as "%d/%m/%Y %H:%M". Absent: detected, unless that is ambiguous."""
    outcome_column: Label | None = None
    """The column of each election's outcome. Only `ballot_blind` needs one."""
    user_column: Label | None = None
    """The user table's column of labels."""
    status_column: Label | None = None
    """The user table's column of status. Without one, status is the number of earlier votes cast."""
    interests_column: Label | None = None
    """The user table's column of interests. Without one, similarity is by the users evaluated earlier."""

    def votes(self, table: Table, users: Table | None) -> "pd.DataFrame":
        """A row per vote in order of time, with `voter_status`, `candidate_status` and `similarity`.

        `moment` ranks the distinct times, and users are numbered in the order of their labels.
        """
        if users is None and (self.user_column or self.status_column or self.interests_column):
            raise InputError("user_column, status_column and interests_column need a table of users")
        votes, labels, notes = self._parsed(table)
        votes, dropped = _one_vote_each(votes, table.file)
        traits, sources = self._traits(votes, labels, users)
        votes = votes.assign(**traits)
        neutral = counted((votes["vote"] == 0).sum(), "neutral vote")
        votes.attrs["reading"] = "; ".join([table.reading, *notes, *dropped, neutral, *sources])
        return votes

    def votes_in_memory(self, votes: "pd.DataFrame", users: "pd.DataFrame | None") -> "pd.DataFrame":
        return self.votes(as_table(votes, "votes"), None if users is None else as_table(users, "users"))

    def _column(self, table: Table, name: str) -> TableColumn:
        return table.column(getattr(self, f"{name}_column"), VOTE_NAMES[name], list(VOTE_NAMES).index(name))

    def _parsed(self, table: Table) -> tuple["pd.DataFrame", NDArray[Any], list[str]]:
        import pandas as pd

        election, voter, candidate, vote, time = (self._column(table, name) for name in list(VOTE_NAMES)[:5])
        names, (elections,) = ranked_labels(election)
        labels, (voters, candidates) = ranked_labels(voter, candidate)
        _require_one_each(candidate, candidates, elections, "the candidate of that election's first row")
        signs, notes = _signs(vote)
        notes += [*spelling_notes(names, "elections"), *spelling_notes(labels, "people")]
        columns = {
            "election": pd.Categorical.from_codes(elections, names),
            "voter": voters,
            "candidate": candidates,
            "vote": signs,
            "moment": np.unique(times(time, self.time_format), return_inverse=True)[1],
        }
        unnamed = not table.has_header and len(table.columns) >= len(VOTE_NAMES)
        if self.outcome_column or table.find(*VOTE_NAMES["outcome"]) or unnamed:
            outcome = self._column(table, "outcome")
            columns["outcome"] = verdicts(outcome) > 0
            _require_one_each(
                outcome, columns["outcome"], elections, "the outcome of that election's first row"
            )
        return pd.DataFrame(columns), labels, notes

    def _traits(
        self, votes: "pd.DataFrame", labels: NDArray[Any], users: Table | None
    ) -> tuple[dict[str, NDArray[Any]], list[str]]:
        voter, candidate, moment = (votes[name].to_numpy() for name in ("voter", "candidate", "moment"))
        status, interests, owners = self._user_columns(users, labels) if users else (None, None, voter[:0])
        if status:
            statuses = _statuses(status, owners, len(labels))[[voter, candidate]]
        else:
            statuses = np.array(
                [count_earlier(voter, moment, who, moment) for who in (voter, candidate)], float
            )
        # Interests date from moment 0, before any vote.
        who, what, when = _interests(interests, owners) if interests else (voter, candidate, moment + 1)
        traits = {
            "voter_status": statuses[0],
            "candidate_status": statuses[1],
            "similarity": jaccard_earlier(who, what, when, voter, candidate, moment + 1),
        }
        return traits, [
            f"status from {f'column {status.name!r}' if status else 'earlier votes cast'}",
            f"similarity from {f'column {interests.name!r}' if interests else 'users evaluated earlier'}",
        ]

    def _user_columns(
        self, users: Table, labels: NDArray[Any]
    ) -> tuple[TableColumn | None, TableColumn | None, Counts]:
        """The two optional columns, and the user of each row: −1 for one who is in no vote."""
        import pandas as pd

        status = users.column(self.status_column) if self.status_column else users.find("status")
        interests = users.column(self.interests_column) if self.interests_column else users.find("interests")
        if not (status or interests):
            raise InputError(
                f"{users.file} has no column named status or interests among {users.names[:20]}: "
                "name them with status_column and interests_column"
            )
        names, (rows,) = ranked_labels(users.column(self.user_column, USER_NAMES, 0))
        owners = pd.Index(labels).get_indexer(names)[rows]
        if len(absent := np.setdiff1d(np.arange(len(labels)), owners)):
            raise InputError(
                f"{users.file} lacks {len(absent):,} of the {len(labels):,} voters and candidates, "
                f"such as {labels[absent[0]]!r}"
            )
        return status, interests, owners


class Votes(VoteColumns, TableSource):
    """The keys of `[table]` for a study of votes."""

    user_table: str | None = None
    """A table with a row per user, and a column of status, of interests, or both."""

    def load(self, base: Path) -> "pd.DataFrame":
        names = [
            self.user_column or "user",
            self.status_column or "status",
            self.interests_column or "interests",
        ]
        users = None
        if self.user_table:
            users = read_table(base / expanded(self.user_table), None, names)
        path = dataset_table(self.dataset) if self.dataset else self.path(base)
        return self.votes(self._table(path), users)

    def _table(self, path: Path) -> Table:
        content = read_bytes(path)
        if detect_format(content) == "elections":
            return replace(
                as_table(read_wikipedia_votes(path), path.name), notes=("Wikipedia election records",)
            )
        names = [getattr(self, f"{name}_column") or name for name in VOTE_NAMES]
        return parse_table(content, path.name, self, [name for name in names if not name.isdecimal()])


def _signs(column: TableColumn) -> tuple[NDArray[np.int8], list[str]]:
    signs = verdicts(column)
    if signs.min() >= 0 and {text.split(".")[0] for text in column.distinct()[0]} == {"0", "1"}:
        return 2 * signs - 1, ["votes are all 0 or 1, so 0 is a vote against"]
    if not signs.min() < 0 < signs.max():
        raise InputError(
            f"column {column.name!r} needs votes both for and against: they count by their sign, "
            "so write those against as negative numbers"
        )
    return signs, []


def _require_one_each(column: TableColumn, values: NDArray[Any], groups: Counts, expected: str) -> None:
    first = np.full(groups.max() + 1, len(groups))
    np.minimum.at(first, groups, np.arange(len(groups)))
    column.require(values == values[first[groups]], expected)


def _one_vote_each(votes: "pd.DataFrame", file: str) -> tuple["pd.DataFrame", list[str]]:
    """Sorted, so that line order is forgotten; without votes for oneself, or a second one in an election."""
    import pandas as pd

    election, voter = votes["election"].cat.codes.to_numpy(np.int64), votes["voter"].to_numpy()
    order = others = np.flatnonzero(voter != votes["candidate"].to_numpy())
    for codes in (3 * voter + votes["vote"].to_numpy() + 1, election, votes["moment"].to_numpy()):
        order = order[stable_order(codes[order])]
    kept = votes.take(order[~pd.Index((election << 32 | voter)[order]).duplicated()]).reset_index(drop=True)
    if kept.empty:
        raise InputError(f"{file}: in every row the voter is the candidate")
    kept["election"] = kept["election"].cat.remove_unused_categories()
    dropped = {"self-vote": len(votes) - len(others), "repeated vote": len(others) - len(kept)}
    return kept, [f"{counted(count, what)} dropped" for what, count in dropped.items() if count]


def _statuses(column: TableColumn, owners: Counts, users: int) -> Floats:
    values = column.numbers(allow_missing=True)
    column.require((owners < 0) | ~np.isnan(values), "a number")
    _require_one_each(
        column, np.where(owners < 0, 0, values), owners + 1, "the status of that user's first row"
    )
    statuses = np.empty(users + 1)  # the last place takes the users who are in no vote
    statuses[owners] = values
    return statuses


def _interests(column: TableColumn, owners: Counts) -> tuple[Counts, Counts, Counts]:
    """Events (user, interest, moment 0). Interests are split at ; , or |, and failing those at spaces."""
    import pandas as pd

    cells = pd.Series(column.text(allow_empty=True), owners, dtype=str)[owners >= 0].str.lower()
    marks = "[;,|]" if cells.str.contains("[;,|]").any() else r"\s"
    items = cells.str.split(marks, regex=True).explode().str.strip()
    items = items[items != ""]
    return items.index.to_numpy(), pd.factorize(items)[0], np.zeros(len(items), np.int64)
