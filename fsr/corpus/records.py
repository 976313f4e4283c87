"""Recordings and the corpus that holds them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import FeatureSource, Source
from fsr.corpus.splits import Split
from fsr.text.letters import Letters


def shown_name(name: str, synthetic: bool) -> str:
    """A corpus's name, which says so if the corpus is synthetic."""
    return f"{name} (synthetic)" if synthetic and "synthetic" not in name else name


@dataclass(frozen=True, slots=True)
class Recording:
    """One execution of a transition or a word."""

    path: str
    """As in the manifest, with forward slashes. Unique within a corpus."""
    signer: str
    letters: Letters
    split: Split
    source: Source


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
    description: CorpusDescription | None = None
    """How its files are read. None for a corpus that has no files."""
    folder: Path | None = None
    """Where its manifest lies."""

    def split(self, split: Split) -> list[Recording]:
        return [recording for recording in self.recordings if recording.split == split]

    def signers(self, split: Split) -> list[str]:
        """Who appears in `split`, in order of first appearance."""
        return list(dict.fromkeys(recording.signer for recording in self.split(split)))

    def words(self, split: Split) -> list[Letters]:
        """The distinct labels of `split`, sorted."""
        return sorted({recording.letters for recording in self.split(split)})

    def feature_names(self, extracted: tuple[str, ...]) -> tuple[str, ...] | None:
        """The names of a track's columns: those of its ready features, or else `extracted`."""
        source = self.recordings[0].source
        return source.names if isinstance(source, FeatureSource) else extracted

    @property
    def alphabet(self) -> list[str]:
        return sorted({letter for recording in self.recordings for letter in recording.letters})
