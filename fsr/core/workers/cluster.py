"""A Dask cluster, and the ways in which it can fail."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import fsr
from fsr.core.code import source_digest
from fsr.core.errors import FsrError
from fsr.core.extras import import_extra

Outcome = TypeVar("Outcome")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 30
_SECONDS_BETWEEN_LOOKS = 2
_RUN_AGAIN = "and run again: finished features are in the cache."


@dataclass(frozen=True)
class Cluster:
    address: str
    client: Any

    def count_threads(self) -> int:
        with explaining_loss(OSError):
            return sum(self.client.nthreads().values())

    def executor(self) -> Executor:
        return self.client.get_executor(pure=False)

    def result(self, future: Future[Outcome]) -> Outcome:
        """Dask itself would wait for ever for a new worker, once the last one is gone."""
        while not wait([future], _SECONDS_BETWEEN_LOOKS).done and not future.done():
            if not self.count_threads():
                logging.getLogger(__name__).warning(
                    "The cluster has lost its last worker. Waiting %d seconds for another.",
                    _SECONDS_FOR_A_WORKER,
                )
                self.require_workers()
        return future.result()

    @contextmanager
    def holding(self, function: Callable[[Any], Outcome]) -> Iterator[Callable[[Any], Outcome]]:
        """A light stand-in for a function that carries much data.

        The scheduler hands a plugin to each worker once, also to one that joins later.
        """
        from distributed import WorkerPlugin

        class Delivery(WorkerPlugin):
            def __init__(self, function: Callable[[Any], Outcome]) -> None:
                self.name, self.function = f"fsr-{uuid4().hex}", function

        delivery = Delivery(function)
        with explaining_loss(OSError):
            self.client.register_plugin(delivery)
        try:
            yield partial(_call_delivered, delivery.name)
        finally:
            with suppress(OSError):
                self.client.unregister_worker_plugin(delivery.name)

    def require_workers(self) -> None:
        with explaining_loss(OSError):
            try:
                self.client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            except TimeoutError as error:
                raise FsrError(
                    f"The scheduler at {self.address} has no workers. Start some with "
                    f"`dask worker {self.address}`, {_RUN_AGAIN}"
                ) from error
            # Another version's features would enter the cache as this one's.
            versions = self.client.run(_version, on_error="return")
        for worker, version in versions.items():
            if version != _version():
                found = f"fsr {version}" if isinstance(version, str) else "no fsr that works"
                raise FsrError(
                    f"The worker at {worker} has {found}, but this is fsr {_version()}. "
                    "Install the same version on every machine, and restart the workers."
                )


def _call_delivered(name: str, item: object) -> Any:
    from distributed import get_worker

    delivery: Any = get_worker().plugins[name]
    return delivery.function(item)


def _version() -> str:
    """With a digest, since two checkouts of one version may differ."""
    return f"{fsr.__version__} ({source_digest('fsr.experiments')[:7]})"


@contextmanager
def explaining_loss(*others: type[Exception]) -> Iterator[None]:
    """Put a message in the place of Dask's own errors, and of `others`."""
    try:
        yield
    except Exception as error:
        is_dask_s = type(error).__module__.startswith("distributed")
        if is_dask_s or isinstance(error, (CancelledError, *others)):
            raise FsrError(
                f"The cluster lost the work ({type(error).__name__}). Check the scheduler and "
                f"its workers, {_RUN_AGAIN}"
            ) from error
        raise


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler is at this address, once it has a worker."""
    import_extra("distributed", "cluster", "--scheduler names a Dask cluster")
    import dask
    from distributed import Client

    # Dask would log a lost scheduler with a long traceback, before our own message.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FsrError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler` and "
            "give its address, such as tcp://127.0.0.1:8786."
        ) from error
    # Data travels inside its task, large as it may be, so that it outlives a worker that is lost.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        cluster = Cluster(address, client)
        cluster.require_workers()
        yield cluster
