"""Open a recording just as its corpus's experiments would, and see what becomes of it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import cast

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import digest
from fsr.core.errors import FsrError
from fsr.core.phrases import counted, shown_name
from fsr.corpus.description import CorpusDescription, Side
from fsr.corpus.files import FileSource
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.rows import MANIFEST
from fsr.corpus.sources import Source
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.front_end import DepthFrontEnd
from fsr.frontends.depth.hand.size import implausible_size
from fsr.frontends.depth.scanning import nearest_distance
from fsr.frontends.opening import paper_front_end
from fsr.frontends.tracks import hand_frames
from fsr.frontends.views import FrameView
from fsr.inspection.method.views import spread
from fsr.io.folders import normal_path
from fsr.models.phrases import reader_of
from fsr.models.recognizer import Recognizer
from fsr.models.settings import Settings
from fsr.models.words import Letter, Word
from fsr.prepare.assumptions import how_settled
from fsr.prepare.opening import open_recording, open_sound_rows

MOST_VIEWS = 6
_MOST_HELD = 4 * MOST_VIEWS
_NAMING_PARTS = 3


class FrameChoice:
    """The frames that were `asked` for. Failing that, some with a hand and one without.

    Those with a hand are spread over the recording or, given enough `letters`, one a letter.
    """

    def __init__(self, asked: Collection[int], letters: Sequence[Letter]) -> None:
        self._asked = asked
        self._letters = spread(letters, MOST_VIEWS) if len(letters) >= MOST_VIEWS // 2 else []
        self._of_letter: dict[int, FrameView] = {}
        self._wanted: list[FrameView] = []
        self._with_hand, self._without = _EvenSample(), _EvenSample()

    def consider(self, view: FrameView) -> FrameView:
        """Take note of the next frame, and hand it on."""
        if view.number in self._asked:
            self._wanted.append(view)
        elif not self._asked:
            (self._with_hand if view.has_hand else self._without).add(view)
        for index, letter in enumerate(self._letters):
            middle = (letter.first_frame + letter.end_frame - 1) // 2
            if view.has_hand and letter.first_frame <= view.number <= middle:
                self._of_letter[index] = view
        return view

    def views(self, track: Floats) -> list[FrameView]:
        """In order of time. The recording's `track` tells a rising hand from a spelling one."""
        if self._asked:
            return self._wanted
        hands, empty = self._with_hand.views, self._without.views
        if not hands:
            return spread(empty, MOST_VIEWS)
        spelling = [view for view in hands if not np.isnan(track[view.number, 0])]
        gap = empty[len(empty) // 2 :][:1]
        shown = spread([*self._of_letter.values()] or spelling or hands, MOST_VIEWS - len(gap))
        return sorted([*shown, *gap], key=lambda view: view.number)


class _EvenSample:
    """A few of any number of frames, evenly spaced, and the last one."""

    def __init__(self) -> None:
        self.views: list[FrameView] = []
        self._count, self._stride = 0, 1

    def add(self, view: FrameView) -> None:
        if self._count and (self._count - 1) % self._stride:
            self.views.pop()  # It was held only for being the last.
        if len(self.views) == _MOST_HELD:
            self.views, self._stride = self.views[::2], 2 * self._stride
        self.views.append(view)
        self._count += 1


@dataclass(frozen=True, slots=True)
class Subject:
    source: Source
    path: Path
    title: str
    inferred: Mapping[str, str]

    @property
    def file_stem(self) -> str:
        """Its own for each recording, so that no picture replaces another recording's."""
        path = self.path.resolve()
        words = re.findall(r"\w+", " ".join(path.parts[-_NAMING_PARTS:]))
        return f"inspect-{'-'.join(words)[-40:].strip('-')}-{digest(bytes(path)).hex()[:6]}"


def open_subject(
    path: Path, folder: Path | None, trained: CorpusDescription | None, side: Side | None = None
) -> Subject:
    """As the corpus in `folder` lists it, or alone. `trained` describes the model that reads it."""
    if (path / MANIFEST).is_file():
        raise FsrError(f"{path} is a whole corpus. Give the path of one of its recordings.")
    if not folder:
        source = open_recording(path, trained, side=side)
        name = Path(*path.resolve().parts[-_NAMING_PARTS:]).as_posix()
        title = shown_name(name, source.description.synthetic)
        return Subject(source, source.path, title, how_settled([source]))
    if side:
        raise FsrError("In a corpus, the manifest's column side chooses. Leave out --side.")
    corpus, faults = open_sound_rows(folder, trained)
    wanted = {normal_path(path).resolve(), normal_path(folder / path).resolve()}
    for one in corpus:
        source = cast(FileSource, one.source)
        if one.id == str(path) or source.path.resolve() in wanted:
            return Subject(source, source.path, title_of(one, corpus), how_settled([source]))
    unlisted = f"{folder} does not list {path}. Give a path from its {MANIFEST}."
    raise FsrError(next((fault for fault in faults if str(path) in fault), unlisted))


def title_of(recording: Recording, corpus: Corpus) -> str:
    name = shown_name(corpus.name, corpus.synthetic)
    return f"{recording.id} of {name}: {recording.label}, signer {recording.signer}"


@dataclass(frozen=True, slots=True)
class Inspection:
    subject: Subject
    track: Floats
    """(frames, features), with a row of NaN for each frame without a hand."""
    names: Sequence[str] | None
    views: Sequence[FrameView]
    word: Word | None
    pictures: Mapping[int, np.ndarray]
    """RGB, by the number of each view, if the recording is in colour."""

    def findings(self) -> Iterator[str]:
        """A few sentences, with the measures by which a wrong unit or camera shows."""
        yield f"{self.subject.title}."
        frames, seen = counted(len(self.track), "frame"), len(hand_frames(self.track))
        if not self.views:
            yield f"{frames} of ready features, so there is no depth, mask or cell to draw."
        elif hands := [(view.cloud, view.size) for view in self.views if view.cloud]:
            distance = median(float(cloud.points[:, 2].mean()) for cloud, _ in hands)
            size = 100 * median(size for _, size in hands)
            yield (
                f"{frames}, {seen:,} with a hand, which is about {size:.0f} cm long and "
                f"{distance:.2f} m away."
            )
            if found := implausible_size([cloud.size() for cloud, _ in hands]):
                yield f"{found}, so check depth_unit and focal_length in corpus.toml."
        elif seen or self.views[0].landmarks is not None:
            yield f"{frames}, {seen:,} with a hand."
            if self.pictures and not seen:
                yield self.subject.source.no_hand_advice
        else:
            nearest = nearest_distance(self.subject.source)
            found = f"The nearest surface is {nearest:.3g} m away" if nearest else "All are empty"
            yield (
                f"{frames}, none with a hand. {found}. If a hand is in view, check depth_unit, "
                "focal_length and segmented in corpus.toml."
            )
        if self.word:
            yield f"Recognised: {self.word.marked(' ') or 'nothing'}."


def inspect_recording(
    subject: Subject, settings: Settings, recognizer: Recognizer | None, frames: Collection[int]
) -> Inspection:
    """A `recognizer` brings its own settings. Without `frames`, a few are chosen."""
    if len(frames) > MOST_VIEWS:
        raise FsrError(f"--frames lists {len(frames)} frames. The page has room for {MOST_VIEWS}.")
    source, word, extractor = subject.source, None, settings.paper_extractor()
    if recognizer:
        # The picture counts even steps of time, and not a video's own frames.
        card, model_input = recognizer.card, recognizer.input_for(source.description)
        reader = reader_of(
            recognizer.model, recognizer.grammar, card.spacing, model_input.front_end
        )
        word = model_input.read(reader, source, 1)
        of_depth = recognizer.input_for(CorpusDescription(input="depth")).front_end
        hand = cast(DepthFrontEnd, of_depth).extractor.hand
        extractor = PaperExtractor(hand, card.settings.descriptors)
    choice = FrameChoice(frames, word.letters if word else ())
    front_end = paper_front_end(source.description, extractor)
    track = front_end.inspect(source, choice.consider)
    if max(frames, default=0) >= len(track):
        raise FsrError(
            f"{subject.path} has frames 0 to {len(track) - 1}. Give --frames from those."
        )
    shown = choice.views(track)
    pictures = dict(source.pictures([view.number for view in shown]))
    return Inspection(subject, track, front_end.names, shown, word, pictures)
