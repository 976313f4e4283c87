"""Train the networks, calibrate them on takes that were held out, and then train on all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from fsr.core.workers import Workers
from fsr.frontends.base import FrontEnd
from fsr.models.examples import Example
from fsr.models.improved.calibration import calibrate, held_out
from fsr.models.improved.calibrator import Calibrator
from fsr.models.improved.context_training import ContextTrainer
from fsr.models.improved.model import ImprovedModel
from fsr.models.improved.networks import LetterScorer
from fsr.models.improved.scores import letter_hmms
from fsr.models.improved.shapes import Frames, ShapeTrainer
from fsr.models.improved.takes import Take, raised_rows, reach_of, shards_of
from fsr.models.settings import ImprovedSettings

_FIRST_ROUND = 0.55  # Its share of the work.
_CALIBRATION_LETTERS = 400
_STEPS_A_LETTER, _FEWEST_STEPS, _FULL_STEPS = 10, 600, 2000


def steps_for(settings: ImprovedSettings, letters: int) -> int:
    """`letters` counts every letter of every take. A few takes are soon learnt."""
    return settings.steps or min(max(_STEPS_A_LETTER * letters, _FEWEST_STEPS), _FULL_STEPS)


def train(
    examples: Sequence[Example], front_end: FrontEnd, settings: ImprovedSettings, workers: Workers
) -> ImprovedModel:
    """Each example must show a hand."""
    alphabet = tuple(sorted({letter for example in examples for letter in example.letters}))
    first, *further = shards_of(examples)
    lowered_by = settings.lowered_by + reach_of(first, front_end)
    random, hmms = np.random.default_rng([settings.seed, 1]), letter_hmms(alphabet)

    def takes_of(shard: Sequence[Example]) -> list[Take]:
        takes = []
        for example in shard:
            values = np.asarray(example.values)
            raised = values[raised_rows(values, front_end, lowered_by)]
            takes.append(Take.evenly(example.signer, example.letters, raised, alphabet))
        return takes

    takes, idle = takes_of(first), front_end.idle_shapes()
    is_held = held_out(takes, random)
    kept, held = [*compress(takes, ~is_held)], [*compress(takes, is_held)]
    steps = steps_for(settings, sum(len(example.letters) for example in examples))
    effort = (steps / _FULL_STEPS) ** 0.5
    shapes = ShapeTrainer(kept, idle, front_end, settings, steps, workers)
    context = ContextTrainer(shapes.network, idle, settings, effort, random, workers)

    def trained(
        takes: list[Take], share: float, shards: Sequence[Callable[[], list[Take]]] = ()
    ) -> tuple[ImprovedModel, list[Take]]:
        takes, others = shapes.learn(takes, share, shards)
        scorer = LetterScorer(context.learn(takes, others, share), lowered_by)
        replay = Frames.of(takes, front_end).with_idle(idle, len(alphabet)).summarised(front_end)
        novelty, blank = shapes.network.novelty(replay), Calibrator.untrained()
        return ImprovedModel(scorer, hmms, replay, settings, novelty, blank), takes

    model, kept = trained(kept, _FIRST_ROUND)
    held = shapes.aligned(held)
    strength = 0 if held else settings.augmentation  # Varied takes stand in for other signers.
    count = round(_CALIBRATION_LETTERS * min(1, effort))
    calibrator = calibrate(model, held or kept, strength, count, random, workers)
    later = [partial(takes_of, shard) for shard in further]
    return replace(trained(kept + held, 1 - _FIRST_ROUND, later)[0], calibrator=calibrator)
