"""Forced alignment: the times of a known text's words and letters, in a recording of any length.

The words are first found among all else that the hand does, by how well each frame matches each
letter. The model's own search then places the letters of each word.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import mean, median

import numpy as np

from fsr.core.arrays import Doubles, Floats
from fsr.core.errors import FsrError
from fsr.frontends.base import Features
from fsr.frontends.endpointing import find_endpoints
from fsr.hmm.beam import BeamDecoder
from fsr.hmm.grammar import Dictionary
from fsr.hmm.long_alignment import follow_chain
from fsr.models.model import Model
from fsr.models.reader import letter_borders
from fsr.models.words import Letter, Word
from fsr.text.letters import Letters, format_label

_ROWS_AT_ONCE = 300
# A frame's match with a letter is 1 for its best letter, and 0 for a middling one or worse.
_FILLER = 0.6
"""The match of any frame with "not one of the words". A letter must do better to claim it."""
_STATES_A_LETTER = 2
# However long a shape is held, it counts as this many frames. Otherwise one long hold would pay
# for skipping many letters.
_LONGEST_HOLD = 8
_WAY = 0.6  # Seconds around a word in which the hand may be on its way up or down.
_LONGEST_END = 0.75  # Of the usual letter. Any more of a first or last letter is a pause.


def align(
    model: Model, features: Features, heights: Doubles, lowered_by: float, words: Sequence[Letters]
) -> list[Word]:
    """`heights` are the hand's in each of the recording's frames, or NaN."""
    alphabet = sorted(model.alphabet)
    rows = features.frames.searchsorted(np.arange(len(heights))).clip(max=len(features.frames) - 1)
    matches = _matches(model, features.values, alphabet)[rows]
    matches[features.gaps] = 0
    columns = [[alphabet.index(letter) for letter in word] for word in words]
    borders = []
    for word, rough in zip(words, _found(matches, columns), strict=True):
        span = _raised(rough, heights, features.fps, lowered_by)
        own = slice(*features.frames.searchsorted([span.start, span.stop]))
        forced = forced_borders(model, features.values[own], features.frames[own], word)
        borders.append(forced or _evened(word, rough, span))
    return [
        _word(word, matches[:, own], frames, features)
        for word, own, frames in zip(words, columns, _without_pauses(borders), strict=True)
    ]


def _matches(model: Model, values: Floats, alphabet: Sequence[str]) -> Floats:
    """(rows, letters). They do not depend on the scale of the model's scores."""
    columns, margin, parts = model.topology.letter_columns, model.context[0], []
    for first in range(0, len(values), _ROWS_AT_ONCE):
        start = max(0, first - margin)
        scores = model.score(values[start : first + _ROWS_AT_ONCE + margin])
        scores = scores[first - start :][:_ROWS_AT_ONCE]
        parts.append(np.column_stack([scores[:, columns[one]].max(axis=1) for one in alphabet]))
    scores = np.concatenate(parts)
    middling = np.quantile(scores, 0.5, axis=1, keepdims=True, method="lower")
    return ((scores - middling) / (scores.max(axis=1, keepdims=True) - middling + 1e-6)).clip(0)


def _found(matches: Floats, words: Sequence[Sequence[int]]) -> list[list[int]]:
    """For each word, roughly the frames at which its letters start, and that after its last."""
    filler = matches.shape[1]
    states = [np.append(np.repeat(word, _STATES_A_LETTER), filler) for word in words]
    chain = np.concatenate([[filler], *states]).astype(np.int32)
    kept = _thinned(matches)
    if len(kept) + 2 < len(chain):
        if len(matches) * _STATES_A_LETTER < len(chain) - len(words) - 1:
            raise FsrError("The text has more letters than the recording has frames. Check both.")
        kept = np.linspace(0, len(matches), len(chain) - 2, endpoint=False).astype(int)
    scores = np.pad(matches[kept], [(1, 1), (0, 1)], constant_values=_FILLER)
    path = follow_chain(scores.astype(np.float32), chain)
    entries = np.r_[0, kept, len(matches)][path.searchsorted(np.arange(len(chain)))]
    parts = np.split(entries[1:], np.cumsum([len(one) for one in states])[:-1])
    return [part[::_STATES_A_LETTER].tolist() for part in parts]


def _thinned(matches: Floats) -> np.ndarray:
    """The frames that are left when each long hold keeps only a few."""
    shown = np.where(matches.any(axis=1), matches.argmax(axis=1), -1)
    changes = [0, *np.flatnonzero(np.diff(shown)) + 1, len(shown)]
    holds = (
        np.linspace(first, end, min(end - first, _LONGEST_HOLD), endpoint=False)
        for first, end in pairwise(changes)
    )
    return np.concatenate([*holds]).astype(int)


def _raised(borders: Sequence[int], heights: Doubles, fps: float, lowered_by: float) -> range:
    """The word's frames, without the hand's way up and down."""
    first, end = max(0, borders[0] - round(_WAY * fps)), borders[-1] + round(_WAY * fps)
    up = range(first, end)[find_endpoints(heights[first:end], fps, lowered_by)]
    whole = range(borders[0], borders[-1])
    return range(max(up.start, whole.start), min(up.stop, whole.stop)) or whole


def forced_borders(model: Model, values: Floats, frames: np.ndarray, word: Letters) -> list[int]:
    """Among the rows' `frames`, where each letter starts and the last one ends.

    Empty if the model has no path for this word through so few rows, or none at all.
    """
    if not len(values) or model.unspellable([word]):
        return []
    (scores, rows), topology = model.score_word(values), model.topology
    path = BeamDecoder(topology, topology.network(Dictionary([word]))).decode(scores)
    if not path.letters:
        return []
    return np.append(frames[rows], frames[rows[-1]] + 1)[
        letter_borders(path, scores, topology)
    ].tolist()


def _evened(word: Letters, rough: Sequence[int], span: range) -> list[int]:
    """The matches do not show where a doubled letter is made again, so its halves are equal."""
    known = [0, *(n for n in range(1, len(word)) if word[n] != word[n - 1]), len(word)]
    frames = np.clip(np.take(rough, known), span.start, span.stop)
    return np.interp(range(len(word) + 1), known, frames).round().astype(int).tolist()


def _without_pauses(words: Sequence[list[int]]) -> list[list[int]]:
    """A hand that waits on a word's first or last letter is not spelling it all that time."""
    inner = [np.diff(borders[1:-1]).tolist() for borders in words]
    everywhere, cut = [length for lengths in inner for length in lengths], []
    for borders, lengths in zip(words, inner, strict=True):
        first, *middle, end = borders
        if middle and (lengths or everywhere):
            longest = max(1, round(_LONGEST_END * median(lengths or everywhere)))
            first, end = max(first, middle[0] - longest), min(end, middle[-1] + longest)
        cut.append([first, *middle, end])
    return cut


def _word(word: Letters, matches: Floats, borders: Sequence[int], features: Features) -> Word:
    letters = []
    for place, (first, end) in enumerate(pairwise(borders)):
        own = matches[min(first, len(matches) - 1) : max(end, first + 1), place]
        score = float(np.quantile(own, 0.75))  # Its ends belong to the transitions.
        letters.append(
            Letter(word[place], first, end, first / features.fps, end / features.fps, score)
        )
    score = mean(letter.confidence for letter in letters)
    lost = int(np.diff(features.gaps.searchsorted([borders[0], borders[-1]]))[0])
    return Word(
        format_label(word),
        score,
        tuple(letters),
        doubtful=score < _FILLER,
        frames_without_hand=lost,
    )
