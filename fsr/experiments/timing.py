"""How long one core takes for a frame's features and for a sequence's recognition (§3.3)."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter

from fsr.core.arrays import Floats
from fsr.corpus.records import Recording
from fsr.corpus.sources import CloudSource, DepthSource, Source
from fsr.experiments.comparison import variant_name
from fsr.experiments.runner import Outcomes
from fsr.experiments.study import Network, Study, Training, Trial
from fsr.features.cache import load_tracks
from fsr.features.extractor import Extractor
from fsr.features.tracks import hand_frames
from fsr.hmm.engine import Engine
from fsr.models.settings import RecipeName
from fsr.workers import Workers

_RECORDINGS_FOR_FRAMES = 10
_RECORDINGS_FOR_SEQUENCES = 200


@dataclass(frozen=True, slots=True)
class Timing:
    """Mean wall-clock times in milliseconds. Ready features leave no frames to time."""

    name: str
    frames: int
    a_frame: float | None
    sequences: int
    a_sequence: Mapping[Network, Mapping[str, float]]


@dataclass(frozen=True)
class TimingPlan:
    study: Study
    recipe: RecipeName
    engine: Engine

    @property
    def name(self) -> str:
        return variant_name("timing", self.recipe)

    @property
    def trials(self) -> list[Trial]:
        """Enough to have each system trained, and its decoding compiled."""
        return [
            Trial(Training(system), network, self.study.table_signers[0])
            for network in Network
            for system in self.study.systems(self.recipe, network).values()
        ]

    def result(self, outcomes: Outcomes) -> Timing:
        study, one_core = self.study, Workers(1)
        extractor = study.settings.recipe(self.recipe).extractor
        sample = _spread(study.corpus.split("test"), _RECORDINGS_FOR_SEQUENCES)
        tracks = list(map(hand_frames, load_tracks(sample, extractor, one_core)))
        a_sequence: dict[Network, dict[str, float]] = {network: {} for network in Network}
        for network, times in a_sequence.items():
            grammar = study.grammar(network, "test")
            for name, system in study.systems(self.recipe, network).items():
                spell = outcomes.spellers[Training(system)].spell
                work = partial(spell, tracks, grammar, self.engine, one_core)
                times[name] = _milliseconds(work) / len(tracks)

        few = _spread(study.corpus.split("test"), _RECORDINGS_FOR_FRAMES)
        list(
            _time_frames(few[0], extractor)
        )  # Compiles what the cache has made unnecessary so far.
        frames = [time for source in few for time in _time_frames(source, extractor)]
        a_frame = sum(frames) / len(frames) if frames else None
        return Timing(self.name, len(frames), a_frame, len(tracks), a_sequence)


def _spread(recordings: Sequence[Recording], most: int) -> list[Source]:
    return [recording.source for recording in recordings[:: -(-len(recordings) // most)]]


def _milliseconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return 1000 * (perf_counter() - start)


def _time_frames(source: Source, extractor: Extractor) -> Iterator[float]:
    """From a frame in memory to its features. Reading or simulating the frame is not counted."""
    from fsr.hand.cloud import HandCloud, build_cloud
    from fsr.hand.tracker import HandTracker

    find_hand: Callable[[Floats], HandCloud | None]
    if isinstance(source, DepthSource):
        frames = source.frames()
        find_hand = HandTracker(source.camera, extractor.hand, source.segmented).cloud
    elif isinstance(source, CloudSource):
        frames, find_hand = source.clouds(), lambda points: build_cloud(points, extractor.hand)
    else:
        return

    def describe(frame: Floats) -> None:
        if (cloud := find_hand(frame)) is not None:
            extractor.describe(cloud)

    for frame in frames:
        yield _milliseconds(partial(describe, frame))
