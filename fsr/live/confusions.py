"""Which letters a model of a corpus confuses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fsr.corpus.records import Recording
from fsr.corpus.splits import last_share
from fsr.evaluation.metrics import GAP, count_confusions
from fsr.models.recognizer import Recognizer
from fsr.text.letters import Letters, format_label

_HELD_SHARE = 0.34

Answer = tuple[str, Letters, Letters]
"""The signer, what was meant, and what is read."""


@dataclass(frozen=True)
class Mistake:
    signer: str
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
    again: list[tuple[str, list[str]]]
    """Each signer whose takes were misread, and the letters for them to record again."""
    untested: list[str]
    """Letters that are in no tested take."""


def takes_to_hold_out(recordings: Sequence[Recording]) -> list[Recording]:
    """The last third of each signer's takes of each label. A lone take stays in training."""
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.signer, recording.letters].append(recording)
    return [held for own in groups.values() for held in last_share(own, _HELD_SHARE)]


def read_take(recognizer: Recognizer, take: Recording) -> Answer:
    word = recognizer.recognize(take.source, n_best=1)
    return take.signer, take.letters, tuple(letter.letter for letter in word.letters)


def find_confusions(answers: Sequence[Answer], alphabet: set[str], *, held_out: bool) -> Confusions:
    totals = Counter((signer, meant) for signer, meant, _ in answers)
    wrong = Counter((signer, meant, read) for signer, meant, read in answers if meant != read)
    again: dict[str, set[str]] = defaultdict(set)
    for (signer, meant, read), _ in wrong.most_common():
        # A letter that was only inserted says nothing against its own takes.
        pairs = [pair for pair in count_confusions({(meant, read): 1}) if GAP != pair[0] != pair[1]]
        again[signer] |= set().union(*pairs, meant if len(meant) == 1 else ()) - {GAP}
    return Confusions(
        held_out=held_out,
        tested=len(answers),
        right=len(answers) - wrong.total(),
        mistakes=[
            Mistake(signer, format_label(meant), format_label(read), count, totals[signer, meant])
            for (signer, meant, read), count in wrong.most_common()
        ],
        again=[(signer, sorted(letters)) for signer, letters in again.items() if letters],
        untested=sorted(alphabet.difference(*(meant for _, meant in totals))),
    )
