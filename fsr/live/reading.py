"""Read spelling as it is seen."""

from collections.abc import Sequence
from dataclasses import asdict

from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.hmm.grammar import Dictionary
from fsr.live.frames import FPS, Frame
from fsr.models.recognizer import Recognizer
from fsr.models.words import Word
from fsr.synthetic import spell
from fsr.text.letters import Letters, format_label, format_words

_SPELLINGS = 4
_GLIMPSE = 0.15  # Seconds. A hand that is seen for less has spelled nothing.
_BETWEEN_WORDS = FPS  # Frames without a hand, after which a gap belongs to no word.


class LiveReading:
    """With `words` as the dictionary, or with none if they are empty. None keeps the model's."""

    def __init__(self, recognizer: Recognizer, words: Sequence[Letters] | None) -> None:
        own = recognizer.grammar.words if isinstance(recognizer.grammar, Dictionary) else ()
        self._own_list = own if words is None else None
        self._unspellable = recognizer.model.unspellable(words or ())
        if words and len(self._unspellable) == len(words):
            letters = " ".join(sorted(recognizer.model.alphabet))
            raise FsrError(f"No word of the list is made of the trained letters: {letters}")
        if words:
            recognizer = recognizer.with_dictionary(words)
        elif own and words is not None:
            recognizer = recognizer.with_free_spelling()
        self._recognizer = recognizer
        self._stream = recognizer.stream(fps=FPS, mirrored=False, n_best=_SPELLINGS)
        self._had_gap, self._absent = False, 0
        self._partial = ""
        self._warm_up()

    def push(self, frames: Sequence[Frame]) -> dict[str, object]:
        words = []
        for frame in frames:
            self._absent = self._absent + 1 if frame.points is None else 0
            self._had_gap = frame.follows_gap or (self._had_gap and self._absent < _BETWEEN_WORDS)
            update = self._stream.push(frame.points)
            self._partial = update.partial
            words += self._marked(update.word)
        return {"spelled": {"partial": self._partial, "words": words}}

    def end_word(self) -> dict[str, object]:
        self._partial = ""
        return {"spelled": {"partial": "", "words": self._marked(self._stream.end_word())}}

    def shown(self) -> dict[str, object]:
        grammar, language = self._recognizer.grammar, "Any spelling can be read."
        if isinstance(grammar, Dictionary):
            language = f"The answer is always from a list of {counted(len(grammar.words), 'word')}."
        if missing := self._unspellable:
            language += (
                f" Letters that were not trained rule out {len(missing):,} of them, such as "
                f"{format_label(missing[0])}."
            )
        if self._own_list is None:
            return {"language": language}
        return {"language": language, "listed": "\n".join(format_words(self._own_list))}

    def _warm_up(self) -> None:
        """The first word would otherwise be broken while the compiled searches are loaded."""
        stream = self._recognizer.stream(fps=FPS, n_best=_SPELLINGS)
        for points in spell("AB").as_landmarks().landmarks():
            stream.push(points)
        stream.finish()

    def _marked(self, word: Word | None) -> list[dict[str, object]]:
        if not word or word.letters[-1].end - word.letters[0].start < _GLIMPSE:
            return []
        had_gap, self._had_gap = self._had_gap, False
        return [asdict(word) | {"had_gap": had_gap}]
