"""The recogniser: train it, keep it in a file, and give it recordings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from statistics import median_low
from typing import Self

from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically
from fsr.corpus import CorpusDescription, open_corpus
from fsr.corpus.camera import Camera
from fsr.corpus.records import Corpus
from fsr.corpus.sources import FeatureSource, Source
from fsr.features.extractor import Extractor
from fsr.hand.tracker import hand_clouds
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.io.htk.parameters import encode_parameters
from fsr.models.engines import open_engine
from fsr.models.examples import load_examples
from fsr.models.improved.adaptation import AdaptableSpeller
from fsr.models.model_file import ModelCard, read_model, write_model
from fsr.models.reader import WordReader
from fsr.models.recipe import Speller
from fsr.models.settings import RecipeName, Settings
from fsr.models.words import Word
from fsr.recognizer.inputs import Inputs, Recording, typical_areas
from fsr.recognizer.stream import Stream
from fsr.text.letters import Letters, format_label, parse_label
from fsr.workers import Workers
from fsr.workers.blas import one_blas_thread

Spelling = str | Letters

# Log odds for each unit of difference between path scores, fitted on the synthetic dev split.
_EVIDENCE: dict[RecipeName, float] = {"paper": 0.007, "improved": 0.15}


@dataclass(frozen=True, eq=False)
class Recognizer:
    """A trained model and the language that it expects. Methods never change it."""

    card: ModelCard
    speller: Speller
    grammar: Grammar

    @classmethod
    def train(
        cls,
        corpus: Corpus | Path | str,
        *,
        recipe: RecipeName = "improved",
        settings: Settings | None = None,
        engine: Engine | None = None,
        workers: Workers | None = None,
    ) -> Self:
        """Train on the corpus's `train` split, for free spelling."""
        corpus = corpus if isinstance(corpus, Corpus) else open_corpus(Path(corpus))
        settings, recordings = settings or Settings(), corpus.split("train")
        if not recordings:
            raise FsrError(f"{corpus.name} has no recording whose split is train. Mark some.")
        method, sources = settings.recipe(recipe), [recording.source for recording in recordings]
        names = corpus.feature_names(method.extractor.names)
        with Workers() as all_cores, one_blas_thread():
            workers = workers or all_cores
            examples = load_examples(recordings, method.extractor, workers)
            speller = method.fit(examples, names, engine or open_engine("builtin"), workers)
        card = ModelCard(
            recipe=recipe,
            settings=settings,
            corpus=corpus.name,
            synthetic=corpus.synthetic,
            fps=median_low(source.fps for source in sources),
            description=corpus.description or CorpusDescription(),
            features=names,
            width=examples[0].track.shape[1],
            hand_areas=typical_areas(sources, method.extractor.hand),
        )
        return cls(card, speller, FreeSpelling())

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(*read_model(Path(path)))

    def save(self, path: Path | str) -> None:
        write_model(Path(path), self.card, self.speller, self.grammar)

    def with_dictionary(self, words: Iterable[Spelling]) -> Self:
        """Prediction only with these words."""
        return replace(self, grammar=Dictionary(_words(words)))

    def with_ngram(self, words: Iterable[Spelling], order: int = 3) -> Self:
        """Spell freely, favouring runs of `order` letters that are common in these words."""
        weight = 1 / _EVIDENCE[self.card.recipe]
        return replace(self, grammar=LetterNgram(_words(words), order, weight))

    def with_free_spelling(self) -> Self:
        return replace(self, grammar=FreeSpelling())

    def recognize(
        self, recording: Recording, *, n_best: int = 5, engine: Engine | None = None
    ) -> Word:
        """The one word in a recording. With an `engine`, that engine finds the best path."""
        source = self.open(recording)
        track, frames = self._inputs.track(source)
        values = self.speller.transform(track)
        models = self.speller.models
        chosen = engine.decode(models, self.grammar, [values], Workers(1))[0] if engine else None
        densities = self._reader.decoder.tiles.log_densities(values)
        trellis = self._reader.decoder.search(densities)
        return self._reader.read(trellis, densities, frames, source.fps, n_best, chosen)

    def recognize_words(
        self, recording: Recording, *, pause: float = 1.0, n_best: int = 5
    ) -> Iterator[Word]:
        """Each word of a long recording, as soon as it ends."""
        source = self.open(recording)
        if isinstance(source, FeatureSource):
            raise FsrError("Ready features do not show where words end. Give depth or clouds.")
        camera = replace(self.card.description.camera.build(), fps=source.fps)
        stream = self.stream(camera, pause=pause, n_best=n_best)
        with source.prefetched() as prefetching:
            updates = map(stream.push_cloud, hand_clouds(prefetching, self.extractor.hand))
            yield from (update.word for update in updates if update.word)
        if last := stream.finish():
            yield last

    def stream(
        self,
        camera: Camera | None = None,
        *,
        mirrored: bool | None = None,
        segmented: bool | None = None,
        pause: float = 1.0,
        n_best: int = 5,
    ) -> Stream:
        """Begin taking frames one by one. What is not given is as in the training corpus."""
        description = self.card.description
        return Stream(
            self._reader,
            self._inputs,
            self.speller.transform,
            camera or description.camera.build(),
            segmented=description.segmented if segmented is None else segmented,
            mirrored=description.camera.mirrored if mirrored is None else mirrored,
            trained_fps=self.card.fps,
            pause=pause,
            n_best=n_best,
        )

    def adapt(
        self, recordings: Sequence[Recording], words: Sequence[Spelling] | None = None
    ) -> Self:
        """Fit to the signer of a few recordings. Without `words`, its own readings stand in."""
        if not isinstance(self.speller, AdaptableSpeller):
            raise FsrError("Only the improved recipe adapts. Train with --recipe improved.")
        _require_list(recordings)
        tracks = [self._inputs.track(self.open(recording))[0] for recording in recordings]
        if words is None:
            decode = self._reader.decoder.decode
            spelled = [decode(self.speller.transform(track)).letters for track in tracks]
        else:
            spelled = _words(words)
            if len(spelled) != len(tracks):
                raise FsrError(f"There are {len(tracks)} recordings but {len(spelled)} words.")
            if unknown := self.speller.unspellable(spelled):
                raise FsrError(
                    f"{format_label(unknown[0])!r} has a letter that the model was not trained on. "
                    "Adapt on other words, or train again with that letter."
                )
        pairs = [(t, word) for t, word in zip(tracks, spelled, strict=True) if len(t) and word]
        if not pairs:
            raise FsrError(
                "No recording to adapt on shows a hand for long enough. Each must be a whole word: "
                "a folder of frames, or a file that holds them all."
            )
        shown, labels = zip(*pairs, strict=True)
        grid = self.card.settings.grid_extractor().if_named(self.card.features)
        with one_blas_thread():
            return replace(self, speller=self.speller.adapt(shown, labels, grid))

    def export_htk(self, folder: Path | str, recording: Recording | None = None) -> None:
        """Write what HVite needs and, for `recording`, the values that it takes: `input.htk`."""
        from fsr.htk.export import decoding_files

        files = decoding_files(self.speller.models, self.grammar)
        contents = {name: text.encode() for name, text in files.items()}
        if recording:
            values = self.speller.transform(self._inputs.track(self.open(recording))[0])
            contents["input.htk"] = encode_parameters(values, self.card.fps)
            contents["test.scp"] = b"input.htk\n"
        for name, content in contents.items():
            write_atomically(Path(folder) / name, content)

    def open(self, recording: Recording, *, mirrored: bool | None = None) -> Source:
        """A path is read as its manifest or nearest `corpus.toml` says, or else as the training
        corpus was. `mirrored` overrides that, for a left hand or a mirror image.
        """
        return self._inputs.open(recording, mirrored)

    @property
    def extractor(self) -> Extractor:
        return self._inputs.extractor

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self.card)

    @cached_property
    def _reader(self) -> WordReader:
        return WordReader(self.speller.models, self.grammar, _EVIDENCE[self.card.recipe])


def _words(words: Iterable[Spelling]) -> list[Letters]:
    _require_list(words)
    letter = cache(lambda typed: "".join(parse_label(typed)))
    return [
        parse_label(word) if isinstance(word, str) else tuple(map(letter, word)) for word in words
    ]


def _require_list(items: object) -> None:
    if isinstance(items, str | Path):
        raise FsrError(
            f"{str(items)!r} stands where a list should. Put it in brackets or, if it names a "
            "file of words, read that with fsr.corpus.read_lexicon."
        )
