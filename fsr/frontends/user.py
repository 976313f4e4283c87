"""The front end of users' own descriptors. A built-in one finds the hand, and they describe it."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import Entry
from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.corpus.records import Recording
from fsr.corpus.sources import Source
from fsr.frontends.base import Follower, FrontEnd, Hand, HandFrame
from fsr.frontends.store import FeatureStore, key_of
from fsr.frontends.tracks import join_frames

_MOST_COLUMNS = 10_000


class _PassingStore(FeatureStore):
    """Its files last as long as it does: they spare memory, and no later run finds them."""

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="fsr-features-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def stream(self, sources: Sequence[Source], workers: Workers) -> Iterator[Any]:
        """Code that cannot be pickled stays in this thread."""
        return super().stream(sources, workers if self.in_python else Workers(1))

    def _entry(self, source: Source) -> Entry:
        entry = Entry("features", key_of(source))
        entry.path = self._folder / entry.path.name
        return entry


@dataclass(frozen=True)
class UserFrontEnd(FrontEnd):
    """Its columns are the built-in ones if `beside`, then the descriptors', then the position."""

    inner: FrontEnd
    descriptors: tuple[UserCode, ...]
    beside: bool
    sizes: tuple[tuple[str, int], ...] = ()
    """How many values there are under each name."""

    @classmethod
    def open(
        cls,
        inner: FrontEnd,
        descriptors: Sequence[UserCode],
        beside: bool,
        recordings: Iterable[Recording],
    ) -> Self:
        """The descriptors are tried on the first hand, which gives their columns."""
        blank = cls(inner, tuple(descriptors), beside)
        for recording in recordings:
            frames, find = inner.finder(recording.source, describes=False)
            for _, hand in filter(None, map(find, frames)):
                parts = blank._parts(hand, f"on {recording.id}")
                values = np.concatenate(list(parts.values()))
                if not 0 < len(values) <= _MOST_COLUMNS:
                    raise FsrError(
                        f"{blank._title} gives {len(values):,} values a frame. "
                        f"Return 1 to {_MOST_COLUMNS:,}."
                    )
                sizes = tuple((name, len(own)) for name, own in parts.items())
                return replace(blank, sizes=sizes)
        raise FsrError("No recording shows a hand. Run `fsr check` to see why.")

    @property
    def noun(self) -> str:  # type: ignore[override]
        return f"features of {self._title}"

    @property
    def bridges_gaps(self) -> bool:  # type: ignore[override]
        return self.inner.bridges_gaps

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of the descriptors."""
        return tuple(
            f"{name}.{number}" if size > 1 else name
            for name, size in self.sizes
            for number in range(size)
        )

    @property
    def names(self) -> tuple[str, ...]:
        built_in = self.inner.shape_names if self.beside else ()
        return (*built_in, *self.columns, *self.inner.position_names)

    @property
    def position_columns(self) -> int:
        return len(self.inner.position_names)

    @property
    def lowered_by(self) -> float:
        return self.inner.lowered_by

    @property
    def remark(self) -> str:
        alone = f"Features: {self._title}, not the paper's."
        return self.inner.remark if self.beside else alone

    @property
    def store(self) -> FeatureStore:
        is_portable = all(one.is_portable for one in self.descriptors)
        return _PassingStore(self._extract, None, in_python=is_portable)

    def frames(self, source: Source) -> tuple[Iterable[Any], Follower]:
        frames, find = self.inner.finder(source, describes=self.beside)
        when, built_in = f"on {getattr(source, 'path', source)}", len(self.inner.shape_names)
        sizes = dict(self.sizes)

        def follower(frame: Any) -> HandFrame | None:
            if not (found := find(frame)):
                return None
            ours, hand = found
            parts = self._parts(hand, when)
            if {name: len(values) for name, values in parts.items()} != sizes:
                raise FsrError(
                    f"{self._title} gave other values {when} than for the first hand. Return as "
                    "many for every frame, under the same keys. For example, resize the crop."
                )
            values = np.concatenate([parts[name] for name in sizes])
            row = [ours.features[: built_in * self.beside], values, ours.position]
            return ours._replace(features=np.concatenate(row, dtype=np.float32))

        return frames, follower

    def follow(self, description: CorpusDescription) -> Follower:
        raise FsrError("A descriptor of your own serves tables, not streams.")

    @property
    def _title(self) -> str:
        return " and ".join(one.name for one in self.descriptors)

    def _extract(self, source: Source) -> Floats:
        return join_frames(self.hands(source), len(self.names), source.fps, self.lowered_by)

    def _parts(self, hand: Hand, when: str) -> dict[str, Floats]:
        """Each descriptor's values under its name. A dict's keys are added to that name."""
        parts = {}
        given = " and ".join(f"hand.{name}" for name, it in vars(hand).items() if it is not None)
        for descriptor in self.descriptors:
            function, own = descriptor.load(), hand.copy()
            with descriptor.running(when, f"This corpus gives it {given}."):
                answer = function(own)
            items = answer.items() if isinstance(answer, Mapping) else [("", answer)]
            for key, values in items:
                name = f"{descriptor.name}.{key}".rstrip(".")
                parts[name] = _as_numbers(values, f"{name} {when}")
        return parts or {"": np.zeros(0, np.float32)}


def _as_numbers(values: object, what: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:  # Such as the pair that np.histogram returns.
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        shown = " ".join(repr(values).split())
        raise FsrError(f"{what} is {shown:.60}. Return numbers, or a dict of them.")
    with np.errstate(over="ignore"):
        numbers = array.astype(np.float32).ravel()
    if not np.isfinite(numbers).all():
        place = np.isfinite(numbers).argmin()
        raise FsrError(f"{what} has {numbers[place]} as value {place}. Return finite numbers.")
    return numbers
