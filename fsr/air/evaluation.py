"""Test a model on a data set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fsr.air.card import AirModelCard, Reading
from fsr.air.data.samples import Dataset, Sample, writers_of
from fsr.core.errors import FsrError
from fsr.text.letters import Letters

if TYPE_CHECKING:
    from fsr.air.model import AirModel

_TURNS = {"--y-up": (1, -1), "--mirrored": (-1, 1), "--y-up and --mirrored": (-1, -1)}


@dataclass(frozen=True, slots=True)
class Trial:
    sample: Sample
    reference: Letters
    reading: Reading
    hypothesis: Letters
    """In a test of single digits, the likeliest class. With strings, the reading as it stands."""
    copied: bool
    """Whether the model was trained on a copy of the sample."""

    @property
    def right(self) -> bool:
        return self.hypothesis == self.reference


@dataclass(frozen=True, slots=True)
class Evaluation:
    card: AirModelCard
    dataset: Dataset
    trials: tuple[Trial, ...]
    has_strings: bool
    shared_writers: tuple[str, ...]
    """The names that both training and test samples bear."""
    is_home: bool
    """Whether the model was trained on this set."""
    better_axes: str | None
    """The options under which strokes that score badly would score well."""


def evaluate(model: "AirModel", dataset: Dataset) -> Evaluation:
    """On the test part, or on all of a set that has no split and that the model has not met."""
    card, seen = model.card, set(model.card.digests)
    learnt = [sample.digest in seen for sample in dataset.part("train")]
    is_home = 2 * sum(learnt) > len(learnt)
    samples = dataset.part("test") if dataset.has_own_split or is_home else dataset.samples
    if not samples:
        raise FsrError(f"{dataset.name} has no test samples. Put some in a folder named test.")
    references = [_reference(sample, card) for sample in samples]
    has_strings = any(len(reference) > 1 for reference in references)
    if has_strings and not card.reads_strings:
        raise FsrError(
            f"{dataset.name} holds strings of digits, and this model reads single ones. "
            "Use one that the improved recipe trained on strokes."
        )
    readings = model.read([sample.writing for sample in samples])
    trials = tuple(
        Trial(s, meant, read, read.digits if has_strings else (read.nearest,), s.digest in seen)
        for s, meant, read in zip(samples, references, readings, strict=True)
    )
    shared = [writer for writer in writers_of(samples) if writer in card.writers]
    axes = None if dataset.has_scans else _better_axes(model, trials)
    return Evaluation(card, dataset, trials, has_strings, tuple(shared), is_home, axes)


def _reference(sample: Sample, card: AirModelCard) -> Letters:
    """A folder's name is a class or, failing that, a string of classes."""
    name = "".join(sample.label)
    if name in card.classes:
        return (name,)
    if set(name) <= set(card.classes):
        return tuple(name)
    raise FsrError(
        f"{sample.path} is labelled {name!r}, but the model knows {' '.join(card.classes)}. "
        "Rename its folder, or give --script."
    )


def _better_axes(model: "AirModel", trials: Sequence[Trial]) -> str | None:
    some = trials[:: -(-len(trials) // 200)]
    accuracy = np.mean([trial.right for trial in some])
    if accuracy > 0.7:
        return None

    def accuracy_with(options: str) -> float:
        readings = model.read([trial.sample.writing * _TURNS[options] for trial in some])
        pairs = zip(readings, some, strict=True)
        return float(np.mean([reading.digits == trial.reference for reading, trial in pairs]))

    best, options = max((accuracy_with(options), options) for options in _TURNS)
    return options if best > accuracy + 0.2 else None
