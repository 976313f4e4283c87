"""Reach a Dask cluster, and say plainly when that fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fsr.core.errors import FsrError


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """A client of the scheduler at this address, once it has a worker."""
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise FsrError(
            "--scheduler needs Dask. In fsr's checkout, run: pip install '.[cluster]'"
        ) from error
    # Dask would log a lost scheduler with a long traceback, before our own message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FsrError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler` and "
            "give its address, such as tcp://127.0.0.1:8786."
        ) from error
    # Data travels inside its task, large as it may be, so that it outlives a worker that is lost.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError as error:
            raise FsrError(
                f"The scheduler at {scheduler} has no workers. Start some: dask worker {scheduler}"
            ) from error
        yield client
