"""The frames that illustrate a corpus."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from fsr.corpus.records import Corpus, Recording
from fsr.corpus.sources import Source
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import hand_clouds
from fsr.frontends.depth.views import views_of
from fsr.frontends.endpointing import find_endpoints
from fsr.frontends.views import FrameView

Item = TypeVar("Item")

_TAKES_COMPARED = 3
_TAKES_TRIED = 12


def views_at(source: Source, settings: HandSettings, numbers: Collection[int]) -> list[FrameView]:
    needed = islice(views_of(source, settings), max(numbers, default=-1) + 1)
    return [view for view in needed if view.number in numbers]


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of `items`, evenly spaced from the first to the last.

    >>> spread(list(range(9)), 3), spread([4, 7], 3)
    ([0, 4, 8], [4, 7])
    """
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(place)] for place in places]


@dataclass(frozen=True, slots=True)
class Specimen:
    recording: Recording
    view: FrameView


def letter_specimens(
    corpus: Corpus, letters: Iterable[str], settings: HandSettings
) -> dict[str, Specimen]:
    """A letter is held at either end of a recording. Those that stand at no end are left out."""
    recordings, specimens = _best_first(corpus), {}
    for letter in letters:
        takes = list(islice(_takes_of(letter, recordings, settings), _TAKES_COMPARED))
        if takes:
            # The middle one by size is neither a hand half in view nor one with its forearm.
            own = [take for take in takes if take.recording.signer == takes[0].recording.signer]
            specimens[letter] = sorted(own, key=lambda take: take.view.size)[len(own) // 2]
    return specimens


def transition_specimen(
    corpus: Corpus, letters: dict[str, Specimen], settings: HandSettings, frames: int
) -> tuple[Recording, list[FrameView]] | None:
    """Evenly spaced frames of a transition from a tall letter to a small one, if there is one."""
    heights = {letter: specimen.view.height for letter, specimen in letters.items()}
    sizes = {letter: specimen.view.size for letter, specimen in letters.items()}

    def plainness(recording: Recording) -> tuple[int, float]:
        first, *_, last = recording.letters
        return len(recording.letters), sizes.get(last, 1) - heights.get(first, 0)

    moving = [recording for recording in _best_first(corpus) if len(recording.letters) > 1]
    for recording in sorted(moving, key=plainness)[:_TAKES_TRIED]:
        if numbers := _spelling_frames(recording.source, settings):
            return recording, views_at(recording.source, settings, spread(numbers, frames))
    return None


def _best_first(corpus: Corpus) -> list[Recording]:
    """Training recordings first, and one signer's before the next's."""
    signers = list(dict.fromkeys(recording.signer for recording in corpus.recordings))
    return sorted(corpus.recordings, key=lambda r: (r.split != "train", signers.index(r.signer)))


def _takes_of(
    letter: str, recordings: list[Recording], settings: HandSettings
) -> Iterator[Specimen]:
    starting = [recording for recording in recordings if recording.letters[0] == letter]
    ending = [recording for recording in recordings if recording.letters[-1] == letter]
    for recording in [*starting, *ending][:_TAKES_TRIED]:
        numbers = _spelling_frames(recording.source, settings)
        held = numbers[:1] if recording.letters[0] == letter else numbers[-1:]
        for view in views_at(recording.source, settings, held):
            yield Specimen(recording, view)


def _spelling_frames(source: Source, settings: HandSettings) -> list[int]:
    """Those with a hand that is neither being raised nor lowered."""
    clouds = hand_clouds(source, settings)
    heights = np.array([cloud.points[:, 1].mean() if cloud else np.nan for cloud in clouds], float)
    spelling = range(len(heights))[find_endpoints(heights, source.fps, settings.lowered_by)]
    return [number for number in spelling if not np.isnan(heights[number])]
