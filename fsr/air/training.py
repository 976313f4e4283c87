"""Train a model by either recipe."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import get_args

import numpy as np
import torch
from natsort import natsorted

from fsr.air import lessons
from fsr.air.card import MOST_CLASSES, ModelCard
from fsr.air.data.samples import Dataset, Sample, writers_of
from fsr.air.fitting import fit, picture_loss, track_loss
from fsr.air.model import AirModel
from fsr.air.networks import on_training_device, one_thread
from fsr.air.paper import paper_batches
from fsr.air.settings import AirSettings, Recipe
from fsr.core.arrays import Ints
from fsr.core.errors import FsrError
from fsr.text.letters import Letters
from fsr.workers import Workers
from fsr.workers.progress import show_progress

_PAPER_RATE = 0.001


def train(
    dataset: Dataset,
    *,
    recipe: Recipe = "improved",
    seed: int = 0,
    pretraining: Dataset | None = None,
    settings: AirSettings | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> AirModel:
    """Train on the training part of `dataset`, for the paper's recipe after `pretraining`.

    Each network trains on one thread, side by side if `jobs` allows, so that the model depends on
    the seed and not on the number of cores.
    """
    if recipe not in get_args(Recipe):
        raise FsrError(f"The recipe is {recipe!r}. Choose {' or '.join(get_args(Recipe))}.")
    settings = settings or AirSettings()
    samples = dataset.part("train")
    card = _describe(dataset, samples, recipe, seed, pretraining, settings)
    torch.manual_seed(seed)
    model = AirModel.untrained(card)
    if recipe == "paper":
        courses = [_paper_course(model, samples, pretraining, settings)]
    else:
        courses = _improved_courses(model, samples, settings)

    def follow(course: tuple[Iterator[None], int]) -> None:
        steps, count = course
        if progress and course is courses[0]:
            steps = show_progress(steps, count, f"Training on {dataset.name}")
        for _ in steps:
            if abandoned:
                return

    abandoned = False
    with one_thread(), on_training_device(model.networks), Workers(jobs) as workers:
        try:
            workers.map(follow, courses)
        finally:  # After Ctrl+C or an error, the other thread must not train on.
            abandoned = True
    return model


def _describe(
    dataset: Dataset,
    samples: Sequence[Sample],
    recipe: Recipe,
    seed: int,
    pretraining: Dataset | None,
    settings: AirSettings,
) -> ModelCard:
    if string := next((sample for sample in samples if len(sample.label) > 1), None):
        raise FsrError(
            f"{dataset.name} holds strings of digits, such as {string.path}. "
            "Train on single digits: the model learns strings from them."
        )
    classes = tuple(natsorted({sample.label[0] for sample in samples}))
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise FsrError(
            f"The training part of {dataset.name} has {len(classes)} classes. "
            f"Give 2 to {MOST_CLASSES}, each in a folder of its own."
        )
    if pretraining and recipe != "paper":
        raise FsrError("Only the paper's recipe pre-trains. Add --recipe paper, or leave it out.")
    reads_strings = recipe == "improved" and not dataset.has_scans
    strokes = [sample.writing for sample in samples]
    mixes = reads_strings and lessons.look_latin(strokes, [sample.label[0] for sample in samples])
    return ModelCard(
        recipe=recipe,
        classes=classes,
        reads_strings=reads_strings,
        data=dataset.name,
        data_fingerprint=dataset.fingerprint,
        synthetic=dataset.synthetic and not pretraining,
        generated_share=settings.improved.generated_share if mixes else 0.0,
        pretrained_on=pretraining.name if pretraining else None,
        seed=seed,
        settings=getattr(settings, recipe).model_dump(),
        writers=tuple(writers_of(samples)),
        digests=tuple(s.digest for s in (*samples, *_pretraining_samples(pretraining))),
    )


def _pretraining_samples(scans: Dataset | None) -> Sequence[Sample]:
    if scans is None:
        return []
    return scans.part("train") if scans.has_own_split else scans.samples


def _labels(samples: Sequence[Sample], card: ModelCard) -> Ints:
    numbers: dict[Letters, int] = {(name,): number for number, name in enumerate(card.classes)}
    if stray := next((sample for sample in samples if sample.label not in numbers), None):
        raise FsrError(
            f"{stray.path} is a {''.join(stray.label)}, but {card.data} has only "
            f"{' '.join(card.classes)}. Pre-train on the same classes; --script may help."
        )
    return np.array([numbers[sample.label] for sample in samples], np.int32)


def _paper_course(
    model: AirModel, samples: Sequence[Sample], pretraining: Dataset | None, settings: AirSettings
) -> tuple[Iterator[None], int]:
    stages = [(samples, settings.paper.steps)]
    if pretraining:
        stages.insert(0, (_pretraining_samples(pretraining), settings.paper.pretraining_steps))
    random = np.random.default_rng(model.card.seed)
    loss = partial(picture_loss, smoothing=0.0)

    def steps() -> Iterator[None]:
        for part, count in stages:
            batches = paper_batches([s.writing for s in part], _labels(part, model.card), random)
            yield from fit(model.networks["picture"], batches, loss, count, rate=_PAPER_RATE)

    return steps(), sum(count for _, count in stages)


def _improved_courses(
    model: AirModel, samples: Sequence[Sample], settings: AirSettings
) -> list[tuple[Iterator[None], int]]:
    card, parts = model.card, model.networks
    writings, labels = [sample.writing for sample in samples], _labels(samples, card)
    shape_steps, track_steps = settings.improved.shape_steps, settings.improved.track_steps
    for_pool, for_shapes, for_tracks = np.random.default_rng(card.seed).spawn(3)
    if not card.reads_strings:
        scans = lessons.scan_pictures(writings, labels, for_shapes)
        return [(fit(parts["picture"], scans, picture_loss, shape_steps), shape_steps)]
    examples = lessons.Examples(writings, labels, card.generated_share, for_pool)
    pictures = lessons.stroke_pictures(examples, for_shapes)
    tracks = lessons.stroke_tracks(examples, for_tracks)
    return [
        (fit(parts["track"], tracks, track_loss, track_steps), track_steps),
        (fit(parts["picture"], pictures, picture_loss, shape_steps), shape_steps),
    ]
