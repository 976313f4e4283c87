"""Every answer of a run, in a file that two runs can be compared by."""

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

Letters = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Answer:
    test: str
    seed: int
    recording: str
    sample: str
    """Recordings that are near copies share it, and count once in an interval."""
    reference: Letters
    hypothesis: Letters
    confidence: float = 0.0
    letter_confidences: tuple[float, ...] = ()
    doubtful: bool = False
    unlisted: bool = False

    @property
    def is_right(self) -> bool:
        return self.hypothesis == self.reference

    @property
    def is_marked(self) -> bool:
        """No word at all is a mark too."""
        return self.doubtful or self.unlisted or not self.hypothesis


def write_answers(path: Path, answers: Iterable[Answer]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(Answer))
        writer.writerows(map(_cell, astuple(answer)) for answer in answers)


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_cell, value))
    return f"{value:.4f}" if isinstance(value, float) else str(value)
