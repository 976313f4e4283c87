"""Whether training holds what the test needs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fsr.core.phrases import counted, some_of
from fsr.corpus.problems import Problem
from fsr.corpus.records import Corpus
from fsr.text.letters import Letters, format_label, format_words, transitions_of, without_spaces

_FEWEST_EXAMPLES = 3
"""Below this, HTK's own tools refuse to train a model."""
_LISTED = 30


def check_coverage(
    corpus: Corpus, lexicon: Sequence[Letters] | None, needs_transitions: bool = False
) -> Iterator[Problem]:
    """The dictionary is `lexicon`, or else the labels to be recognised."""
    training = [without_spaces(recording.letters) for recording in corpus.split("train")]
    if not corpus.recordings:  # Why none could be read has been said.
        return
    if not training:
        yield Problem("The corpus has no train recordings. Write train in some rows' split.")
        return
    words = corpus.words("test")
    if lexicon is not None and (unlisted := set(words) - set(lexicon)):
        yield Problem(
            f"The lexicon lacks {counted(len(unlisted), 'test word')}, which can never be "
            f"recognised: {_labels(unlisted)}. Add them to it."
        )
    needed = {step for word in lexicon or words for step in transitions_of(without_spaces(word))}
    examples = Counter(step for word in training for step in transitions_of(word))
    known = {letter for word in training for letter in word}
    if unknown := {(letter,) for step in needed for letter in step if letter not in known}:
        yield Problem(
            f"The dictionary needs {counted(len(unknown), 'letter')} that training lacks: "
            f"{_labels(unknown)}. Record them, or write digraphs with spaces, as in SZ O K."
        )
    unit = "letter" if max(map(len, training)) == 1 else "transition"
    if (missing := needed - examples.keys()) and unit == "letter":
        message = (
            "Training has single letters only. To read words, use the improved recipe, or "
            'units = "letters" under [paper].'
        )
        yield Problem(message, is_error=needs_transitions)
    elif missing:
        yield Problem(
            f"The dictionary needs {counted(len(missing), 'transition')} that training lacks: "
            f"{_labels(missing)}. Record them, or train the improved recipe, which builds them "
            "from their letters.",
            is_error=needs_transitions,
        )
    if within_words := (needed & examples.keys()) - set(training):
        yield Problem(
            f"Training has {counted(len(within_words), 'transition')} only within whole words: "
            f"{_labels(within_words)}. The improved recipe learns from those, but by default "
            "the paper's does not.",
            is_error=False,
        )
    if rare := sorted(step for step, count in examples.items() if count < _FEWEST_EXAMPLES):
        listed = [f"{format_label(step)} ({examples[step]})" for step in rare]
        yield Problem(
            f"Too few examples of {counted(len(rare), unit)}: {some_of(listed, _LISTED)}. "
            f"Record at least {_FEWEST_EXAMPLES} of each.",
            is_error=False,
        )


def _labels(words: Iterable[Letters]) -> str:
    return some_of(format_words(sorted(words)), _LISTED)
