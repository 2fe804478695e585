"""Feeding blocks of trials to Dask workers, and carrying on when some of them die."""

import math
import pickle
import queue
import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from graphsweep.errors import RunStoppedError
from graphsweep_tasks.job import Job, WrongVersionError, run_block
from graphsweep_tasks.plan import Plan
from graphsweep_tasks.shipping import Shipper
from graphsweep_tasks.simulate import Failure, Finished
from graphsweep_tasks.spreading import pause_between_looks, spare_workers
from graphsweep_tasks.work import Backlog, Work

POLL_SECONDS = 0.1
# A block is long enough to hide its overhead, and short enough that a kill loses a twentieth of the run.
BLOCK_SECONDS = 0.5, 60.0
DRIVER_SECONDS_PER_BLOCK = 0.02  # an upper estimate: with many workers, blocks grow to keep the driver ahead
MOST_STRIKES = 3  # deaths before a trial is given up, and trials given up before its point is
KILLER = f"the worker died {MOST_STRIKES} times while running this trial (out of memory or time?)"
SCHEDULER_LOST = "the connection to the Dask scheduler was lost"
ABANDONED = f"not run: {MOST_STRIKES} trials of this point killed their workers"


class Cluster(Protocol):
    """Somewhere that Dask workers run."""

    client: Client
    patience: float  # seconds to go on waiting while there is no worker
    is_this_install: bool  # so there is no version to compare

    def tend(self, wanted: int) -> None:
        """Called often: start or replace workers, knowing that `wanted` could be kept busy."""

    def why_no_workers(self) -> str: ...


@dataclass(frozen=True)
class _Flight:
    block: list[Work]
    worker: str


class Dispatcher:
    """Keeps exactly one block on each worker thread, so it knows what a dead worker was running."""

    def __init__(self, cluster: Cluster, plan: Plan, stop: threading.Event) -> None:
        self._cluster, self._client, self._stop = cluster, cluster.client, stop
        self._job = Job(plan, check_version=not cluster.is_this_install)
        self._shipper = Shipper(cluster.client, plan.data)
        self._flights: dict[Future, _Flight] = {}
        self._landed: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._threads: dict[str, int] = {}
        self._free: list[str] = []
        self._killers: Counter[int] = Counter()
        self._started = self._last_had_workers = time.monotonic()
        self._next_poll = self._rate = 0.0  # the rate is in trials per second on one thread
        self._is_spare = False

    def __enter__(self) -> "Dispatcher":
        try:
            self._client.register_plugin(self._job, name=self._job.name)
        except Exception as error:  # Dask passes a worker's ImportError on as a plain Exception
            self.__exit__()  # or each worker that joins a shared cluster would die of it
            raise RunStoppedError(
                f"the workers cannot load the sweep. Is graphsweep there? {error}"
            ) from None
        return self

    def __exit__(self, *_: object) -> None:
        if not self._cluster.is_this_install and self._client.status == "running":  # workers may outlive us
            with suppress(Exception):
                self._client.cancel(list(self._flights))
                self._client.unregister_worker_plugin(self._job.name)

    def run(self, backlog: Backlog) -> Iterator[Finished]:
        self._backlog = backlog
        try:
            yield from self._run()
        except Exception as error:
            if isinstance(error, CommClosedError) or self._client.status != "running":
                raise RunStoppedError(SCHEDULER_LOST) from error
            raise

    def _run(self) -> Iterator[Finished]:
        while self._backlog.trials or self._flights:
            if self._stop.is_set():
                raise RunStoppedError("interrupted")
            finished = self._poll() if time.monotonic() >= self._next_poll else []
            finished += self._fill()
            with suppress(queue.Empty):
                finished += self._land(self._landed.get(timeout=POLL_SECONDS))
            finished += self._fill()  # before storing, so that the worker does not wait for the disk
            yield from finished

    @property
    def _block_seconds(self) -> float:
        by_age = min(max((time.monotonic() - self._started) / 20, BLOCK_SECONDS[0]), BLOCK_SECONDS[1])
        return max(by_age, DRIVER_SECONDS_PER_BLOCK * sum(self._threads.values()))

    def _fill(self) -> list[Finished]:
        finished = []
        while self._free and self._backlog.trials:
            # Toward the end a block is a share of what is left, so that all workers finish together.
            share = max(
                math.ceil(self._backlog.trials / (2 * sum(self._threads.values()))), int(self._rate / 20)
            )
            block = self._backlog.take(max(1, int(self._rate * self._block_seconds)), share)
            block, abandoned = self._without_killers(block)
            finished += [Finished(None, 0, abandoned, [])] if abandoned else []
            if block:
                finished += self._submit(block, self._free.pop())
        if self._is_spare != bool(self._free):
            self._is_spare, event = bool(self._free), spare_workers(self._job.name, self._client)
            event.set() if self._is_spare else event.clear()
        return finished

    def _submit(self, block: list[Work], worker: str) -> list[Finished]:
        try:
            parcels = self._shipper.lacking(worker, block)
        except (OSError, KeyError):  # the second is how a scheduler says that it has no such worker
            return self._undelivered(_Flight(block, worker))
        arguments = self._job.name, cloudpickle.dumps(block), 1.5 * self._block_seconds, parcels
        future = self._client.submit(
            run_block, *arguments, key=f"block-{secrets.token_hex(8)}", workers=[worker]
        )
        self._flights[future] = _Flight(block, worker)
        future.add_done_callback(self._landed.put)
        return []

    def _land(self, future: Future) -> list[Finished]:
        if future not in self._flights:
            return []
        try:
            finished: Finished = pickle.loads(future.result(timeout=POLL_SECONDS))
        except TimeoutError:  # its worker has died since; the next poll will see to it
            future.add_done_callback(self._landed.put)
            return []
        except KilledWorker:
            return self._lose(future)
        except CancelledError:  # the last holder of its input died
            return self._undelivered(self._flights.pop(future))
        except WrongVersionError as error:
            raise RunStoppedError(str(error)) from None
        except Exception as error:
            worker = self._flights[future].worker
            raise RunStoppedError(f"worker {worker} could not run a block: {error!r}") from error
        flight = self._flights.pop(future)
        self._free.append(flight.worker)
        self._shipper.delivered(flight.worker, flight.block)
        future.release()
        self._backlog.put_back(finished.unfinished)
        self._rate = (finished.trials + len(finished.failures)) / max(finished.seconds, 1e-4)
        return [finished]

    def _poll(self) -> list[Finished]:
        """Notice the workers that have joined or gone."""
        self._cluster.tend(self._wanted_threads())
        if self._client.status != "running":
            raise RunStoppedError(SCHEDULER_LOST)
        self._threads, now = self._client.nthreads(), time.monotonic()
        self._next_poll = now + pause_between_looks(now - self._started, len(self._threads))
        if self._threads:
            self._last_had_workers = now
        elif now - self._last_had_workers > self._cluster.patience:
            raise RunStoppedError(
                f"no workers for {self._cluster.patience:g} s: {self._cluster.why_no_workers()}"
            )
        self._shipper.keep_only(self._threads)
        lost = [future for future, flight in self._flights.items() if flight.worker not in self._threads]
        finished = [each for future in lost for each in self._lose(future)]
        self._free = list(
            (Counter(self._threads) - Counter(each.worker for each in self._flights.values())).elements()
        )
        return finished

    def _wanted_threads(self) -> int:
        """One for each ten seconds of work left, and one to help each trial that is running."""
        queued = self._backlog.trials
        return 2 * len(self._flights) + (
            min(queued, math.ceil(queued / self._rate / 10)) if self._rate else queued
        )

    def _undelivered(self, flight: _Flight) -> list[Finished]:
        """A block is not to blame if its worker lives: that may be paused, or another may have died."""
        if flight.worker not in self._client.nthreads():
            return self._retry(flight.block)
        self._backlog.put_back(flight.block)
        return []

    def _lose(self, future: Future) -> list[Finished]:
        future.cancel()
        return self._retry(self._flights.pop(future).block)

    def _retry(self, block: list[Work]) -> list[Finished]:
        """Run a dead worker's block again in halves, until one trial is left to blame."""
        trials = sum(map(len, block))
        if trials == 1 and block[0].strikes + 1 >= MOST_STRIKES:
            point = block[0].points[0].id
            self._killers[point] += 1
            return [Finished(None, 0, [Failure(point, block[0].replicates, KILLER)], [])]
        self._backlog.put_back_halved(block)
        return []

    def _without_killers(self, block: list[Work]) -> tuple[list[Work], list[Failure]]:
        given_up = {point for point, count in self._killers.items() if count >= MOST_STRIKES}
        if not given_up:
            return block, []
        kept = [
            replace(work, points=[each for each in work.points if each.id not in given_up]) for work in block
        ]
        failures = [
            Failure(p.id, work.replicates, ABANDONED)
            for work in block
            for p in work.points
            if p.id in given_up
        ]
        return [work for work in kept if work], failures
