"""Train a model by either recipe."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, get_args

import numpy as np
import torch
from natsort import natsorted
from torch import Tensor, nn
from torch.nn import functional

from fsr.air import batches
from fsr.air.data.samples import Dataset, Sample, writers_of
from fsr.air.model import MOST_CLASSES, AirModel, AirModelCard, writer_digest
from fsr.air.networks import on_training_device, one_thread, run
from fsr.air.settings import AirRecipe, AirSettings
from fsr.air.strokes import Trajectories
from fsr.core.arrays import Floats, Ints
from fsr.core.errors import FsrError
from fsr.core.settings import SettingsSource, read_settings
from fsr.core.workers import Workers
from fsr.text.letters import Letters

_PAPER_RATE = 0.001
_PEAK_RATE = 0.004

_Batches = Iterator[tuple[Any, ...]]
_TrainingJob = tuple[Iterator[None], int]
"""One network's steps, each taken when it is asked for, and their number."""


def train(
    dataset: Dataset,
    *,
    recipe: AirRecipe = "improved",
    seed: int = 0,
    pretraining: Dataset | None = None,
    settings: SettingsSource = None,
    jobs: int | None = None,
    progress: bool = False,
) -> AirModel:
    """Train on the training part of `dataset`, for the paper's recipe after `pretraining`.

    Each network trains on one thread, side by side if `jobs` allows, so that the model depends on
    the seed and not on the number of cores.
    """
    if recipe not in get_args(AirRecipe):
        raise FsrError(f"The recipe is {recipe!r}. Choose {' or '.join(get_args(AirRecipe))}.")
    settings = read_settings(settings, AirSettings)
    samples = dataset.part("train")
    card = _model_card(dataset, recipe, seed, pretraining, settings)
    torch.manual_seed(seed)
    model = AirModel.untrained(card)
    if recipe == "paper":
        training_jobs = [_paper_job(model, samples, pretraining, settings)]
    else:
        training_jobs = _improved_jobs(model, samples, settings)

    def work(job: _TrainingJob) -> None:
        steps, count = job
        # The pool's own loop also ends this one after Ctrl+C, or an error in the other network.
        doing = f"Training on {dataset.name}" if job is training_jobs[0] else ""
        for _ in zip(steps, workers.announce(range(count), doing), strict=True):
            pass

    pool = Workers(jobs, progress=progress)
    with one_thread(), on_training_device(model.networks), pool as workers:
        workers.map(work, training_jobs)
    return model


def _model_card(
    dataset: Dataset, recipe: AirRecipe, seed: int, scans: Dataset | None, settings: AirSettings
) -> AirModelCard:
    samples = dataset.part("train")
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
    if scans and recipe != "paper":
        raise FsrError("Only the paper's recipe pre-trains. Add --recipe paper, or leave it out.")
    reads_strings = recipe == "improved" and not dataset.has_scans
    strokes = [sample.writing for sample in samples]
    mixes = reads_strings and batches.look_latin(strokes, [sample.label[0] for sample in samples])
    return AirModelCard(
        recipe=recipe,
        classes=classes,
        reads_strings=reads_strings,
        data=dataset.name,
        data_fingerprint=dataset.fingerprint,
        synthetic=dataset.synthetic and not scans,
        generated_share=settings.improved.generated_share if mixes else 0.0,
        pretrained_on=scans.name if scans else None,
        seed=seed,
        settings=getattr(settings, recipe).model_dump(),
        writer_digests=tuple(
            sorted(writer_digest(name, dataset.fingerprint) for name in writers_of(samples))
        ),
        digests=tuple(s.digest for s in (*samples, *_pretraining_samples(scans))),
    )


def _pretraining_samples(scans: Dataset | None) -> Sequence[Sample]:
    if scans is None:
        return []
    return scans.part("train") if scans.has_own_split else scans.samples


def _labels(samples: Sequence[Sample], card: AirModelCard) -> Ints:
    numbers: dict[Letters, int] = {(name,): number for number, name in enumerate(card.classes)}
    if stray := next((sample for sample in samples if sample.label not in numbers), None):
        raise FsrError(
            f"{stray.path} is a {''.join(stray.label)}, but {card.data} has only "
            f"{' '.join(card.classes)}. Pre-train on the same classes; --script may help."
        )
    return np.array([numbers[sample.label] for sample in samples], np.int32)


def _paper_job(
    model: AirModel, samples: Sequence[Sample], pretraining: Dataset | None, settings: AirSettings
) -> _TrainingJob:
    stages = [(samples, settings.paper.steps)]
    if pretraining:
        stages.insert(0, (_pretraining_samples(pretraining), settings.paper.pretraining_steps))
    random = np.random.default_rng(model.card.seed)
    loss = partial(_picture_loss, smoothing=0.0)

    def steps() -> Iterator[None]:
        for part, count in stages:
            writings, labels = [sample.writing for sample in part], _labels(part, model.card)
            pictures = batches.paper_batches(writings, labels, random)
            yield from _fit(model.networks["picture"], pictures, loss, count, rate=_PAPER_RATE)

    return steps(), sum(count for _, count in stages)


def _improved_jobs(
    model: AirModel, samples: Sequence[Sample], settings: AirSettings
) -> list[_TrainingJob]:
    card, parts = model.card, model.networks
    writings, labels = [sample.writing for sample in samples], _labels(samples, card)
    shape_steps, track_steps = settings.improved.shape_steps, settings.improved.track_steps
    for_pool, for_shapes, for_trajectories = np.random.default_rng(card.seed).spawn(3)
    if not card.reads_strings:
        scans = batches.scan_pictures(writings, labels, for_shapes)
        return [(_fit(parts["picture"], scans, _picture_loss, shape_steps), shape_steps)]
    sampler = batches.StrokeSampler(writings, labels, card.generated_share, for_pool)
    pictures, trajectories = sampler.pictures(for_shapes), sampler.trajectories(for_trajectories)
    return [
        (_fit(parts["track"], trajectories, _trajectory_loss, track_steps), track_steps),
        (_fit(parts["picture"], pictures, _picture_loss, shape_steps), shape_steps),
    ]


def _fit(
    network: nn.Module, examples: _Batches, loss: Callable[..., Tensor], steps: int, rate: float = 0
) -> Iterator[None]:
    """Train `network`, yielding after each step: by AdamW in one cycle, or by Adam at `rate`."""
    decay = 0.0 if rate else 0.05
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    network.train()
    for step, batch in enumerate(islice(examples, steps)):
        cycle = np.interp((step + 0.5) / steps, [0.0, 0.15, 1.0], [0.0, _PEAK_RATE, 0.0])
        optimiser.param_groups[0]["lr"] = rate or float(cycle)
        optimiser.zero_grad()
        loss(network, *batch).backward()
        optimiser.step()
        yield
    network.eval()


def _picture_loss(
    network: nn.Module, pictures: Floats, labels: Ints, smoothing: float = 0.05
) -> Tensor:
    targets = torch.from_numpy(labels).long()
    return functional.cross_entropy(run(network, pictures), targets, label_smoothing=smoothing)


def _trajectory_loss(
    network: nn.Module, packed: Trajectories, labels: Ints, counts: Ints
) -> Tensor:
    frames = run(network, *packed)
    targets = torch.from_numpy(labels).long()
    loss = nn.CTCLoss(blank=frames.shape[2] - 1, reduction="sum", zero_infinity=True)
    return loss(frames, targets, packed.lengths.tolist(), counts.tolist()) / len(counts)
