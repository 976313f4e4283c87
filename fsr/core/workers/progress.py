"""Show how far a long step has come, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 10


def show_progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    """Yield `items` under a bar on a terminal, or with an occasional line in a log."""
    if sys.stderr.isatty():
        from rich.progress import TaskProgressColumn, TimeRemainingColumn

        with _bar(TaskProgressColumn(), TimeRemainingColumn()) as bar:
            yield from bar.track(items, total, description=doing)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            print(f"{doing}: {done} of {total}", file=sys.stderr, flush=True)
            last_line = time.monotonic()
        yield item


@contextmanager
def waiting(doing: str) -> Iterator[None]:
    """Show on a terminal that a step of unknown length is still running."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.progress import TimeElapsedColumn

    with _bar(TimeElapsedColumn()) as bar:
        bar.add_task(doing, total=None)
        yield


def _bar(*columns: "ProgressColumn") -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        *columns,
        console=Console(stderr=True),
        transient=True,
        # It would print on the terminal what is meant for a file or a pipe.
        redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
    )
