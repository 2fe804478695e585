"""Labels that look alike. They stay as written; only those that no reader could tell apart are one node."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.graphs.labels import LabelledEdges, objects

LABELS_COMPARED = 2000  # slips are made in files typed by hand


def as_seen(label: str) -> str:
    """One spelling for accents stored either way, and for no-break spaces."""
    return label if label.isascii() else unicodedata.normalize("NFC", label).replace("\u00a0", " ")


def loosely(label: str) -> str:
    """Without what spreadsheets and typists change: letter case, punctuation's style, and a number's zeros.

    >>> loosely("007") == loosely("7.0"), loosely("O’Neil.") == loosely("o'neil")
    (True, True)
    """
    plain = _folded(label).rstrip(".")
    number = (plain[:1] == "0" or "." in plain) and re.fullmatch(r"0*(\d+?)(?:\.0+)?", plain)
    return number[1] if number else plain


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("–", "-")


def with_spellings_settled(edges: LabelledEdges) -> LabelledEdges:
    """Merge labels that look the same, and point out a pair that may be a slip."""
    labels = edges.labels.tolist()
    if not "".join(labels).isascii() and len(set(map(as_seen, labels))) < len(labels):
        edges = _merged(edges)
    return replace(edges, notes=(*edges.notes, *spelling_notes(edges.labels[:LABELS_COMPARED], "nodes")))


def spelling_notes(labels: NDArray[Any], plural: str) -> list[str]:
    """The first two labels that look alike, if any do. Among very many, only letter case is compared."""
    texts = labels.tolist()
    if len(texts) > LABELS_COMPARED:
        plain = list(map(str.casefold, texts))
    else:  # as `loosely` spells them, but mostly in one call
        plain = _folded("\0".join(texts)).split("\0")
        plain = [loosely(one) if "." in one or one[:1] == "0" else one for one in plain]
    if len(set(plain)) == len(plain):
        return []
    seen: dict[str, str] = {}
    for key, label in zip(plain, texts, strict=False):
        if (other := seen.setdefault(key, label)) != label:
            return [f"{other!r} and {label!r} are different {plural}"]
    return []


def _merged(edges: LabelledEdges) -> LabelledEdges:
    kept = {as_seen(label): label for label in sorted(edges.labels.tolist(), reverse=True)}
    position = {seen: index for index, seen in enumerate(kept)}
    moved = np.array([position[as_seen(label)] for label in edges.labels.tolist()], np.int32)
    notes = (*edges.notes, "labels that differ only in invisible ways merged")
    labels = objects(list(kept.values()))
    return replace(edges, labels=labels, tails=moved[edges.tails], heads=moved[edges.heads], notes=notes)
