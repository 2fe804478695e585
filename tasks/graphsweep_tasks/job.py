"""What each Dask worker holds for the length of a sweep, and the calls that run there."""

import functools
import pickle
import secrets
from collections.abc import Mapping
from typing import Any

import cloudpickle
from distributed import WorkerPlugin, get_worker

from graphsweep_tasks.parcels import Parcel
from graphsweep_tasks.plan import Plan
from graphsweep_tasks.simulate import Simulator
from graphsweep_tasks.spreading import Spreader
from graphsweep_tasks.version import code_version


class WrongVersionError(RuntimeError):
    """A worker's graphsweep is not the driver's, so its trials might not be the same."""


class Job(WorkerPlugin):
    """The study, and the inputs that have come so far. As a plugin, it reaches workers that join late."""

    def __init__(self, plan: Plan, check_version: bool) -> None:
        self.name = f"graphsweep-{secrets.token_hex(8)}"
        self.parcels: dict[str, Parcel] = {}
        self.inputs: dict[str, Any] = {}  # the parcels' values
        self._version = code_version() if check_version else None
        # Kept as bytes, so that a worker of another version gets far enough to say so.
        self._packed = cloudpickle.dumps((plan.code, plan.columns))

    @functools.cached_property
    def simulator(self) -> Simulator:
        if self._version and self._version != code_version():
            raise WrongVersionError(
                f"worker {get_worker().address} has graphsweep {code_version()}, and this machine has "
                f"{self._version}: install the same version on both"
            )
        code, columns = pickle.loads(self._packed)
        return Simulator(
            code.load(), columns, self.inputs, functools.partial(Spreader, self.name, self.parcels)
        )


def run_block(name: str, block: bytes, seconds: float, parcels: Mapping[str, Parcel]) -> bytes:
    """Both ways as bytes: a user's classes exist on a worker only once its study is loaded."""
    job: Any = get_worker().plugins[name]
    simulator = job.simulator
    for fingerprint, parcel in parcels.items():
        job.inputs[fingerprint] = parcel.value
        job.parcels[fingerprint] = parcel
    return pickle.dumps(simulator.run(pickle.loads(block), seconds))
