"""Read spelling as it is seen."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.hmm.grammar import Dictionary
from fsr.live.frames import FPS, Frame
from fsr.models.recognizer import Recognizer
from fsr.models.words import Word
from fsr.synthetic import spell
from fsr.text.letters import Letters, format_label

_SPELLINGS = 4


class Reading:
    """With `words` as the dictionary or, without any, in the model's own language."""

    def __init__(self, recognizer: Recognizer, words: Sequence[Letters]) -> None:
        self._unspellable = recognizer.model.unspellable(words)
        if words and len(self._unspellable) == len(words):
            letters = " ".join(sorted(recognizer.model.alphabet))
            raise FsrError(f"No word of the list is made of the trained letters: {letters}")
        self._recognizer = recognizer.with_dictionary(words) if words else recognizer
        self._stream = self._recognizer.stream(fps=FPS, mirrored=False, n_best=_SPELLINGS)
        self._partial = ""
        self._warm_up()

    def push(self, frames: Sequence[Frame]) -> dict[str, object]:
        updates = [self._stream.push(frame.points) for frame in frames]
        self._partial = updates[-1].partial if updates else self._partial
        return self._spelled(update.word for update in updates)

    def end_word(self) -> dict[str, object]:
        self._partial = ""
        return self._spelled([self._stream.finish()])

    def shown(self) -> dict[str, object]:
        grammar, language = self._recognizer.grammar, "Any spelling can be read."
        if isinstance(grammar, Dictionary):
            language = f"The answer is always from a list of {counted(len(grammar.words), 'word')}."
        if missing := self._unspellable:
            language += (
                f" Letters that were not trained rule out {len(missing):,} of them, such as "
                f"{format_label(missing[0])}."
            )
        return {"language": language}

    def _warm_up(self) -> None:
        """The first word would otherwise be broken while the compiled searches are loaded."""
        stream = self._recognizer.stream(fps=FPS, n_best=_SPELLINGS)
        for points in spell("AB").as_landmarks().landmarks():
            stream.push(points)
        stream.finish()

    def _spelled(self, words: Iterable[Word | None]) -> dict[str, object]:
        return {"spelled": {"partial": self._partial, "words": [asdict(w) for w in words if w]}}
