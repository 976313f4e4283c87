"""Show how far a long step has come, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 10


def show_progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    """Yield `items` under a bar on a terminal, or with an occasional line in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import track

        yield from track(items, escape(doing), total, console=Console(stderr=True), transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            print(f"{doing}: {done} of {total}", file=sys.stderr, flush=True)
            last_line = time.monotonic()
        yield item
