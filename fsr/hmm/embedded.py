"""Embedded training, in which all models learn together from whole recordings, as in HERest."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fsr.core.arrays import Doubles, Floats, Ints
from fsr.core.workers import Workers
from fsr.hmm.aligned import LINE, padded
from fsr.hmm.chain_counts import Parameters, Sums, count_chain
from fsr.hmm.chains import NO_ARC, Chain, join_models
from fsr.hmm.engine import LEAST_WEIGHT, Stage, Utterance
from fsr.hmm.models import ModelSet, log_probabilities
from fsr.hmm.sequences import bounds_of
from fsr.hmm.splitting import split_mixtures
from fsr.io.htk.models import gconsts_of
from fsr.text.letters import Letters

# Few enough frames to stay in the processor's cache while each Gaussian passes over them.
_SEQUENCES_A_GROUP = 16
# A fixed number, so that the rounding of the sums does not depend on the number of workers.
_PARTS = 8


class _Group(NamedTuple):
    """Utterances with the same transcription."""

    numbers: Sequence[int]
    chain: Chain
    frames: Floats
    columns: Floats
    """The frames, transposed and padded."""
    bounds: Ints


def train_embedded(
    models: ModelSet,
    utterances: Sequence[Utterance],
    stages: Sequence[Stage],
    floor: Floats,
    workers: Workers,
) -> tuple[ModelSet, set[int]]:
    groups, skipped = _group(models, utterances), set()
    for mixtures, passes in stages:
        models = split_mixtures(models, mixtures)
        for _ in range(passes):
            models, unfit = _reestimate(models, groups, floor, workers)
            skipped |= unfit
    return models, skipped


def _group(models: ModelSet, utterances: Sequence[Utterance]) -> list[_Group]:
    alike: dict[tuple[Letters, ...], list[int]] = defaultdict(list)
    for number, utterance in enumerate(utterances):
        alike[utterance.units].append(number)
    one, groups = Workers(1), []
    places = {unit: place for place, unit in enumerate(models.units)}
    for units, numbers in alike.items():
        chain = join_models(models, [places[unit] for unit in units])
        for some in one.batches(numbers, _SEQUENCES_A_GROUP):
            sequences = [utterances[number].frames for number in some]
            frames = np.ascontiguousarray(np.concatenate(sequences))
            bounds = bounds_of(sequences)
            groups.append(_Group(some, chain, frames, padded(frames.T, 1, LINE), bounds))
    return groups


def _reestimate(
    models: ModelSet, groups: Sequence[_Group], floor: Floats, workers: Workers
) -> tuple[ModelSet, set[int]]:
    shape = -1, models.mixtures, len(floor)
    parameters = Parameters(
        models.means.reshape(shape),
        np.reciprocal(models.variances).reshape(shape),
        models.weighted_gconsts().reshape(shape[:2]),
        log_probabilities(models.transitions).ravel().astype(np.float64),
    )
    parameters.arcs[NO_ARC] = 0
    parts = [groups[part::_PARTS] for part in range(_PARTS)]
    counted = workers.stream(partial(_count, parameters), parts)
    totals, unfit = next(counted)
    for sums, numbers in counted:
        unfit |= numbers
        totals = Sums._make(map(operator.iadd, totals, sums))
    totals.arcs[NO_ARC] = 0
    return _updated(models, totals, floor), unfit


def _count(parameters: Parameters, groups: Sequence[_Group]) -> tuple[Sums, set[int]]:
    """Also the utterances that no path fits."""
    sums, unfit = Sums._make(map(np.zeros_like, parameters)), set[int]()
    for numbers, chain, frames, columns, bounds in groups:
        fits = count_chain(chain, frames, columns, bounds, parameters, sums).tolist()
        if not all(fits):
            unfit.update(number for number, fit in zip(numbers, fits, strict=True) if not fit)
    return sums, unfit


def _updated(models: ModelSet, sums: Sums, floor: Floats) -> ModelSet:
    """What no frame has reached stays as it is."""
    occupancy = sums.occupancy.reshape(-1, 1)
    is_seen = occupancy > 0
    shift, spread = (
        part.reshape(models.means.shape) / np.where(is_seen, occupancy, 1)
        for part in (sums.offsets, sums.squared_offsets)
    )
    variances = np.where(is_seen, np.maximum(spread - shift * shift, floor), models.variances)
    weights = models.weights
    return replace(
        models,
        transitions=_shares(sums.arcs.reshape(models.transitions.shape), models.transitions),
        means=np.add(models.means, shift),
        variances=variances,
        gconsts=gconsts_of(variances),
        weights=None if weights is None else _floored(_shares(sums.occupancy, weights)),
    )


def _shares(counts: Doubles | Floats, otherwise: Floats) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=otherwise.copy(), where=totals > 0)


def _floored(weights: Floats) -> Floats:
    is_low = weights <= LEAST_WEIGHT
    left = 1 - LEAST_WEIGHT * is_low.sum(axis=1, keepdims=True)
    scale = left / weights.sum(axis=1, keepdims=True, where=~is_low)
    return np.where(is_low, LEAST_WEIGHT, weights * scale).astype(np.float32)
