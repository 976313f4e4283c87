"""The recogniser: train it, keep it in a file, and give it recordings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from string import ascii_lowercase
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from fsr.core.errors import FsrError
from fsr.core.phrases import counted, shown_name
from fsr.core.settings import SettingsSource, read_settings
from fsr.core.storage import together, write_atomically
from fsr.core.workers import Workers
from fsr.core.workers.blas import one_blas_thread
from fsr.corpus.camera import Camera
from fsr.corpus.description import CorpusDescription, Keys, Side
from fsr.corpus.fingerprint import fingerprinted, of_features
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.sources import Source
from fsr.frontends.base import Features
from fsr.frontends.shapes import ShapeSpace
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.hmm.htk.template_files import read_templates
from fsr.models.engines import open_engine
from fsr.models.examples import Example, dev_recordings, fingerprints_of, load_examples
from fsr.models.inputs import ModelInput, in_own_frames
from fsr.models.model import Decoder, StorableModel
from fsr.models.model_file import ModelCard, read_model, write_model
from fsr.models.phrases import decoder_of, learn_spacing, letters_only, reader_of, unspaced
from fsr.models.reader import WordReader
from fsr.models.recipe import Recipe, require_effective
from fsr.models.registry import open_storable_recipe
from fsr.models.settings import Settings
from fsr.models.spacing import Spacing
from fsr.models.stream import Stream
from fsr.models.training_frames import TrainingFrames
from fsr.models.words import Word
from fsr.prepare.checks import require_usable
from fsr.prepare.leaks import require_apart
from fsr.prepare.opening import open_corpus, open_recording
from fsr.text.letters import (
    Letters,
    find_phrases,
    format_label,
    parse_label,
    parse_text,
    parse_word,
    without_spaces,
)
from fsr.text.transcript import parse_transcript

Spelling = str | Letters
Input = Recording | Source | Path | str | ArrayLike


@dataclass(frozen=True, eq=False)
class Recognizer:
    """A trained model and the language that it expects. Methods never change it."""

    card: ModelCard
    model: StorableModel
    grammar: Grammar

    def __repr__(self) -> str:
        card, language = self.card, "free spelling"
        if isinstance(self.grammar, Dictionary):
            language = f"a dictionary of {counted(len(self.grammar.words), 'word')}"
        elif isinstance(self.grammar, LetterNgram):
            language = f"a letter {self.grammar.order}-gram"
        return (
            f"<Recognizer: {card.recipe}, {counted(len(self.model.alphabet), 'letter')} of "
            f"{shown_name(card.corpus, card.synthetic)!r}, {language}>"
        )

    @classmethod
    def train(
        cls,
        corpus: Corpus | Path | str,
        *,
        recipe: Any = "improved",
        settings: SettingsSource = None,
        engine: Engine | str = "builtin",
        templates: Path | str | None = None,
        workers: Workers | None = None,
    ) -> Self:
        """Check the corpus, and train on its `train` split, for free spelling.

        `recipe` is the name of a built-in one, or a user's class as `fsr.run` takes it.
        """
        corpus, chosen = open_corpus(corpus), read_settings(settings, Settings)
        if not (recordings := corpus.split("train")):
            raise FsrError(f"{corpus.name} has no recording whose split is train. Mark some.")
        method = open_storable_recipe(
            recipe, chosen, corpus.description, open_engine(engine, templates=templates)
        )
        require_effective([method])
        if method.takes_dev:
            recordings = [*recordings, *dev_recordings(corpus, {one.id for one in recordings})]
        with Workers() as all_cores, one_blas_thread():
            workers = workers or all_cores
            require_usable(corpus, chosen, workers)
            others = [one for one in corpus.recordings if one.split != "train"]
            digests = {one.source.digest() for one in recordings} if others else set()
            loaded = recordings + [one for one in others if one.source.digest() in digests]
            fps = method.working_fps(corpus.fps)
            examples = load_examples(loaded, method.front_end, fps, workers)
            require_apart(fingerprints_of(loaded, examples))
            pairs = zip(recordings, examples, strict=False)
            learnt = [replace(example, is_dev=one.split == "dev") for one, example in pairs]
            model = method.fit(unspaced(learnt), workers)
            spacing = learn_spacing(model, method.front_end, learnt, workers)
        return cls.of(model, spacing, method, corpus, learnt)

    @classmethod
    def of(
        cls,
        model: StorableModel,
        spacing: Spacing | None,
        method: Recipe,
        corpus: Corpus,
        examples: Sequence[Example],
    ) -> Self:
        """With a card that says what the model has learnt from: these examples of the corpus."""
        seen = [example.fingerprint for example in examples]
        if method.front_end.finds_hands and not method.front_end.position_columns:
            # It also takes what `fsr features` has made of its recordings.
            seen += [of_features(np.asarray(example.values)) for example in examples]
        ids = {example.id for example in examples}
        sources = [recording.source for recording in corpus if recording.id in ids]
        areas = [hand.area for hand in method.front_end.sample_hands(sources)]
        card = ModelCard(
            recipe=method.name,
            code=next((code.digest for code in method.user_code), None),
            settings=method.settings,
            corpus=_anonymous(corpus),
            synthetic=corpus.synthetic,
            fps=method.working_fps(corpus.fps),
            description=corpus.description.updated({"name": None}),
            features=method.front_end.names,
            width=examples[0].values.shape[1],
            hand_areas=tuple(np.percentile(areas, [10, 90]).tolist()) if areas else None,
            fingerprints=tuple(dict.fromkeys(source.digest() for source in sources)),
            training_frames=TrainingFrames().with_more(seen),
            spacing=spacing,
            caveats=tuple(method.caveats()),
            record=cast(dict[str, Any], method.record()),
        )
        return cls(card, model, FreeSpelling())

    @classmethod
    def load(cls, path: Path | str, recipe: object = None) -> Self:
        """A model of a user's class needs that class again, as `recipe`."""
        return cls(*read_model(Path(path), recipe))

    def save(self, path: Path | str) -> None:
        write_model(Path(path), self.card, self.model, self.grammar)

    def with_dictionary(self, words: Iterable[Spelling]) -> Self:
        """Answer only with these words."""
        return replace(self, grammar=Dictionary(self._parsed(words)))

    def with_ngram(self, words: Iterable[Spelling], order: int = 3) -> Self:
        """Spell freely, favouring runs of `order` letters that are common in these words."""
        ngram = LetterNgram(self._parsed(words), order, 1 / self.model.calibration.scale)
        return replace(self, grammar=ngram)

    def with_free_spelling(self) -> Self:
        return replace(self, grammar=FreeSpelling())

    def recognize(
        self,
        recording: Input,
        *,
        fps: float | None = None,
        n_best: int = 5,
        engine: Engine | str | None = None,
    ) -> Word:
        """The one word in a recording. With an `engine`, that engine finds the best path."""
        source, reader = self.open(recording, fps=fps), self._reader
        if engine:
            reader = self._reader_of(self.model.as_hmms().with_engine(open_engine(engine)))
        word = self.input_for(source.description).read(reader, source, n_best)
        return in_own_frames(word, source)

    def recognize_words(
        self,
        recording: Input,
        *,
        fps: float | None = None,
        pause: float | None = None,
        n_best: int = 5,
    ) -> Iterator[Word]:
        """Each word of a long recording, as soon as it ends."""
        source = self.open(recording, fps=fps)
        model_input = self.input_for(source.description)
        stream = Stream(self._reader, model_input, pause, n_best)
        with source.prefetched() as prefetching:
            updates = map(stream.push_hand, model_input.front_end.hands(prefetching))
            yield from (in_own_frames(update.word, source) for update in updates if update.word)
        if last := stream.finish():
            yield in_own_frames(last, source)

    def align(
        self, recording: Input, text: str | Sequence[Spelling], *, fps: float | None = None
    ) -> list[Word]:
        """The times of these words in a recording of any length. Each confidence is a score of
        how well the hand matches the text there.
        """
        if isinstance(text, str):
            typed, words = zip(*parse_transcript(text, self.model.alphabet), strict=True)
        else:
            words = tuple(parse_words(text))
            typed = tuple(map(format_label, words))
            self._require_letters(words)
        source = self.open(recording, fps=fps)
        aligned = self.input_for(source.description).align(source, words)
        return [
            in_own_frames(replace(word, text=own), source)
            for word, own in zip(aligned, typed, strict=True)
        ]

    def stream(
        self,
        camera: Camera | None = None,
        *,
        fps: float | None = None,
        frame_size: tuple[int, int] | None = None,
        mirrored: bool | None = None,
        segmented: bool | None = None,
        pause: float | None = None,
        n_best: int = 5,
    ) -> Stream:
        """Begin taking frames one by one. What is not given is as in the training corpus."""
        given = {"fps": fps, "frame_size": frame_size, "mirrored": mirrored}
        keys: Keys = camera.keys() if camera else {}
        keys |= {f"camera.{key}": value for key, value in given.items() if value is not None}
        if segmented is not None:
            keys |= {"segmented": segmented, "clouds.z": None}
        if not self.input_for(self.card.description).front_end.finds_hands:
            keys["input"] = "depth"  # The paper's features can be made from it.
        model_input = self.input_for(self.card.description.updated(keys))
        return Stream(self._reader, model_input, pause, n_best)

    def adapt(self, recordings: Sequence[Input], words: Sequence[Spelling] | None = None) -> Self:
        """Fit to the signer of a few recordings. Without `words`, its own readings stand in."""
        _require_list(recordings)
        sources = list(map(self.open, recordings))
        found = [fingerprinted(self._features, source) for source in sources]
        features = [one for one, _ in found]
        if words is None:
            read = (self._reader.read(one, 1) for one in features)
            spelled = [without_spaces(tuple(one.letter for one in word.letters)) for word in read]
        else:
            spelled = list(map(without_spaces, self._parsed(words)))
            if len(spelled) != len(features):
                raise FsrError(f"There are {len(features)} recordings but {len(spelled)} words.")
            self._require_letters(spelled)
        pairs = zip(features, spelled, strict=True)
        if not (usable := [(one.values, word) for one, word in pairs if len(one.values) and word]):
            raise FsrError(
                "No recording to adapt on shows a hand for long enough. Each must be a whole word: "
                "a folder of frames, or a file that holds them all."
            )
        shown, labels = zip(*usable, strict=True)
        with one_blas_thread():
            model = self.model.adapt(shown, labels)
        learnt = (*self.card.fingerprints, *(source.digest() for source in sources))
        frames = self.card.training_frames.with_more([fingerprint for _, fingerprint in found])
        card = self.card.model_copy(update={"fingerprints": learnt, "training_frames": frames})
        return replace(self, card=card, model=model)

    def export_htk(
        self,
        folder: Path | str,
        recording: Input | None = None,
        templates: Path | str | None = None,
    ) -> None:
        """Write what HVite needs and, for `recording`, the values that it takes: `input.htk`."""
        values = self._features(self.open(recording)).values if recording is not None else None
        files = self.model.as_hmms().htk_files(
            letters_only(self.grammar), values, self.card.fps, read_templates(templates)
        )
        with together(Path(folder)) as draft:
            for name, content in files.items():
                write_atomically(draft / name, content)

    def open(
        self,
        recording: Input,
        *,
        mirrored: bool | None = None,
        fps: float | None = None,
        side: Side | None = None,
    ) -> Source:
        """A path or an array is read as its files and any `corpus.toml` say, and otherwise as the
        training corpus was. `fps` overrides that, and so does `mirrored` for a left hand.
        With `side`, the hand on that side of the picture is followed.
        """
        if isinstance(recording, Recording):
            return recording.source
        if isinstance(recording, Source):
            return recording
        return open_recording(recording, self.card.description, mirrored, fps=fps, side=side)

    @property
    def decoder(self) -> Decoder:
        """For tables."""
        return decoder_of(self.model, self.card.spacing, self._shapes)

    @property
    def _shapes(self) -> ShapeSpace:
        return self.input_for(self.card.description).front_end

    def input_for(self, description: CorpusDescription) -> ModelInput:
        return ModelInput(self.card, self.model, description)

    def _require_letters(self, words: Sequence[Letters]) -> None:
        alphabet = self.model.alphabet
        if unknown := [word for word in words if not (word and alphabet.issuperset(word))]:
            raise FsrError(
                f"{format_label(unknown[0])!r} has a letter that the model was not trained on. "
                "Leave it out, or train again with that letter."
            )

    def _features(self, source: Source) -> Features:
        return self.input_for(source.description).features(source)

    @cached_property
    def _reader(self) -> WordReader:
        return self._reader_of(self.model)

    def _reader_of(self, model: StorableModel) -> WordReader:
        return reader_of(model, self.grammar, self.card.spacing, self._shapes)

    def _parsed(self, words: Iterable[Spelling]) -> list[Letters]:
        return parse_words(words, self.card.description.has_text)


def parse_words(words: Iterable[Spelling], is_text: bool = False) -> list[Letters]:
    _require_list(words)
    if is_text:
        return [parse_text("".join(word)) for word in words]
    listed, letter = list(words), cache(lambda typed: "".join(parse_label(typed)))
    if phrases := sorted(find_phrases(word for word in listed if isinstance(word, str))):
        raise FsrError(f"{phrases[0]!r} is not one word. Spaces separate letters, as in SZ O K.")
    return [parse_word(w) if isinstance(w, str) else tuple(map(letter, w)) for w in listed]


def _anonymous(corpus: Corpus) -> str:
    """Its name, unless that names a signer, as a folder's name may. Models are passed on."""
    signers = {recording.signer.casefold() for recording in corpus.recordings}
    words = {word for name in signers for word in re.findall(r"[^\W\d_]+", name)}
    words -= set(ascii_lowercase)  # As in S1.
    is_personal = any(word in corpus.name.casefold() for word in words)
    return f"recordings of {counted(len(signers), 'signer')}" if is_personal else corpus.name


def _require_list(items: object) -> None:
    if isinstance(items, str | Path):
        raise FsrError(
            f"{str(items)!r} stands where a list should. Put it in brackets or, if it names a "
            "file of words, read that with fsr.corpus.read_lexicon."
        )
