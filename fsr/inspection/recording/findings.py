"""What the pipeline makes of a recording."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.phrases import counted
from fsr.corpus.sources import FeatureSource
from fsr.features.paper import PaperExtractor
from fsr.features.tracks import describe_clouds, hand_frames
from fsr.inspection.method.views import View, views_of
from fsr.inspection.recording.choice import MOST_VIEWS, FrameChoice
from fsr.inspection.recording.subject import Subject
from fsr.models.settings import Settings
from fsr.models.words import Word
from fsr.prepare.probes import glance
from fsr.recognizer import Recognizer


@dataclass(frozen=True, slots=True)
class Inspection:
    subject: Subject
    track: Floats
    """(frames, features), with a row of NaN for each frame without a hand."""
    names: Sequence[str] | None
    views: Sequence[View]
    word: Word | None

    def findings(self) -> Iterator[str]:
        """A few sentences, with the measures by which a wrong unit or camera shows."""
        yield f"{self.subject.title}."
        frames = counted(len(self.track), "frame")
        if not self.views:
            yield f"{frames} of ready features, so there is no depth, mask or cell to draw."
        elif hands := [(view.cloud, view.size) for view in self.views if view.cloud]:
            distance = median(float(cloud.points[:, 2].mean()) for cloud, _ in hands)
            size = 100 * median(size for _, size in hands)
            yield (
                f"{frames}, {len(hand_frames(self.track)):,} with a hand, which is about "
                f"{size:.0f} cm long and {distance:.2f} m away."
            )
        elif len(hand_frames(self.track)):
            yield f"{frames}, {len(hand_frames(self.track)):,} with a hand."
        else:
            nearest = glance(self.subject.source).distance
            seen = f"The nearest surface is {nearest:.3g} m away" if nearest else "All are empty"
            yield (
                f"{frames}, none with a hand. {seen}. If a hand is in view, check depth_unit, "
                "focal_length and segmented in corpus.toml."
            )
        if self.word:
            yield f"Recognised: {self.word.text or 'nothing'}."


def inspect_recording(
    subject: Subject, settings: Settings, recognizer: Recognizer | None, frames: Collection[int]
) -> Inspection:
    """A `recognizer` brings its own settings. Without `frames`, a few are chosen."""
    if len(frames) > MOST_VIEWS:
        raise FsrError(f"--frames lists {len(frames)} frames. The page has room for {MOST_VIEWS}.")
    source = subject.source
    word = recognizer.recognize(source) if recognizer else None
    if isinstance(source, FeatureSource):
        return Inspection(subject, source.features(), source.names, [], word)
    hand = recognizer.extractor.hand if recognizer else settings.hand
    descriptors = (recognizer.card.settings if recognizer else settings).descriptors
    extractor = PaperExtractor(hand, descriptors)
    choice = FrameChoice(frames, word.letters if word else ())
    with source.prefetched() as prefetching:
        clouds = (choice.consider(view).cloud for view in views_of(prefetching, hand))
        track = describe_clouds(clouds, extractor, source.fps)
    if max(frames, default=0) >= len(track):
        raise FsrError(f"{source.path} has frames 0 to {len(track) - 1}. Give --frames from those.")
    return Inspection(subject, track, extractor.names, choice.views(track), word)
