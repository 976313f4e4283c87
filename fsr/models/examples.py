"""Recordings with their features, as the recipes take them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.corpus.fingerprint import NOTHING, Fingerprint
from fsr.corpus.records import Corpus, Recording
from fsr.frontends.base import FrontEnd
from fsr.frontends.store import Reload, StoredArray
from fsr.text.letters import Letters

Values = Floats | StoredArray
"""(rows, features). Its length and shape cost nothing, and `np.asarray` gives the values."""

_MOST_BYTES_IN_MEMORY = 2**28


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    signer: str
    letters: Letters
    values: Values
    origin: str = ""
    fingerprint: Fingerprint = field(default_factory=NOTHING.copy)
    is_dev: bool = False
    """Whether it is only for checking on a training, as a recipe that `takes_dev` may."""


def load_examples(
    recordings: Sequence[Recording],
    front_end: FrontEnd,
    fps: float,
    workers: Workers,
    select: Callable[[Floats], Floats] = np.asarray,
) -> list[Example]:
    """All at the rate `fps`. The first stay in memory, and the rest in the feature store."""

    def values_of(track: Floats, its_fps: float) -> Floats:
        return select(front_end.features(track, its_fps, fps).values)

    def read_again(reload: Reload, its_fps: float) -> Floats:
        return values_of(reload(), its_fps)

    examples, room = [], _MOST_BYTES_IN_MEMORY
    tracks = front_end.store.stream([recording.source for recording in recordings], workers)
    for one, (track, fingerprint, reload) in zip(recordings, tracks, strict=True):
        values: Values
        values = rows = values_of(track, one.source.fps)
        room -= rows.nbytes
        if room < 0 and reload:
            values = StoredArray(rows.shape, partial(read_again, reload, one.source.fps))
        examples.append(Example(one.id, one.signer, one.letters, values, one.origin, fingerprint))
    return examples


def dev_recordings(corpus: Corpus, trained: Collection[str]) -> list[Recording]:
    """The dev split, without the signers who must stay new to a model of the `trained` ids."""
    known = {one.signer for one in corpus.recordings if one.id in trained}
    left_out = {*corpus.signers("train"), *corpus.signers("test")} - known
    return [one for one in corpus.split("dev") if one.signer not in left_out]


def fingerprints_of(
    recordings: Sequence[Recording], examples: Sequence[Example]
) -> dict[Recording, Fingerprint]:
    return {one: example.fingerprint for one, example in zip(recordings, examples, strict=True)}
