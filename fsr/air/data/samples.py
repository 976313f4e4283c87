"""Labelled strokes and scans, and how they are split."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from natsort import natsorted
from numpy.typing import ArrayLike, NDArray

from fsr.air import augmentation
from fsr.air.data.points import Axes, as_stroke
from fsr.air.generated import LATIN, generate_digit
from fsr.core.cache import digest
from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.corpus.splits import Split, last_share
from fsr.text.letters import Letters

Writing = NDArray[Any]
"""A stroke (float64), or a scan (float32, ink 1 on 0)."""

_TEST_SHARE = 0.25
_SYNTHETIC_PER_DIGIT: dict[Split, int] = {"train": 500, "test": 100}


def is_scan(writing: Writing) -> bool:
    return writing.dtype == np.float32


@dataclass(frozen=True, eq=False)
class Sample:
    """One digit, or one string of digits."""

    path: str
    label: Letters
    writing: Writing
    split: Split | None = None
    writer: str = ""

    @cached_property
    def digest(self) -> int:
        """The same for copies, wherever on the page a stroke lies."""
        content = self.writing if is_scan(self.writing) else self.writing - self.writing[0]
        return int.from_bytes(digest(content.tobytes())[:8])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Either strokes or scans."""

    name: str
    samples: tuple[Sample, ...]
    synthetic: bool = False

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {counted(len(self.samples), 'sample')}>"

    @property
    def has_scans(self) -> bool:
        return is_scan(self.samples[0].writing)

    @property
    def has_own_split(self) -> bool:
        return any(sample.split == "train" for sample in self.samples)

    @cached_property
    def fingerprint(self) -> str:
        # Stored results know their data by this, and were written with no name for the dev split.
        content = [
            (s.digest, s.label, None if s.split == "dev" else s.split, s.writer)
            for s in self.samples
        ]
        return digest(repr(content).encode()).hex()

    def part(self, split: Split) -> list[Sample]:
        """By the data's own split. Failing that, the test part is a quarter of the writers or,
        where they are unknown, of the samples, with copies kept together."""
        if self.has_own_split:
            return [sample for sample in self.samples if sample.split == split]
        held_out = set(last_share(writers_of(self.samples), _TEST_SHARE))

        def split_of(sample: Sample) -> Split:
            is_test = sample.writer in held_out if held_out else sample.digest < _TEST_SHARE * 2**64
            return "test" if is_test else "train"

        return [sample for sample in self.samples if split_of(sample) == split]


def make_dataset(
    strokes: Sequence[ArrayLike], labels: Sequence[object], *, y_up: bool = False
) -> Dataset:
    """Of (points, 2 or 3) arrays. It is split as a folder without splits or writers is."""
    if not 0 < len(strokes) == len(labels):
        raise FsrError(f"There are {len(strokes)} strokes and {len(labels)} labels. Give one each.")
    samples = []
    for number, (points, label) in enumerate(zip(strokes, labels, strict=True)):
        if not str(label).isdecimal():
            raise FsrError(f"Stroke {number} has the label {label!r}. Give its digits.")
        stroke = as_stroke(points, f"Stroke {number}", Axes(y_up, False))
        samples.append(Sample(str(number), tuple(str(label)), stroke))
    return Dataset("arrays", tuple(samples))


def writers_of(samples: Iterable[Sample]) -> list[str]:
    return natsorted({sample.writer for sample in samples} - {""})


def synthetic_dataset() -> Dataset:
    """Generated Latin digits, always the same. Both parts come from the same styles."""
    random = np.random.default_rng(0)
    samples = []
    for split, count in _SYNTHETIC_PER_DIGIT.items():
        for digit in LATIN:
            paths = augmentation.as_paths([generate_digit(digit, random) for _ in range(count)])
            if split == "test":  # Training augments its strokes as it goes.
                paths = augmentation.rewrite(paths, random, backwards=0.1)
                paths = augmentation.record(paths, random, turn=0.1)
            samples += [
                Sample(f"{split}/{digit}/{number}", (digit,), stroke, split)
                for number, stroke in enumerate(augmentation.as_strokes(paths))
            ]
    return Dataset("synthetic strokes", tuple(samples), synthetic=True)
