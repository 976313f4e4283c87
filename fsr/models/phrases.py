"""Train on phrases and read them, with any model of letters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from fsr.core.arrays import Doubles, Flags, Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.camera import USUAL_FPS
from fsr.frontends.base import Features
from fsr.frontends.shapes import ShapeSpace
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.models.alignment import forced_borders
from fsr.models.examples import Example, Values
from fsr.models.model import Decoder, Model, StorableModel, TrainingWarning
from fsr.models.reader import DOUBTFUL_BELOW, WordReader
from fsr.models.spacing import Spacing, spaces_of, with_spaces
from fsr.models.words import Alternative, Letter, Word
from fsr.text.letters import SPACE, Letters, format_label, parse_label, without_spaces
from fsr.text.ngram import BOUNDARY, Histories, count_histories

_MOST_PHRASES = 500


def unspaced(examples: Sequence[Example]) -> list[Example]:
    return [
        replace(one, letters=without_spaces(one.letters)) if SPACE in one.letters else one
        for one in examples
    ]


def learn_spacing(
    model: Model, shapes: ShapeSpace, examples: Sequence[Example], workers: Workers
) -> Spacing | None:
    """None if no label has a space. `model` is trained on the `unspaced` examples."""
    if not any(SPACE in one.letters for one in examples):
        return None
    longer = [one for one in examples if len(one.letters) > 2 and len(one.values)]
    chosen = longer[:: 1 + len(longer) // _MOST_PHRASES]

    def timed(one: Example) -> tuple[Letters, list[int], Floats]:
        values = np.asarray(one.values)
        rows = np.arange(len(values))
        borders = forced_borders(model, values, rows, without_spaces(one.letters))
        return one.letters, borders, shapes.split(values)[1]

    if not (
        phrases := [one for one in workers.local.map(timed, chosen, "Learning spaces") if one[1]]
    ):
        raise FsrError(
            "No training phrase fits the trained letters, so spaces cannot be learnt. Use "
            "--recipe improved, or set embedded_passes under [paper]."
        )
    return Spacing.fit(tuple(sorted(model.alphabet)), phrases)


def reader_of(
    model: Model, grammar: Grammar, spacing: Spacing | None, shapes: ShapeSpace
) -> WordReader:
    return (
        PhraseReader(model, grammar, spacing, shapes)
        if spacing
        else WordReader(model, letters_only(grammar))
    )


def decoder_of(model: Model, spacing: Spacing | None, shapes: ShapeSpace) -> Decoder:
    return PhraseDecoder(model, spacing, shapes, model.warnings) if spacing else model


def parts_of(decoder: Decoder) -> tuple[StorableModel, Spacing | None]:
    """What `decoder_of` was given, for the decoder of a `ModelRecipe`."""
    spacing = None
    if isinstance(decoder, PhraseDecoder):
        spacing, decoder = decoder.spacing, decoder.model
    assert isinstance(decoder, StorableModel)
    return decoder, spacing


def read_values(reader: WordReader, values: Values, n_best: int) -> Word:
    """For features whose frames and times are of no interest."""
    rows = np.arange(len(values), dtype=np.int32)
    return reader.read(Features(np.asarray(values), rows, rows[:0], USUAL_FPS), n_best)


class PhraseReader(WordReader):
    """The search sees the language without its spaces. They are then put between the letters."""

    def __init__(
        self, model: Model, grammar: Grammar, spacing: Spacing, shapes: ShapeSpace
    ) -> None:
        super().__init__(model, letters_only(grammar))
        self._language, self._spacing, self._shapes = grammar, spacing, shapes

    def read(self, features: Features, n_best: int) -> Word:
        if not (word := super().read(features, n_best)).letters:
            return word
        letters = tuple(one.letter for one in word.letters)
        frames = [*(one.first_frame for one in word.letters), word.letters[-1].end_frame]
        path = self._shapes.split(features.values)[1]
        odds = self._spacing.log_odds(letters, features.frames.searchsorted(frames).tolist(), path)

        def spaced(other: Letters) -> tuple[Flags, Doubles]:
            return self._spaces(other, _carried_over(odds, letters, other, self._spacing.prior))

        spaces, chances = spaced(letters)
        symbols = list(word.letters)
        for place in np.flatnonzero(spaces)[::-1]:
            frame, seconds = symbols[place].end_frame, symbols[place].end
            symbols.insert(
                place + 1, Letter(SPACE, frame, frame, seconds, seconds, float(chances[place]))
            )
        alternatives = []
        for one in word.n_best:
            its_spaces, its_chances = spaced(other := parse_label(one.text))
            text = format_label(with_spaces(other, its_spaces))
            alternatives.append(Alternative(text, one.confidence * float(its_chances.prod())))
        confidence = word.confidence * float(chances.prod())
        return replace(
            word,
            text=format_label(with_spaces(letters, spaces)),
            confidence=confidence,
            letters=tuple(symbols),
            n_best=tuple(alternatives),
            doubtful=confidence < DOUBTFUL_BELOW,
        )

    def _spaces(self, letters: Letters, odds: Doubles) -> tuple[Flags, Doubles]:
        """Whether a space follows each letter but the last, and the chance that this is right."""
        if isinstance(self._language, Dictionary):
            listed = np.array([*map(spaces_of, self._listed[letters])])
            shares = np.exp(listed @ odds - (listed @ odds).max())
            best = listed[shares.argmax()]
            return best, shares @ (listed == best) / shares.sum()
        if isinstance(self._language, LetterNgram):
            columns = [self._spacing.alphabet.index(letter) for letter in letters]
            odds = _with_ngram(odds - self._spacing.prior, columns, self._histories)
        return odds > 0, 1 / (1 + np.exp(-np.abs(odds)))

    @cached_property
    def _listed(self) -> dict[Letters, list[Letters]]:
        assert isinstance(self._language, Dictionary)
        phrases = defaultdict(list)
        for phrase in self._language.words:
            phrases[without_spaces(phrase)].append(phrase)
        return phrases

    @cached_property
    def _histories(self) -> Histories:
        assert isinstance(self._language, LetterNgram)
        words, order = self._language.words, self._language.order
        return count_histories(words, [*self._spacing.alphabet, SPACE], order)


def letters_only(grammar: Grammar) -> Grammar:
    match grammar:
        case Dictionary() | LetterNgram() if not any(SPACE in word for word in grammar.words):
            return grammar
        case Dictionary():
            return Dictionary(map(without_spaces, grammar.words))
        case LetterNgram():
            return LetterNgram(map(without_spaces, grammar.words), grammar.order, grammar.weight)
    return FreeSpelling()


def _carried_over(odds: Doubles, letters: Letters, other: Letters, prior: float) -> Doubles:
    """The odds of a space between `letters`, for another reading of the same frames."""
    carried = np.full(len(other), prior)
    for tag, first, end, its_first, its_end in Levenshtein.opcodes(letters, other):
        if tag in ("equal", "replace"):
            carried[its_first:its_end] = np.append(odds, prior)[first:end]
    return carried[:-1]


def _with_ngram(seen: Doubles, columns: Sequence[int], ngram: Histories) -> Doubles:
    """The log odds of each space, given what was `seen` there and all the letters around it."""
    space, logs = BOUNDARY - 1, np.log(ngram.probabilities)

    def steps(row: int, place: int) -> Iterable[tuple[bool, int, float]]:
        """Into the letter after `place`, without a space and with one."""
        letter, spaced = columns[place + 1], ngram.following[row, space]
        yield False, ngram.following[row, letter], logs[row, letter]
        yield (
            True,
            ngram.following[spaced, letter],
            seen[place] + logs[row, space] + logs[spaced, letter],
        )

    forward = [{ngram.following[ngram.following[0, BOUNDARY], columns[0]]: 0.0}]
    for place in range(len(seen)):
        forward.append(defaultdict(lambda: -np.inf))
        for row, total in forward[-2].items():
            for _, reached, score in steps(row, place):
                forward[-1][reached] = np.logaddexp(forward[-1][reached], total + score)
    totals, later = (
        np.full((len(seen), 2), -np.inf),
        {row: logs[row, BOUNDARY] for row in forward[-1]},
    )
    for place in reversed(range(len(seen))):
        rest = dict.fromkeys(forward[place], -np.inf)
        for row, total in forward[place].items():
            for is_space, reached, score in steps(row, place):
                rest[row] = np.logaddexp(rest[row], onward := score + later[reached])
                totals[place, int(is_space)] = np.logaddexp(
                    totals[place, int(is_space)], total + onward
                )
        later = rest
    return totals[:, 1] - totals[:, 0]


@dataclass(frozen=True, eq=False)
class PhraseDecoder(Decoder):
    model: Model
    spacing: Spacing
    shapes: ShapeSpace
    warnings: Sequence[TrainingWarning]

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, workers: Workers
    ) -> list[Letters]:
        reader = PhraseReader(self.model, grammar, self.spacing, self.shapes)
        return workers.local.map(partial(_read, reader), sequences, "Decoding")

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        return self.model.unspellable(words)

    def with_engine(self, engine: Engine) -> Self:
        return replace(self, model=self.model.with_engine(engine))


def _read(reader: WordReader, values: Values) -> Letters:
    return tuple(one.letter for one in read_values(reader, values, 1).letters)
