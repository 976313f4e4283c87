"""Endless batches of examples. Those of the improved recipe are freshly augmented."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from fsr.air import augmentation
from fsr.air.data.samples import Writing
from fsr.air.generated import LATIN, generate_digit
from fsr.air.pictures import SIDE, augment_scans, draw_strokes, frame_scan, paper_picture
from fsr.air.strokes import Stroke, Trajectories, pack_trajectories, tidy
from fsr.core.arrays import Floats, Ints

BATCH = 64
_BATCHES_AT_ONCE = 16
_GENERATED_PER_DIGIT = 1000


def look_latin(strokes: Sequence[Stroke], labels: Sequence[str]) -> bool:
    """Whether the classes are 0–9, and at least half of each is nearest to that generated digit.

    Labels alone cannot tell: Bengali numerals, or digits stored upside down, come as 0–9 too.
    """
    if set(labels) != set(LATIN):
        return False

    def sketches(some: Sequence[Stroke]) -> Floats:
        halved = draw_strokes(some).reshape(len(some), SIDE // 2, 2, SIDE // 2, 2).mean(axis=(2, 4))
        flat = np.sqrt(halved).reshape(len(some), -1)
        return flat / np.linalg.norm(flat, axis=1, keepdims=True)

    random = np.random.default_rng(0)
    digits = np.repeat(LATIN, 100)
    known = sketches([generate_digit(digit, random) for digit in digits])
    for digit in LATIN:
        members = random.permutation(np.flatnonzero(np.array(labels) == digit))[:100]
        likeness = sketches([tidy(strokes[member]) for member in members]) @ known.T
        if np.mean(digits[likeness.argmax(axis=1)] == digit) < 0.5:
            return False
    return True


class StrokeSampler:
    """Writes digits, strings and scribbles. The label after the last class means no digit."""

    def __init__(
        self, strokes: Sequence[Stroke], labels: Ints, generated_share: float, random: Generator
    ) -> None:
        self.other = int(labels.max()) + 1
        weights = (1 - generated_share) / (self.other * np.bincount(labels)[labels])
        if generated_share:
            extra = np.repeat(np.arange(len(LATIN)), _GENERATED_PER_DIGIT)
            strokes = [*strokes, *(generate_digit(LATIN[label], random) for label in extra)]
            labels = np.concatenate([labels, extra])
            weights = np.concatenate([weights, np.full(len(extra), generated_share / len(extra))])
        self._paths, self._labels, self._weights = augmentation.as_paths(strokes), labels, weights

    def write(self, count: int, length: int, random: Generator) -> list[tuple[Stroke, list[int]]]:
        """`count` strings of `length` digits with their labels, or scribbles for length 0."""
        if not length:
            paths = augmentation.record(augmentation.scribbles(count, random), random, turn=0.1)
            return [(stroke, [self.other]) for stroke in augmentation.as_strokes(paths)]
        chosen = random.choice(len(self._paths), (count, length), p=self._weights)
        backwards = 0.15 if length == 1 else 0.04
        paths = augmentation.rewrite(self._paths[chosen.ravel()], random, backwards=backwards)
        if length > 1:
            paths = augmentation.join(paths.reshape(count, length, -1), random)
        paths = augmentation.record(paths, random, turn=0.14 / length)
        return list(zip(augmentation.as_strokes(paths), self._labels[chosen].tolist(), strict=True))

    def _batches(
        self, mix: dict[int, int], random: Generator
    ) -> Iterator[tuple[Sequence[Stroke], Sequence[list[int]]]]:
        """Batches that hold `mix[length]` examples of each length."""
        while True:
            examples = [
                example
                for length, count in mix.items()
                for example in self.write(count * _BATCHES_AT_ONCE, length, random)
            ]
            for first in range(_BATCHES_AT_ONCE):
                strokes, labels = zip(*examples[first::_BATCHES_AT_ONCE], strict=True)
                yield strokes, labels

    def pictures(self, random: Generator) -> Iterator[tuple[Floats, Ints]]:
        for strokes, labels in self._batches({0: 3, 1: BATCH - 7, 2: 3, 3: 1}, random):
            classes = [label[0] if len(label) == 1 else self.other for label in labels]
            yield draw_strokes(strokes), np.array(classes)

    def trajectories(self, random: Generator) -> Iterator[tuple[Trajectories, Ints, Ints]]:
        """Trajectories, all their labels in a row, and how many labels each has."""
        for strokes, labels in self._batches({0: 2, 1: 18, 2: 6, 3: 3, 4: 2, 6: 1}, random):
            yield pack_trajectories(strokes), np.concatenate(labels), np.array([*map(len, labels)])


def paper_batches(
    writings: Sequence[Writing], labels: Ints, random: Generator
) -> Iterator[tuple[Floats, Ints]]:
    """Epoch after epoch of the same pictures, shuffled."""
    pictures = np.array([paper_picture(writing).astype(np.float16) for writing in writings])
    while True:
        for chosen in np.array_split(random.permutation(len(labels)), -(-len(labels) // BATCH)):
            yield pictures[chosen].astype(np.float32), labels[chosen]


def scan_pictures(
    scans: Sequence[Floats], labels: Ints, random: Generator
) -> Iterator[tuple[Floats, Ints]]:
    """Augmented scans. Two in each batch are overwritten with others, to stand for scribbles."""
    framed, other = np.array([frame_scan(scan) for scan in scans]), labels.max() + 1
    while True:
        chosen = random.integers(len(scans), size=BATCH)
        pictures, classes = augment_scans(framed[chosen], random), labels[chosen]
        pictures[:2] = np.maximum(pictures[:2], pictures[2:4].transpose(0, 2, 1))
        classes[:2] = other
        yield pictures, classes
