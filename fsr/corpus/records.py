"""Recordings and the corpus that holds them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median_low

from fsr.core.arrays import Floats
from fsr.core.phrases import counted, shown_name
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.corpus.splits import Split
from fsr.text.letters import Letters, format_label

UNKNOWN_SIGNER = "unknown"
"""Who may be any of the other signers."""


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """One execution of a letter, a transition or a word."""

    id: str
    """Its path in the manifest, with forward slashes. Unique within a corpus."""
    signer: str
    letters: Letters
    split: Split
    source: Source
    origin: str = ""
    """Its id in the corpus that its features were exported from."""

    def __repr__(self) -> str:
        return f"<Recording {self.id!r}: {self.label}, signer {self.signer}, {self.split}>"

    @property
    def label(self) -> str:
        return format_label(self.letters)

    def array(self) -> Floats:
        """Its frames, which are read now: landmarks, depth, points of clouds, or features."""
        return self.source.array()


def by_signer(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    groups: dict[str, list[Recording]] = {}
    for recording in recordings:
        groups.setdefault(recording.signer, []).append(recording)
    return groups


@dataclass(frozen=True, slots=True)
class Corpus:
    """Recordings in the manifest's order."""

    name: str
    recordings: tuple[Recording, ...]
    synthetic: bool = False
    settled: CorpusDescription | None = None
    folder: Path | None = None
    """Where its manifest lies. None for a corpus that has no files."""
    inferred: Mapping[str, str] = field(default_factory=dict)
    """How each key that `corpus.toml` leaves out was settled."""

    def __repr__(self) -> str:
        splits = Counter(one.split for one in self)
        counts = ", ".join(f"{count:,} {split}" for split, count in splits.items())
        return (
            f"<Corpus {shown_name(self.name, self.synthetic)!r}: {counted(len(self), 'recording')} "
            f"({counts}), {counted(len(by_signer(self)), 'signer')}>"
        )

    def __len__(self) -> int:
        return len(self.recordings)

    def __iter__(self) -> Iterator[Recording]:
        return iter(self.recordings)

    def __getitem__(self, number: int) -> Recording:
        return self.recordings[number]

    @property
    def description(self) -> CorpusDescription:
        """What holds for all its recordings."""
        return self.settled or self.recordings[0].source.description

    @property
    def fps(self) -> float:
        """The rate to which all its recordings are brought."""
        return median_low(recording.source.fps for recording in self.recordings)

    def split(self, split: Split) -> list[Recording]:
        return [recording for recording in self.recordings if recording.split == split]

    def signers(self, split: Split) -> list[str]:
        """Who appears in `split`, in order of first appearance."""
        return list(dict.fromkeys(recording.signer for recording in self.split(split)))

    def unseen_signers(self) -> list[str]:
        """The test signers of whom it is sure that they have no training recordings."""
        trained = {signer.casefold() for signer in self.signers("train")}
        if UNKNOWN_SIGNER in trained:
            return []
        return [s for s in self.signers("test") if s.casefold() not in {*trained, UNKNOWN_SIGNER}]

    def words(self, split: Split) -> list[Letters]:
        """The distinct labels of `split`, sorted."""
        return sorted({recording.letters for recording in self.split(split)})

    @property
    def alphabet(self) -> list[str]:
        return sorted({letter for recording in self.recordings for letter in recording.letters})
