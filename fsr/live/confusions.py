"""Which letters a model of a corpus confuses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fsr.corpus.records import Recording
from fsr.corpus.splits import last_share
from fsr.evaluation.metrics import GAP, count_confusions
from fsr.models.recognizer import Recognizer
from fsr.text.letters import Letters, format_label, format_words

_HELD_SHARE = 0.34


@dataclass(frozen=True)
class Mistake:
    meant: str
    read: str
    count: int
    of: int


@dataclass(frozen=True)
class Confusions:
    held_out: bool
    """Whether the takes were new to the model. If not, the result flatters it."""
    tested: int
    right: int
    mistakes: list[Mistake]
    again: list[str]
    """Labels of the letters to record again."""
    untested: list[str]
    """Letters that are in no tested take."""


def takes_to_hold_out(recordings: Sequence[Recording]) -> list[Recording]:
    """The last third of each signer's takes of each label. A lone take stays in training."""
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.signer, recording.letters].append(recording)
    return [held for own in groups.values() for held in last_share(own, _HELD_SHARE)]


def read_take(recognizer: Recognizer, take: Recording) -> tuple[Letters, Letters]:
    """What was meant, and what is read."""
    word = recognizer.recognize(take.source, n_best=1)
    return take.letters, tuple(letter.letter for letter in word.letters)


def find_confusions(
    answers: Sequence[tuple[Letters, Letters]], alphabet: set[str], *, held_out: bool
) -> Confusions:
    totals = Counter(meant for meant, _ in answers)
    wrong = Counter((meant, read) for meant, read in answers if meant != read)
    pairs = count_confusions(dict(wrong.items()))
    # A letter that was only inserted says nothing against its own takes.
    again = {one for pair in pairs if GAP != pair[0] != pair[1] for one in pair if one != GAP}
    again |= {meant[0] for meant, _ in wrong if len(meant) == 1}
    return Confusions(
        held_out=held_out,
        tested=len(answers),
        right=len(answers) - wrong.total(),
        mistakes=[
            Mistake(format_label(meant), format_label(read), count, totals[meant])
            for (meant, read), count in wrong.most_common()
        ],
        again=format_words([(letter,) for letter in sorted(again)]),
        untested=sorted(alphabet.difference(*totals)),
    )
