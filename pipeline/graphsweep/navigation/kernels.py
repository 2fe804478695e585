"""Kernels of greedy routing: on a lattice that is never built, and on a graph laid on a ring."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphsweep.arrays import Counts
from graphsweep.compiled import inlined, kernel
from graphsweep.graphs.csr import Nodes
from graphsweep.navigation.lattice import Lattice, Point, axis_distance, distance, lattice_step
from graphsweep.navigation.links import (
    LANES,
    TRIES,
    Bands,
    empty_lanes,
    get,
    length_bands,
    long_link,
    put,
    try_links,
)
from graphsweep.randomness import Key, below, branch, draw

Ends = NDArray[np.int64]  # [route, source or target, axis]

LOST = -1  # in place of the hops of a route that did not arrive
GAVE_UP = -2
IN_TURN = 32  # routes on a ring that hop in turn, so that their waits overlap
VECTOR = 8  # lanes in the widest vector: a remainder would be done one by one
FEW = 3  # so many messages go faster one after another than in lanes

# The message in each lane. `left` is its distance from the target, and `taken` its hops so far.
MESSAGES = np.dtype(
    [
        *((name, "i8", (3, LANES)) for name in ("target", "best")),
        *((name, "i8", LANES) for name in ("route", "taken", "left")),
    ]
)


@kernel
def route_ends(side: int, dimension: int, key: Key, routes: int) -> Ends:
    """Two distinct random nodes for each route."""
    ends = np.zeros((routes, 2, 3), np.int64)
    for route in range(routes):
        own, counter, distinct = branch(key, route), 0, False
        while not distinct:
            for axis in range(dimension):
                ends[route, 0, axis] = below(draw(own, counter), side)
                ends[route, 1, axis] = below(draw(own, counter + 1), side)
                distinct |= ends[route, 0, axis] != ends[route, 1, axis]
                counter += 2
    return ends


def lattice_hops(lattice: Lattice, key: Key, ends: Ends, max_hops: int, give_up: bool) -> Counts:
    """The hops of each route. With `give_up`, the first to pass `max_hops` ends the work."""
    if not lattice.long_links:
        hops = lattice_distances(lattice, ends)
        return np.where(hops <= max_hops, hops, GAVE_UP if give_up else LOST)
    lanes, sent = empty_lanes(TRIES), empty_lanes(MESSAGES)
    return _route(lattice, length_bands(lattice), key, lanes, sent, ends, max_hops, give_up)


def lattice_distances(lattice: Lattice, ends: Ends) -> Counts:
    gaps = abs(ends[:, 0] - ends[:, 1])
    return (np.minimum(gaps, lattice.side - gaps) if lattice.periodic else gaps).sum(axis=1)


@kernel
def _route(
    lattice: Lattice, bands: Bands, key: Key, lanes: Any, sent: Any, ends: Ends, max_hops: int, give_up: bool
) -> Counts:
    hops, count, started = np.full(len(ends), GAVE_UP), 0, 0
    while count or started < len(ends):
        # One at first, and more as they arrive, so that giving up is quick.
        while started < len(ends) and count < min(max(1, VECTOR * (started - count)), LANES):
            _load(lanes, sent, count, started, _end(ends, started, 0), _end(ends, started, 1), 0)
            count, started = count + 1, started + 1
        if count > FEW:
            _forward(lattice, bands, key, lanes, sent, count, max_hops)
        else:
            _forward_singly(lattice, bands, key, lanes, sent, count, max_hops)
        for lane in range(count - 1, -1, -1):
            if sent.left[lane] == 0 or sent.taken[lane] == max_hops:
                if sent.left[lane] and give_up:
                    return hops
                hops[sent.route[lane]], count = LOST if sent.left[lane] else sent.taken[lane], count - 1
                node, target = get(lanes.node, count), get(sent.target, count)
                _load(lanes, sent, lane, sent.route[count], node, target, sent.taken[count])
    return hops


@inlined
def _end(ends: Ends, route: int, end: int) -> Point:
    return ends[route, end, 0], ends[route, end, 1], ends[route, end, 2]


@inlined
def _load(lanes: Any, sent: Any, lane: int, route: int, node: Point, target: Point, taken: int) -> None:
    """Put a message in a lane, at the beginning of a hop."""
    put(lanes.node, lane, node)
    put(sent.target, lane, target)
    sent.route[lane], sent.taken[lane], lanes.link[lane], lanes.retry[lane] = route, taken, 0, 0


@kernel
def _forward(
    lattice: Lattice, bands: Bands, key: Key, lanes: Any, sent: Any, count: int, max_hops: int
) -> None:
    """Move the messages in `count` lanes on, until one of them arrives or has used up its hops."""
    padded, ended = -(-count // VECTOR) * VECTOR, False
    while not ended:
        try_links(lattice, bands, key, lanes, padded)
        for lane in range(padded):
            _weigh_link(lattice, lanes, sent, lane)
        for lane in range(count):
            ended |= (sent.left[lane] == 0) | (sent.taken[lane] == max_hops)


@kernel
def _forward_singly(
    lattice: Lattice, bands: Bands, key: Key, lanes: Any, sent: Any, count: int, max_hops: int
) -> None:
    """Move each message on until it arrives or has used up its hops. A hop that was begun is made afresh."""
    for lane in range(count):
        node, target, taken = get(lanes.node, lane), get(sent.target, lane), sent.taken[lane]
        left = distance(lattice, node, target)
        while left and taken < max_hops:
            best, left = lattice_step(lattice, node, target), left - 1
            for link in range(lattice.long_links):
                contact = long_link(lattice, bands, key, node, link)
                if distance(lattice, contact, target) < left:
                    best, left = contact, distance(lattice, contact, target)
            node, taken = best, taken + 1
        sent.left[lane], sent.taken[lane] = left, taken


@inlined
def _weigh_link(lattice: Lattice, lanes: Any, sent: Any, lane: int) -> None:
    """Keep the best contact so far, and hop to it if that was the node's last link."""
    node, contact, target = get(lanes.node, lane), get(lanes.contact, lane), get(sent.target, lane)
    best, link, drawn = get(sent.best, lane), lanes.link[lane], 1 - lanes.retry[lane]
    if link == 0:
        best = lattice_step(lattice, node, target)
    if drawn & (distance(lattice, contact, target) < distance(lattice, best, target)):
        best = contact
    hop = link + drawn == lattice.long_links
    node = best if hop else node
    put(sent.best, lane, best)
    put(lanes.node, lane, node)
    lanes.link[lane], sent.left[lane] = 0 if hop else link + drawn, distance(lattice, node, target)
    sent.taken[lane] += hop


@kernel
def ring_hops(indptr: Nodes, indices: Nodes, ends: Ends, max_hops: int) -> Counts:
    """The hops of each route, where the nearest contact may be no nearer than the node itself.

    A route that comes back to a node would circle for ever. Brent's method notices that.
    """
    hops, nodes, landmarks = np.full(len(ends), LOST), ends[:, 0, 0].copy(), np.empty(len(ends), np.int64)
    for first in range(0, len(ends), IN_TURN):
        going = np.arange(first, min(first + IN_TURN, len(ends)))
        count, taken = len(going), 0
        while count and taken < max_hops:
            routes, count = going[:count], 0
            for route in routes:
                if taken & (taken - 1) == 0:
                    landmarks[route] = nodes[route]
                nodes[route] = node = _nearest_contact(indptr, indices, nodes[route], ends[route, 1, 0])
                if node == ends[route, 1, 0]:
                    hops[route] = taken + 1
                elif node != landmarks[route]:
                    going[count], count = route, count + 1
            taken += 1
    return hops


@inlined
def _nearest_contact(indptr: Nodes, indices: Nodes, node: int, target: int) -> int:
    ring = Lattice(len(indptr) - 1, 1, True, 0.0, 0)
    nearest = ring.side << 32 | node  # a gap and its contact in one number, so that there is no branch
    for arc in range(np.uint32(indptr[np.uint32(node)]), np.uint32(indptr[np.uint32(node + 1)])):
        contact = indices[np.uint32(arc)]
        nearest = min(nearest, axis_distance(ring, contact, target) << 32 | contact)
    return nearest & 0xFFFFFFFF
