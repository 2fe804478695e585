"""Sharing the pieces of one trial with workers that have nothing else to do.

The trial's own worker keeps computing, and never depends on the others: a chunk that is late or lost, it
computes itself. So there is no deadlock, and a helper's death costs only time.
"""

import math
import pickle
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle
from distributed import Client, Event, Future, get_client, get_worker

from graphsweep.framework.trial import Stopwatch
from graphsweep_tasks.parcels import Parcel, send

T = TypeVar("T")

WORTH_SHARING = 0.1  # seconds of work left; and the least time between looks for idle workers
CHUNK_SECONDS = 0.04, 0.5  # the least and the most that a chunk should take
CHUNKS_PER_HELPER = 2  # one running and one waiting, so that a helper is never idle
PATIENCE = 2.0  # seconds beyond its expected time that a helper gets for a chunk


def pause_between_looks(age: float, workers: int) -> float:
    """Asking the scheduler about its workers takes CPU from trials, so a long job asks less often."""
    return max(WORTH_SHARING * max(1, workers / 20), min(age / 10, 1.0))


def spare_workers(job: str, client: Client) -> Event:
    """Set by the driver while it has no block for some worker."""
    return Event(f"{job}-spare", client)


@dataclass
class _Chunk:
    pieces: Sequence[Any]
    results: list[Any] | None = None
    future: Future | None = None
    helper: str = ""


class Spreader:
    """The `Mapper` of one trial."""

    def __init__(self, job: str, inputs: Mapping[str, Parcel], stopwatch: Stopwatch) -> None:
        self.job, self.stopwatch, self._inputs = job, stopwatch, inputs
        self._sent: dict[int, tuple[Any, Future]] = {}  # holding the object keeps its id from being reused
        self._started = time.perf_counter()
        self._next_look = self._started + WORTH_SHARING / 2

    def __call__(self, function: Callable[..., T], pieces: Sequence[Any], *shared: Any) -> Iterator[T]:
        pieces = pieces if isinstance(pieces, range) else list(pieces)  # an array, say, has no truth value
        for done, piece in enumerate(pieces, 1):
            before = time.perf_counter()
            result = function(*shared, piece)
            seconds = time.perf_counter() - before
            yield result
            if seconds * (len(pieces) - done) > WORTH_SHARING and (helpers := self.idle_workers()):
                yield from _Sharing(self, function, shared, pieces[done:], seconds, helpers).results()
                return

    def idle_workers(self) -> list[str]:
        if time.perf_counter() < self._next_look:
            return []
        client = get_client()
        tasks = client.processing() if spare_workers(self.job, client).is_set() else {}
        now = time.perf_counter()
        self._next_look = now + pause_between_looks(now - self._started, len(tasks))
        return [worker for worker, keys in tasks.items() if not keys and worker != get_worker().address]

    def reference(self, shared: Any) -> Future:
        """How a helper finds a shared object, which it fetches only once."""
        if id(shared) not in self._sent:
            key = next((each.key for each in list(self._inputs.values()) if each.value is shared), None)
            self._sent[id(shared)] = shared, Future(key, get_client()) if key else send(shared, get_client())
        return self._sent[id(shared)][1]


class _Sharing:
    """One call of a mapper, from the moment that helpers were found."""

    def __init__(
        self,
        spreader: Spreader,
        function: Callable[..., Any],
        shared: Sequence[Any],
        pieces: Sequence[Any],
        piece_seconds: float,
        helpers: list[str],
    ) -> None:
        self._spreader, self._function, self._shared = spreader, function, shared
        self._pieces, self._piece_seconds, self._helpers = pieces, piece_seconds, set(helpers)
        self._chunks: deque[_Chunk] = deque()

    def results(self) -> Iterator[Any]:
        try:
            while self._pieces or self._chunks:
                self._keep_helpers_busy()
                head = self._chunks[0] if self._chunks else None
                is_ready = head and (head.future is None or head.future.done())
                # The bound on chunks held is the bound on memory.
                if not is_ready and self._pieces and len(self._chunks) < 8 * (len(self._helpers) + 1):
                    self._chunks.append(own := self._next_chunk())
                    own.results = self._compute(own)
                else:
                    yield from self._collect(self._chunks.popleft())
        finally:
            get_client().cancel([chunk.future for chunk in self._chunks if chunk.future])

    def _keep_helpers_busy(self) -> None:
        if not self._pieces:
            return
        self._helpers.update(self._spreader.idle_workers())
        busy = [chunk.helper for chunk in self._chunks if chunk.future and not chunk.future.done()]
        for helper in self._helpers:
            for _ in range(CHUNKS_PER_HELPER - busy.count(helper)):
                if len(self._pieces) > 1 and len(self._chunks) < 8 * (len(self._helpers) + 1):
                    self._chunks.append(self._send(self._next_chunk(), helper))

    def _next_chunk(self) -> _Chunk:
        # Chunks shrink toward the end, so that everyone finishes together.
        share = self._piece_seconds * len(self._pieces) / (6 * (len(self._helpers) + 1))
        size = math.ceil(min(max(share, CHUNK_SECONDS[0]), CHUNK_SECONDS[1]) / self._piece_seconds)
        chunk, self._pieces = _Chunk(self._pieces[:size]), self._pieces[size:]
        return chunk

    def _send(self, chunk: _Chunk, helper: str) -> _Chunk:
        try:
            call = cloudpickle.dumps((self._function, chunk.pieces))
            shared = [self._spreader.reference(each) for each in self._shared]
        except (TypeError, pickle.PicklingError):  # it runs on one worker, so it must not fail on two
            chunk.results = self._compute(chunk)
            return chunk
        key = f"pieces-{secrets.token_hex(8)}"
        chunk.helper = helper
        chunk.future = get_client().submit(
            run_pieces, self._spreader.job, call, *shared, key=key, workers=[helper]
        )
        return chunk

    def _compute(self, chunk: _Chunk) -> list[Any]:
        before = time.perf_counter()
        results = [self._function(*self._shared, piece) for piece in chunk.pieces]
        self._piece_seconds = max(1e-6, (time.perf_counter() - before) / len(results))
        return results

    def _collect(self, chunk: _Chunk) -> list[Any]:
        if chunk.future is None:
            return chunk.results or []
        expected = CHUNKS_PER_HELPER * self._piece_seconds * len(chunk.pieces)
        try:
            results, seconds = chunk.future.result(timeout=2 * expected + PATIENCE)
        except Exception:  # if the fault is in the piece, computing it here raises it again
            chunk.future.cancel()
            self._helpers.discard(chunk.helper)
            return self._compute(chunk)
        self._spreader.stopwatch.add(seconds)
        return results


def run_pieces(job: str, call: bytes, *parcels: Parcel) -> tuple[list[Any], float]:
    """On a helper: the results of a chunk, and the CPU seconds that they took."""
    _ = get_worker().plugins[job].simulator  # type: ignore[attr-defined]  # loads the study's classes
    shared = [each.value for each in parcels]
    function, pieces = pickle.loads(call)
    before = time.thread_time()
    return [function(*shared, piece) for piece in pieces], time.thread_time() - before
