"""One measurement of fsr, beside its peer's."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True, slots=True)
class Timing:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    """None where the peer is absent."""
    remark: str = ""

    def cells(self) -> tuple[str, ...]:
        if self.peer_seconds is None:
            against = (f"{self.peer}: absent" if self.peer else "", "")
        else:
            ratio = self.peer_seconds / self.seconds
            against = (f"{self.peer}: {_duration(self.peer_seconds)}", f"{ratio:.3g}×")
        return (self.work, _duration(self.seconds), *against, self.remark)


def median_seconds(work: Callable[[], object], rounds: int = 5) -> float:
    """Wall-clock time, after one round that loads the kernels."""
    work()
    return median(seconds_of(work) for _ in range(rounds))


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _duration(seconds: float) -> str:
    return (
        f"{1000 * seconds:.3g} ms"
        if seconds < 0.1
        else f"{seconds:.3g} s"
        if seconds < 100
        else f"{seconds:.0f} s"
    )
