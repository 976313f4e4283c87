"""Read the labels of hypotheses files as letters, each in the light of all the files."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise

from fsr.hmm.htk.names import letters_of
from fsr.io.hypotheses import Answer
from fsr.text.letters import LabelReader, Letters, parse_text

_CONTEXT = re.compile(r"^[^-+]+-(?=.)|(?<=.)\+.*")
_SILENCES = {"sil", "sp", "silence", "!enter", "!exit", "!null", "<s>", "</s>"}
_SILENCES |= {"sent-start", "sent-end", "sent_start", "sent_end"}


def without_silence(answer: Answer) -> Answer:
    """Of labels that were typed as text. One that stands alone, such as "sil", may be a word."""
    if not isinstance(answer.hypothesis, str):
        return answer
    return answer._replace(
        reference=_spoken(answer.reference), hypothesis=_spoken(answer.hypothesis)
    )


@cache
def _spoken(label: str) -> str:
    parts = label.split()
    kept = [part for part in parts if part.casefold() not in _SILENCES or part == "SP"]
    return " ".join(kept) if parts[1:] and kept != parts else label


def _overlap(first: Letters, second: Letters) -> bool:
    return len(first) == len(second) == 2 and first[1] == second[0]


class AnswerReader:
    """For one system. `words` are all the references, and `known` their long letters."""

    def __init__(
        self,
        answers: Sequence[Answer],
        known: Collection[str],
        words: Collection[str],
        is_text: bool,
    ) -> None:
        typed = {label for one in answers for label in one[2:4] if isinstance(label, str)}
        self.word = cache(parse_text if is_text else LabelReader(typed, known).likeliest)
        self._words = words
        lists = (one.hypothesis for one in answers if isinstance(one.hypothesis, list))
        joins = [_overlap(*pair) for labels in lists for pair in pairwise(self._models(labels))]
        self._are_transitions = 2 * sum(joins) > len(joins)

    def hypothesis(self, answer: Answer) -> Letters:
        """HTK's labels may be letters, words, or transitions that overlap."""
        if isinstance(answer.hypothesis, str):
            return self.word(answer.hypothesis)
        models, letters = self._models(answer.hypothesis, self._are_transitions), list[str]()
        for before, model in pairwise([(), *models]):
            letters += model[1:] if self._are_transitions and _overlap(before, model) else model
        return tuple(letters)

    def _models(self, labels: Sequence[str], has_sp: bool = True) -> list[Letters]:
        """In capitals, SIL may be a word, and SP a word or a transition."""
        return [
            self._model(label)
            for label in labels
            if label.casefold() not in _SILENCES
            or label in self._words
            or (has_sp and label == "SP")
        ]

    def _model(self, name: str) -> Letters:
        name = _CONTEXT.sub("", name)
        return ("x" in name and letters_of(name)) or self.word(name)
