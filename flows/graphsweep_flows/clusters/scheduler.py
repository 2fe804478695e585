"""A Dask scheduler inside the driver, for workers that graphsweep starts itself.

It talks TLS even on loopback, since a Dask port runs any code that reaches it, and a login node has
other users. The keys are made for one run.
"""

import logging
import pickle
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from distributed import Client, LocalCluster, Security

# graphsweep places every block itself, and tells the user of a death in its own words.
DASK_SETTINGS: dict[str, object] = {
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.worker-ttl": None,  # a closed socket tells of a death; silence is only a long call
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # These feed the dashboard, which is off. At their usual rates they take 1% of a core in each process.
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.large-graph-warning-threshold": "1TB",
}


@contextmanager
def own_scheduler(host: str) -> Iterator[tuple[Client, bytes]]:
    """A client of a new scheduler, and the invitation that lets a worker join it. Keep that secret."""
    security = Security.temporary()
    with dask.config.set(DASK_SETTINGS):
        scheduler = LocalCluster(
            n_workers=0,
            processes=False,
            host=host,
            protocol="tls://",
            security=security,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        )
    with scheduler, Client(scheduler, set_as_default=False, direct_to_workers=True) as client:
        yield client, pickle.dumps((scheduler.scheduler_address, security, DASK_SETTINGS))
