"""Learn how often the model is right, by having it read takes that it has not learnt from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from fsr.core.arrays import Doubles, Floats
from fsr.core.workers import Workers
from fsr.hmm.engine import Hypothesis
from fsr.hmm.grammar import FreeSpelling
from fsr.models.confidence import shared_letters
from fsr.models.improved.calibrator import (
    CUES,
    Calibrator,
    rival_gaps,
    rival_shares,
)
from fsr.models.improved.clips import Clips
from fsr.models.improved.composer import Composer, Spelling
from fsr.models.improved.model import ImprovedModel
from fsr.models.improved.takes import Take
from fsr.models.reader import WordReader
from fsr.text.letters import Letters

_HELD_OUT = 4  # One signer or take in so many.
_FRAMES_A_LETTER = 30  # Fewer letters are read if they are slower than this.
_NO_LETTERS = 0.25  # For each letter that is read.
# What holds while there are few errors to learn from: penalties on standardised weights, the
# standard deviations by which an added error falls short, and the log odds for a unit of score.
_EQUAL_SAY, _SMALL_SAY, _ADDED_FALSE, _USUAL_SCALE = 40, 1, 2, 0.5
_LEAST_SPREAD = 0.3


class _Reading(NamedTuple):
    reference: Letters
    paths: Sequence[Hypothesis]
    cues: Doubles


def held_out(takes: Sequence[Take], random: np.random.Generator) -> np.ndarray:
    """Which takes to keep for calibration: some signers' or, failing that, each label's last.

    At least half of the takes of each letter stay, so there may be none.
    """
    by_signer, by_label = defaultdict(list), defaultdict(list)
    for number, take in enumerate(takes):
        by_signer[take.signer].append(number)
        by_label[take.word.tobytes()].append(number)
    signers = [*by_signer.values()]
    lasts = [own[-len(own) // _HELD_OUT :] for own in by_label.values()]

    def letters(numbers: Sequence[int]) -> Counter[int]:
        return Counter(letter for number in numbers for letter in set(takes[number].word.tolist()))

    is_held, spare = np.zeros(len(takes), bool), letters(range(len(takes)))
    spare = Counter({letter: count // 2 for letter, count in spare.items()})
    for groups in signers, lasts:
        for number in random.permutation(len(groups)):
            if _HELD_OUT * is_held.sum() < len(takes) and (own := letters(groups[number])) <= spare:
                is_held[groups[number]] = True
                spare -= own
        if is_held.any():
            break
    return is_held


def calibrate(
    model: ImprovedModel,
    takes: Sequence[Take],
    strength: float,
    count: int,
    random: np.random.Generator,
    workers: Workers,
) -> Calibrator:
    """On words of `count` letters in all, and on made-up shapes of no letter.

    The takes are read as they are, unless a `strength` is to vary them. Words that are composed
    of them make up the number.
    """
    read = partial(_read, model, WordReader(model, FreeSpelling()))
    words = [*_words(model, takes, strength, count, random)]
    readings = [*filter(None, workers.local.map(read, words, "Calibrating"))]
    cues = np.vstack([np.empty((0, CUES)), *(one.cues for one in readings)])
    is_known = np.array([bool(one.reference) for one in readings for _ in one.cues], bool)
    is_right = np.array(
        [flag for one in readings for flag in shared_letters(one.paths[0].letters, one.reference)],
        bool,
    )
    is_plain = is_right | ~is_known  # A misread shape is unlike the letter that it is read as.
    wrong = [one for one in readings if one.reference not in ((), one.paths[0].letters)]
    return Calibrator(
        fit_logistic(cues[is_plain, :1], is_known[is_plain]),
        fit_logistic(cues[is_known], is_right[is_known]),
        _rival_weights(wrong),
    )


def _words(
    model: ImprovedModel,
    takes: Sequence[Take],
    strength: float,
    count: int,
    random: np.random.Generator,
) -> Iterator[tuple[Floats, Sequence[int]]]:
    """Each signer has the same say, as far as their takes go."""
    front_end, by_signer = model.transform.shapes.front_end, defaultdict(list)
    for number in random.permutation(len(takes)):
        by_signer[takes[number].signer].append(takes[number])
    in_turn = [take for turn in zip_longest(*by_signer.values()) for take in turn if take]
    clips = Clips(takes, front_end, np.eye(len(model.alphabet)))
    composer = Composer(clips, None, front_end, strength, random)

    def values_of(word: Spelling) -> Floats:
        return np.hstack([word.shapes, word.path[:, : front_end.position_columns]])

    real = ((take.values, take.word) for take in in_turn if not strength)
    composed = ((values_of(word), word.letters) for word in iter(composer.word, None))
    letters = frames = 0
    for values, labels in chain(real, composed):
        if len(labels):
            yield values, labels.tolist()
        letters, frames = letters + len(labels), frames + len(values)
        if letters >= count or frames >= _FRAMES_A_LETTER * count:
            break
    for _ in range(ceil(_NO_LETTERS * letters)):
        yield values_of(composer.no_letter()), []


def _read(
    model: ImprovedModel, reader: WordReader, word: tuple[Floats, Sequence[int]]
) -> _Reading | None:
    values, labels = word
    if not (evidence := reader.search(values)):
        return None
    alphabet = sorted(model.alphabet)
    reference = tuple(alphabet[label] for label in labels)
    return _Reading(reference, evidence.ranked, model.cues(evidence, evidence.ranked))


def fit_logistic(cues: Doubles, is_true: np.ndarray) -> Doubles:
    """No cue for an answer may count against it, and few errors leave all cues an equal say.

    One true and one false case are added, so that it is never certain.
    """
    width = cues.shape[1]
    if not len(cues):
        return np.zeros(width + 1)
    centre, spread = cues.mean(axis=0), cues.std(axis=0) + _LEAST_SPREAD
    added = np.outer([0, -_ADDED_FALSE], np.ones(width))
    inputs, targets = np.vstack([(cues - centre) / spread, added]), np.append(is_true, [1, 0])

    def loss(weights: Doubles) -> float:
        odds = inputs @ weights[:-1] + weights[-1]
        penalty = _EQUAL_SAY * weights[:-1].var() + _SMALL_SAY * weights[:-1].mean() ** 2
        return float((np.logaddexp(0, odds) - targets * odds).sum() + penalty)

    weights = minimize(loss, np.zeros(width + 1), bounds=[(0, None)] * width + [(None, None)]).x
    slopes = weights[:-1] / spread
    return np.append(slopes, weights[-1] - centre @ slopes)


def _rival_weights(wrong: Sequence[_Reading]) -> Doubles:
    """Those under which the references of the wrong answers are likeliest."""
    cases = []
    for one in wrong:
        gaps = rival_gaps(one.paths)
        cases.append((np.array([*gaps.values()]), [*gaps, one.reference].index(one.reference)))

    def weights_of(offsets: Doubles) -> Doubles:
        return np.array([_USUAL_SCALE * np.exp(offsets[0] / 2), offsets[1]])

    def loss(offsets: Doubles) -> float:
        chances = [rival_shares(gaps, weights_of(offsets))[place] for gaps, place in cases]
        return float(offsets @ offsets / 2 - np.log(np.add(chances, 1e-9)).sum())

    return weights_of(minimize(loss, np.zeros(2)).x)
