"""Workers that tell how far they have come, and can be stopped from another thread."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from threading import Event
from typing import NamedTuple, TypeVar

from fsr.core.workers import Workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Step(NamedTuple):
    doing: str
    share: float | None = None
    """None for work whose length is not known."""


_UNNAMED = Step("Learning")


class WatchedWorkers(Workers):
    """What other workers show as a bar in the terminal, these keep in `step`."""

    def __init__(self) -> None:
        super().__init__()
        self.step = Step("Starting")
        self.stopping = Event()

    def stream(
        self,
        function: Callable[[Item], Outcome],
        items: Sequence[Item],
        doing: str = "",
        batch: int = 1,
    ) -> Iterator[Outcome]:
        return self._watch(super().stream(function, items, batch=batch), len(items), doing)

    def announce(self, items: Sequence[Item], doing: str) -> Iterator[Item]:
        return self._watch(items, len(items), doing)

    def _watch(self, items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
        for done, item in enumerate(items):
            if self.stopping.is_set():
                raise CancelledError
            if doing:
                self.step = Step(doing, done / total)
            yield item
        if doing:
            self.step = _UNNAMED
