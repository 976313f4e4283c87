"""Run independent pieces of work on this machine's cores or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property, partial
from itertools import chain, islice
from typing import Self, TypeVar

from fsr.core.errors import FsrError
from fsr.core.workers.blas import one_blas_thread
from fsr.core.workers.cluster import connect, explaining_loss
from fsr.core.workers.progress import show_progress, waiting

Common = TypeVar("Common")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Enough queued work to ride out one slow item, yet little to hold in memory or to cancel.
_QUEUED_PER_WORKER = 8
_LARGEST_BATCH = 32

_this_thread = threading.local()


class Workers:
    """A pool of `jobs` threads (default: all cores), or the cluster at `scheduler`.

    Work for a cluster must be picklable: a module-level function or a `functools.partial` of one.
    Work that needs workers of its own takes `Workers(1)`, which runs in the calling thread.
    """

    def __init__(
        self, jobs: int | None = None, *, scheduler: str | None = None, progress: bool = False
    ) -> None:
        if jobs is not None and jobs < -1:
            raise FsrError(f"jobs is {jobs}. Give a number of cores, or None for all.")
        self._jobs = None if jobs == -1 else jobs  # As in scikit-learn.
        self._progress = progress
        self._resources = ExitStack()
        self._closing = threading.Event()
        self._cluster = self._resources.enter_context(connect(scheduler)) if scheduler else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._resources.close()

    @cached_property
    def count(self) -> int:
        """How many pieces of work run at once."""
        if self._cluster:
            return max(1, self._cluster.count_threads())
        if self._jobs:
            return self._jobs
        from joblib import cpu_count  # Unlike os.cpu_count, it knows a container's limit.

        return int(cpu_count())

    @cached_property
    def local(self) -> "Workers":
        """This machine's cores, for work that is too fine to send to a cluster."""
        return self._resources.enter_context(Workers(self._jobs)) if self._cluster else self

    @cached_property
    def processes(self) -> "Workers":
        """As many workers, for long work in Python, of which threads run only one at a time."""
        return self if self._cluster else _Processes(self.count, progress=self._progress)

    def map(
        self,
        function: Callable[[Item], Outcome],
        items: Sequence[Item],
        doing: str = "",
        batch: int = 1,
    ) -> list[Outcome]:
        """All of `stream`'s outcomes."""
        return list(self.stream(function, items, doing, batch))

    def stream(
        self,
        function: Callable[[Item], Outcome],
        items: Sequence[Item],
        doing: str = "",
        batch: int = 1,
    ) -> Iterator[Outcome]:
        """Apply `function` to each item, and yield the outcomes in order as they are ready.

        `doing` labels a progress bar. A worker takes up to `batch` small items at once.
        """
        outcomes: Iterator[Outcome]
        if not self._cluster and (len(items) <= 1 or self.count == 1):
            outcomes = map(function, _until_stopped(items))
        else:
            if self._cluster:  # A round trip to the scheduler costs more than a small item.
                plenty = 1 + len(items) // (_QUEUED_PER_WORKER * self.count)
                batch = max(batch, min(_LARGEST_BATCH, plenty))
            batches = self._in_parallel(partial(_apply, function), self.batches(items, batch))
            outcomes = chain.from_iterable(batches)
        return show_progress(outcomes, len(items), doing) if doing and self._progress else outcomes

    def share(
        self,
        work: Callable[[Common, Item, "Workers"], Outcome],
        common: Common,
        jobs: Sequence[Item],
        doing: str,
        fewest: int,
    ) -> list[Outcome]:
        """Give each job one worker or, if there are under `fewest` jobs, all of them in turn.

        On a cluster, two are enough: work in smaller pieces would carry `common` again and again.
        """
        if len(jobs) < (2 if self._cluster else fewest):
            with one_blas_thread():
                return [work(common, job, self) for job in self.announce(jobs, doing)]
        alone = partial(_alone, work, common)
        with self._cluster.holding(alone) if self._cluster else nullcontext(alone) as function:
            return self.map(function, jobs, doing)

    def both(
        self, first: Callable[[], Outcome], second: Callable[[], Outcome]
    ) -> tuple[Outcome, Outcome]:
        """Two brief calls at once. This thread makes the first, which saves waking another."""
        if self.local.count == 1:
            return first(), second()
        coming = self.local._executor.submit(second)
        return first(), coming.result()

    def ahead(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield `items`, while another of this machine's cores makes the next one."""
        local, remaining = self.local, iter(items)
        if local.count == 1:
            yield from _until_stopped(remaining)
            return
        coming: Future[list[Item]] = local._executor.submit(list, islice(remaining, 1))
        while ready := coming.result():
            coming = local._executor.submit(list, islice(remaining, 1))
            yield from ready

    def announce(self, items: Sequence[Item], doing: str) -> Iterator[Item]:
        """Yield `items` under a progress bar, for steps that must run one after another."""
        return Workers(1, progress=self._progress).stream(lambda item: item, items, doing)

    def waiting(self, doing: str) -> AbstractContextManager[None]:
        """For one step whose length is not known."""
        return waiting(doing) if self._progress else nullcontext()

    def batches(self, items: Sequence[Item], largest: int) -> list[Sequence[Item]]:
        """Cut small items into batches of at most `largest`, enough to keep all workers busy."""
        size = max(1, min(largest, -(-len(items) // self.count)))
        return [items[start : start + size] for start in range(0, len(items), size)]

    @cached_property
    def _executor(self) -> Executor:
        if self._cluster:
            return self._cluster.executor()
        threads = ThreadPoolExecutor(
            self.count, initializer=setattr, initargs=(_this_thread, "closing", self._closing)
        )
        return self._resources.enter_context(threads)

    def _in_parallel(
        self, function: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Iterator[Outcome]:
        queued: deque[Future[Outcome]] = deque()
        result: Callable[[Future[Outcome]], Outcome]
        result = self._cluster.result if self._cluster else Future.result
        try:
            with explaining_loss() if self._cluster else nullcontext():
                for item in items:
                    queued.append(self._executor.submit(function, item))
                    if len(queued) >= _QUEUED_PER_WORKER * self.count:
                        yield result(queued.popleft())
                while queued:
                    yield result(queued.popleft())
        finally:
            for future in queued:
                future.cancel()


class _Processes(Workers):
    def _in_parallel(
        self, function: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Iterator[Outcome]:
        from joblib import Parallel, delayed

        pool = Parallel(self.count, "loky", return_as="generator", max_nbytes=None)
        try:
            yield from pool(map(delayed(function), items))
        except BrokenExecutor as error:
            raise FsrError(
                "A worker process died: it crashed, or ran out of memory. Try again with --jobs 1."
            ) from error


def _apply(function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    return [function(item) for item in _until_stopped(items)]


def _alone(work: Callable[[Common, Item, Workers], Outcome], common: Common, job: Item) -> Outcome:
    with one_blas_thread():
        return work(common, job, Workers(1))


def _until_stopped(items: Iterable[Item]) -> Iterator[Item]:
    """A thread cannot be interrupted, so work whose pool is closing gives up between items."""
    for item in items:
        if getattr(_this_thread, "closing", None) and _this_thread.closing.is_set():
            raise CancelledError
        yield item
