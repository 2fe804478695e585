"""Status and similarity at the time of each vote. Nothing at or after that time enters them.

Events and questions both come in order of their moments.
"""

from typing import Any

import numpy as np

from graphsweep.arrays import Counts, Floats
from graphsweep.compiled import kernel

_NEVER = 2**62


@kernel
def count_earlier(users: Counts, moments: Counts, asked: Counts, at: Counts) -> Counts:
    """For each `asked` user, the number of that user's events strictly before the moment `at`.

    >>> users, moments = np.array([0, 0, 1, 0]), np.array([1, 2, 2, 2])
    >>> count_earlier(users, moments, users, moments).tolist()
    [0, 1, 0, 1]
    """
    so_far, counts = np.zeros(asked.max() + 1, np.int64), np.empty(len(asked), np.int64)
    event = 0
    for question in range(len(asked)):
        while event < len(users) and moments[event] < at[question]:
            if users[event] < len(so_far):
                so_far[users[event]] += 1
            event += 1
        counts[question] = so_far[asked[question]]
    return counts


@kernel
def positive_share_earlier(users: Counts, moments: Counts, votes: Any, positive: float, cast: int) -> Floats:
    """At each vote, the positive share of that user's earlier votes, on top of `positive` out of `cast`."""
    so_far, shares, event = np.zeros((users.max() + 1, 2), np.int32), np.empty(len(users)), np.uint64(0)
    for now in range(len(users)):
        while moments[event] < moments[now]:
            so_far[np.uint64(users[event]), 0] += votes[event] > 0
            so_far[np.uint64(users[event]), 1] += votes[event] != 0
            event += np.uint64(1)
        user = np.uint64(users[now])
        shares[now] = (so_far[user, 0] + positive) / (so_far[user, 1] + cast)
    return shares


def jaccard_earlier(
    users: Counts, items: Counts, moments: Counts, first: Counts, second: Counts, at: Counts
) -> Floats:
    """|A ∩ B| / |A ∪ B| of the items that two users had strictly before `at`; 0 if they had none."""
    import pandas as pd

    is_new = ~pd.Index(users << 32 | items).duplicated()
    users, items, moments = users[is_new], items[is_new], moments[is_new]
    a, b = (count_earlier(users, moments, asked, at) for asked in (first, second))
    few, many = np.where(a < b, [first, second], [second, first])
    starts = np.append(0, np.cumsum(np.bincount(users, minlength=max(few.max(), many.max()) + 1)))
    order = stable_order(users)
    lists = starts, items[order].astype(np.uint32), moments[order]
    shared = _count_shared(*lists, stable_order(many), few, np.minimum(a, b), many, at)
    return shared / np.maximum(a + b - shared, 1)


def stable_order(codes: Counts) -> Counts:
    """A stable argsort of codes below 2³¹, several times faster than numpy's."""
    return np.sort(codes.astype(np.int64) << 32 | np.arange(len(codes))) & 0xFFFFFFFF


@kernel
def _count_shared(
    starts: Counts,
    items: Any,
    moments: Counts,
    order: Counts,
    few: Counts,
    sizes: Counts,
    many: Counts,
    at: Counts,
) -> Counts:
    """Spread each user's items out once, and look the shorter lists up in them: a busy voter costs little.

    `order` groups the pairs by their user with `many`; the other has `sizes` items by then.
    """
    shared, since = np.zeros(len(at), np.int64), np.full(items.max() + 1 if len(items) else 0, _NEVER)
    first = last = 0
    for pair in order:
        if (starts[many[pair]], starts[many[pair] + 1]) != (first, last):
            for event in range(first, last):
                since[items[event]] = _NEVER
            first, last = starts[many[pair]], starts[many[pair] + 1]
            for event in range(first, last):
                since[items[event]] = moments[event]
        count, start = 0, np.uint64(starts[few[pair]])
        for event in range(start, start + np.uint64(sizes[pair])):
            count += since[items[event]] < at[pair]
        shared[pair] = count
    return shared
