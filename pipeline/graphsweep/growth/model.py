"""Rich-get-richer growth: pages arrive one at a time, and each links to earlier ones."""

from typing import Annotated

import numpy as np
from pydantic import Field

from graphsweep.bits import divided
from graphsweep.compiled import kernel, prefetch
from graphsweep.errors import InputError
from graphsweep.framework.sources import SizedModel
from graphsweep.graphs.csr import Nodes
from graphsweep.graphs.graph import MAX_ARCS, EdgeRows, Graph, Origin
from graphsweep.parameters import Share
from graphsweep.randomness import Key, Rng, below, draw, key_from, unit

LINKS_AHEAD = 192  # how long before it is copied a link is fetched from memory
PAGES_ABREAST = 128


class Growth(SizedModel):
    """The keys and the sampler of both growth models.

    Every page makes equally many links, so a random page's random link is a random link, and a page is
    its target in proportion to its in-links: copying is preferential attachment, in law.
    """

    n: Annotated[int, Field(ge=2, le=10**9)]
    """The number of nodes."""
    uniform_share: Share
    """The chance p that a link goes to an earlier page chosen uniformly."""
    links: Annotated[int, Field(ge=1, le=1000)] = 1
    """The links that each page makes, independently. Two to the same page are one arc."""
    directed: bool = True
    """Keep the links' direction. They all lead to earlier pages, so a walk or rewiring needs false."""

    @property
    def is_directed(self) -> bool:  # type: ignore[override]
        return self.directed

    @property
    def expected_edges(self) -> float:
        return (self.n - 1) * self.links

    def generate(self, key: Key) -> Graph:
        if 2 * self.expected_edges > MAX_ARCS:
            raise InputError(
                f"n × links = {self.n * self.links:,} passes the limit of {MAX_ARCS // 2:,} edges"
            )
        targets = link_targets(self.n, self.links, self.uniform_share, key)[self.links :]
        if self.links == 1 and self.directed:  # the targets are the neighbour lists as they stand
            return Graph(np.arange(-1, self.n, dtype=np.int32).clip(0), targets, directed=True)
        pages = np.repeat(np.arange(1, self.n, dtype=np.int32), self.links)
        if not self.directed:
            return Graph.from_edges(self.n, pages, targets)
        indptr, indices = np.zeros(self.n + 1, np.int32), np.empty_like(targets)
        _sort_lists(targets.reshape(-1, self.links), indptr[2:], indices)
        repeats = len(targets) - int(indptr[-1])
        rows = EdgeRows(pages, targets) if repeats else None
        return Graph(indptr, indices[: indptr[-1]], directed=True, rows=rows, origin=Origin(0, repeats))


def grow_graph(n: int, uniform_share: float, *, links: int = 1, rng: Rng = None) -> Graph:
    """A directed graph of the copying model, which is also that of preferential attachment.

    Nodes are numbered in order of arrival. Each link goes, with probability p = `uniform_share`, to a
    uniformly chosen earlier page, and otherwise to where a link of such a page goes. The first page has
    no link: whoever copies it links to it. In-degrees have a tail with exponent 1 + 1/(1 − p)
    (Easley and Kleinberg, Networks, Crowds, and Markets, 2010, chapter 18).

    >>> grow_graph(5, uniform_share=0, rng=1).in_degrees.tolist()
    [4, 0, 0, 0, 0]
    """
    keys = {"model": "copying", "n": n, "uniform_share": uniform_share, "links": links}
    return Growth.checked(keys).generate(key_from(rng))


def link_targets(n: int, links: int, uniform_share: float, key: Key) -> Nodes:
    """Where each link goes, page by page. The first page's stand-in links go to itself."""
    targets = np.zeros(n * links, np.int32)  # numpy's arrays get huge pages, and numba's do not
    _choose(targets, links, uniform_share, key)
    _copy(targets)
    return targets


@kernel
def _choose(targets: Nodes, links: int, uniform_share: float, key: Key) -> None:
    """Each link's page, or ~i if it copies link i. One flat loop with no branch becomes vector code."""
    for link in range(links, len(targets)):
        page = divided(link, links)[0]
        uniform = unit(draw(key, 2 * link)) < uniform_share
        chosen = below(draw(key, 2 * link + 1), page if uniform else page * links)
        targets[np.uint32(link)] = chosen if uniform else ~chosen


@kernel
def _copy(targets: Nodes) -> None:
    """Put link i's page in place of each ~i. Other links copy themselves, which needs no branch."""
    for link in range(len(targets)):
        prefetch(targets, max(0, ~targets[np.uint32(min(link + LINKS_AHEAD, len(targets) - 1))]))
        copies = targets[link] >> 31  # all ones or all zeros
        targets[link] = targets[np.uint32(link + ((~targets[link] - link) & copies))]


@kernel
def _sort_lists(targets: Nodes, ends: Nodes, indices: Nodes) -> None:
    """Write each row of `targets` to `indices`, rising and without repeats, and note where it ends.

    Many rows go through one insertion sort side by side, as vector code.
    """
    pages, links = targets.shape
    ranked, kept = np.zeros((links, PAGES_ABREAST), np.int32), 0
    for first in range(0, pages, PAGES_ABREAST):
        block, block_ends = targets[first : first + PAGES_ABREAST], ends[first:]
        for new in range(links):
            for page in range(len(block)):
                ranked[new, page] = block[page, new]
            for old in range(new):
                for page in range(PAGES_ABREAST):
                    one, other = ranked[old, page], ranked[new, page]
                    ranked[old, page], ranked[new, page] = min(one, other), max(one, other)
        for page in range(len(block)):
            previous = -1
            for rank in range(links):
                indices[np.uint32(kept)] = target = ranked[rank, page]
                kept += target != previous
                previous = target
            block_ends[page] = kept
