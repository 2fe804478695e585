"""How a large object travels to a worker."""

import pickle
import secrets
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np
from distributed import Client, Future
from numpy.typing import NDArray

ALIGNMENT = 16  # bytes, as numpy allocates
READY_SECONDS = 1  # the wait for a worker that is paused or gone; sending may take longer


class Parcel:
    """Unpickled once per worker, and only on use: a user's classes exist there once the study is loaded."""

    def __init__(self, key: str, pickled: bytes, buffers: Sequence[Any]) -> None:
        self.key, self._pickled, self._buffers = key, pickled, buffers

    @cached_property
    def value(self) -> Any:
        self._buffers = list(map(_aligned, self._buffers))
        return pickle.loads(self._pickled, buffers=self._buffers)

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.key, self._pickled, list(map(pickle.PickleBuffer, self._buffers)))


def _aligned(buffer: Any) -> NDArray[np.uint8]:
    """Dask leaves the first and the small arrays at any offset in its message, where a kernel would crash."""
    array = np.frombuffer(buffer, np.uint8)
    return array if array.ctypes.data % ALIGNMENT == 0 else array.copy()


def send(value: Any, client: Client, worker: str | None = None) -> Future:
    """Put a parcel on one worker, without copying its arrays. Others fetch it when a task needs it."""
    key = f"parcel-{secrets.token_hex(8)}"
    buffers: list[pickle.PickleBuffer] = []
    pickled = cloudpickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    parcel = Parcel(key, pickled, [each.raw() for each in buffers])
    return client.scatter({key: parcel}, workers=worker, timeout=READY_SECONDS)[key]
