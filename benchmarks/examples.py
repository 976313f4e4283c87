"""A corpus's recordings with their features, as the recipes take them."""

from collections.abc import Sequence

from fsr.corpus.records import Recording
from fsr.features.cache import load_tracks
from fsr.features.extractor import Extractor
from fsr.features.tracks import hand_frames
from fsr.recognizer.recipe import Example
from fsr.workers import Workers


def load_examples(
    recordings: Sequence[Recording], extractor: Extractor, workers: Workers
) -> list[Example]:
    tracks = load_tracks([recording.source for recording in recordings], extractor, workers)
    return [
        Example(recording.signer, recording.letters, hand_frames(track))
        for recording, track in zip(recordings, tracks, strict=True)
    ]
