"""The distinct cells of a column, by a hash table that asks for its memory ahead of time."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from graphsweep.arrays import Words
from graphsweep.bits import HALF_WORD
from graphsweep.compiled import inlined, kernel, prefetch
from graphsweep.graphs.labels import words_of
from graphsweep.randomness import mix
from graphsweep.reading.arrays import string_parts, to_arrow

Codes = NDArray[np.int32]
BATCH = 2**14  # the table must have room for a whole batch of new cells
AHEAD = 12
_LOW = np.uint64(2**32 - 1)


def encode(*columns: pa.ChunkedArray) -> tuple[list[str], Codes]:
    """The distinct texts as they first appear, and the position of each cell among them, column after column.

    `known` holds each text as its length and code, then its bytes. A slot holds half of a text's hash and
    its place in `known`, or 0.
    """
    texts: list[str] = []
    codes, done = np.empty(sum(map(len, columns)), np.int32), 0
    chunks = (chunk for column in columns for chunk in column.chunks)
    slots, known, used = np.zeros(0, np.uint64), np.empty(1, np.uint64), 1
    for batch in (chunk[at : at + BATCH] for chunk in chunks for at in range(0, len(chunk), BATCH)):
        bounds, chars = string_parts(batch)
        words = words_of(chars[bounds[0] : bounds[-1]])
        if len(slots) < 2 * (len(texts) + len(batch)):
            slots = _rehashed(
                slots[slots != 0], np.zeros(4 << (len(texts) + len(batch)).bit_length() - 1, np.uint64)
            )
        if len(known) < (needed := used + 2 * len(batch) + len(words) // 8 + 1):
            known = np.concatenate([known[:used], np.empty(needed, np.uint64)])
        new, used = _look_up(words, bounds - bounds[0], slots, known, used, len(texts), codes[done:])
        texts += batch.take(to_arrow(new)).to_pylist()
        done += len(batch)
    return texts, codes


@kernel
def _look_up(
    words: Words, bounds: Codes, slots: Words, known: Words, used: int, count: int, codes: Codes
) -> tuple[Codes, int]:
    """Fill in the codes. Gives the cells that are new, and how much of `known` is now used."""
    n, mask, first_new = len(bounds) - 1, len(slots) - 1, count
    hashes, new = np.zeros(n + 2 * AHEAD, np.uint32), np.empty(n, np.int32)
    for i in range(n):
        bits = np.uint64(0)
        for at in range(bounds[i], bounds[i + 1], 8):
            bits = mix(bits ^ _word(words, at, bounds[i + 1]))
        hashes[i] = bits
    for i in range(n):
        prefetch(slots, hashes[i + 2 * AHEAD] & mask)
        prefetch(known, np.int64(slots[hashes[i + AHEAD] & mask] & _LOW))
        start, end, slot = bounds[i], bounds[i + 1], hashes[i] & mask
        while slots[slot]:
            place = np.int64(slots[slot] & _LOW)
            if slots[slot] >> HALF_WORD == hashes[i] and known[place] >> HALF_WORD == end - start:
                at, word = int(start), place + 1
                while at < end and known[word] == _word(words, at, end):
                    at, word = at + 8, word + 1
                if at >= end:
                    break
            slot = (slot + 1) & mask
        else:
            place, new[count - first_new] = np.int64(used), i
            slots[slot] = np.uint64(hashes[i]) << HALF_WORD | np.uint64(place)
            known[place] = np.uint64(end - start) << HALF_WORD | np.uint64(count)
            used, count = used + 1, count + 1
            for at in range(start, end, 8):
                known[used] = _word(words, at, end)
                used += 1
        codes[i] = known[place] & _LOW
    return new[: count - first_new], used


@inlined
def _word(words: Words, at: int, end: int) -> Any:
    """The eight bytes from `at`, without those from `end` on."""
    return words[np.uint32(at)] << np.uint64(8 * max(0, at + 8 - end))


@kernel
def _rehashed(old: Words, slots: Words) -> Words:
    for entry in old:
        slot = np.int64(entry >> HALF_WORD) & (len(slots) - 1)
        while slots[slot]:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = entry
    return slots
