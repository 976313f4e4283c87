"""The steps by which the paper recipe trains: each model alone, and then all together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice, repeat

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.hmm.engine import Stage, Trainer, Utterance
from fsr.hmm.grammar import SILENCE, speller
from fsr.hmm.models import ModelSet, flat_model, linear_transitions
from fsr.hmm.sequences import parted
from fsr.io.htk.models import Hmm
from fsr.models.examples import Example, Values
from fsr.models.model import HardCase
from fsr.models.scaling import SEQUENCES_AT_ONCE, MinMaxScaling
from fsr.models.settings import PaperSettings
from fsr.text.letters import Letters

# Models train in batches of about this many frames, which stay in the processor's cache.
_FRAMES_A_BATCH = 3000
_MOST_MODELS_A_BATCH = 16
_USUAL_PASSES = 4
_SILENCE_STATES = 1


def stages_of(settings: PaperSettings) -> list[Stage]:
    """The number of Gaussians doubles from stage to stage.

    >>> stages_of(PaperSettings(mixtures=3))
    [Stage(mixtures=2, passes=4), Stage(mixtures=3, passes=4)]
    """
    doublings = range(
        0 if settings.trains_on_words else 1, (settings.mixtures - 1).bit_length() + 1
    )
    passes = settings.embedded_passes or _USUAL_PASSES
    return [Stage(min(2**times, settings.mixtures), passes) for times in doublings]


@dataclass(frozen=True)
class PaperTraining:
    """It holds no recordings, so that it travels lightly to a worker."""

    settings: PaperSettings
    trainer: Trainer
    scaling: MinMaxScaling
    prototype: Hmm

    def run(
        self, examples: Sequence[Example], workers: Workers
    ) -> tuple[ModelSet, list[list[HardCase]]]:
        """The models, and each example's hard cases."""
        settings, states, stages = self.settings, self.prototype.states, stages_of(self.settings)
        batches = workers.batches([example.values for example in examples], SEQUENCES_AT_ONCE)
        # Only embedded training holds a scaled copy of the corpus.
        scaled: Iterable[Floats] = workers.local.stream(self.scaling.joined, batches)
        scaled = list(scaled) if stages else scaled
        floor = self.trainer.variance_floor(scaled, settings.variance_floor)
        floor = np.maximum(floor, np.float32(settings.minimum_variance))
        spell = cache(speller([SILENCE] if settings.units == "letters" else []))
        spelled = [spell(example.letters) for example in examples]
        takes: dict[Letters, list[Values]] = defaultdict(list)
        for example, units in zip(examples, spelled, strict=True):
            if len(units) == 1:
                takes[units[0]].append(example.values)
        trained = self._train_apart(takes, floor, workers)

        cases = [list(trained[units[0]][1]) if len(units) == 1 else [] for units in spelled]
        for example, units, own in zip(examples, spelled, cases, strict=True):
            if len(example.values) < states * len(units):
                own.append(HardCase.STRETCHED)
        models = {unit: model for unit, (model, _) in trained.items()}
        if not stages:
            return ModelSet.of(models), cases

        sequences = chain.from_iterable(map(parted, scaled, batches))
        untrained = {unit for units in spelled for unit in units} - models.keys()
        topologies = dict.fromkeys(untrained, self.prototype.transitions)
        if settings.units == "letters":
            topologies[SILENCE] = linear_transitions([0.5] * _SILENCE_STATES)
        if topologies:
            gaussian = self.trainer.flat_start(scaled, floor)
            models |= {unit: flat_model(arcs, *gaussian) for unit, arcs in topologies.items()}
        lengths = {unit: model.states for unit, model in models.items()}
        utterances = list(map(utterance_of, sequences, spelled, repeat(lengths)))
        start = ModelSet.of(dict(sorted(models.items())))
        hmms, skipped = self.trainer.embed(start, utterances, stages, floor, workers)
        for number in skipped:
            cases[number].append(HardCase.SKIPPED)
        return hmms, cases

    def _train_apart(
        self, takes: Mapping[Letters, list[Values]], floor: Floats, workers: Workers
    ) -> dict[Letters, tuple[Hmm, list[HardCase]]]:
        frames = sum(map(len, chain(*takes.values())))
        size = min(_MOST_MODELS_A_BATCH, _FRAMES_A_BATCH * len(takes) // (frames + 1))
        groups = workers.batches(sorted(takes), size)
        batches = [{unit: takes[unit] for unit in units} for units in groups]
        doing = f"Training {self.settings.topology}"
        outcomes = workers.stream(partial(self._train_batch, floor), batches, doing)
        return {unit: outcome for batch in outcomes for unit, outcome in batch.items()}

    def _train_batch(
        self, floor: Floats, unscaled: Mapping[Letters, list[Values]]
    ) -> dict[Letters, tuple[Hmm, list[HardCase]]]:
        start, sequences = self.prototype, [*chain(*unscaled.values())]
        scaled = parted(self.scaling.joined(sequences), sequences)
        stretched = map(_stretched, scaled, repeat(start.states))
        takes = {unit: [*islice(stretched, len(own))] for unit, own in unscaled.items()}
        cases: dict[Letters, list[HardCase]] = {unit: [] for unit in takes}
        models = self.trainer.initialise(dict.fromkeys(takes, start), takes, floor)
        for unit in [unit for unit in takes if unit not in models]:
            # Every path through the linear model visits every state.
            arcs = linear_transitions([0.5] * start.states)
            linear = flat_model(arcs, start.means[0], start.variances[0])
            models |= self.trainer.initialise({unit: linear}, takes, floor)
            if unit not in models:
                raise FsrError(f"The features of {''.join(unit)} are not all finite numbers.")
            cases[unit].append(HardCase.LINEAR_FALLBACK)
        if self.settings.reestimate:
            improved = self.trainer.reestimate(models, takes, floor)
            for unit in models.keys() - improved.keys():
                cases[unit].append(HardCase.NOT_REESTIMATED)
            models |= improved
        return {unit: (models[unit], cases[unit]) for unit in takes}


def utterance_of(frames: Floats, units: list[Letters], lengths: Mapping[Letters, int]) -> Utterance:
    """`lengths` are each model's states.

    HERest allows no optional model at the ends, so silence is there whenever frames are spare.
    """
    states = sum(map(lengths.__getitem__, units))
    if SILENCE in lengths and len(frames) >= states + 2 * lengths[SILENCE]:
        units = [SILENCE, *units, SILENCE]
    return Utterance(tuple(units), _stretched(frames, states))


def _stretched(frames: Floats, states: int) -> Floats:
    """Repeat frames evenly until there is one for each state."""
    if len(frames) >= states:
        return frames
    return frames[np.arange(states) * len(frames) // states]
