"""Recordings with their features, as the recipes take them."""

from collections.abc import Sequence
from dataclasses import dataclass

from fsr.corpus.records import Recording
from fsr.features.cache import stream_tracks
from fsr.features.extractor import Extractor
from fsr.features.shelf import Shelf, Track
from fsr.features.tracks import hand_frames
from fsr.text.letters import Letters
from fsr.workers import Workers


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled recording. Its track is (frames with a hand, all of the extractor's features)."""

    signer: str
    letters: Letters
    track: Track


def load_examples(
    recordings: Sequence[Recording], extractor: Extractor, workers: Workers
) -> list[Example]:
    tracks = stream_tracks([recording.source for recording in recordings], extractor, workers)
    shelf = Shelf()
    return [
        Example(recording.signer, recording.letters, shelf.keep(hand_frames(track)))
        for recording, track in zip(recordings, tracks, strict=True)
    ]
