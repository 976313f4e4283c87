"""Train each model once, and put all its tests to it."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

import fsr
from benchmarks.real import alignment, corpora, non_letters, replay
from benchmarks.real.answers import Answer
from benchmarks.real.corpora import KINECT_1, LANDMARKS, Row, write_corpus
from fsr.core.errors import FsrError
from fsr.recognizer import Recognizer
from fsr.synthetic import synthetic_corpus
from fsr.workers import Workers

# Each model lacks one learner, and reads that learner and these other signers.
_WORD_SIGNERS = {"slow0": ("slow0", "fluent1", "fluent2"), "slow1": ("slow1",)}
# The other two learners spell no words, so their models can also lack every fourth still letter.
_UNTAUGHT = {"slow2": "BFKOSW", "slow3": "CGLPTX"}
_LEARNERS = (*_WORD_SIGNERS, *_UNTAUGHT)
_FLEMISH_FOLDS, _COMMON_WORDS = 3, 10_000


@dataclass(frozen=True)
class Parts:
    data: Path
    scratch: Path
    seeds: int
    jobs: int | None

    def asl(self) -> Iterator[Answer]:
        for learner in _WORD_SIGNERS:
            words = self._words(self._asl, learner)
            own = [row for row in self._takes(learner) if row.split == "train"]
            mirrored = [self._mirrored(word) for word in words]
            shuffled = [non_letters.shuffled(word, self.scratch) for word in words]
            noise = [non_letters.noise(word, self.scratch) for word in words]
            shapes = [*non_letters.other_shapes(own, self.scratch)]
            learners = [word for word in words if word.signer == learner]
            for seed, model in self._models(f"asl-{learner}", _without(self._asl, learner)):
                adapted = model.adapt([row.path for row in own], [row.letters for row in own])
                tests = {
                    "asl": (model, words),
                    "asl mirrored": (model, mirrored),
                    "asl listed": (model.with_dictionary(self._lexicon(True)), words),
                    "asl unlisted": (model.with_dictionary(self._lexicon(False)), words),
                    "learners": (model, learners),
                    "learners adapted": (adapted, learners),
                    "moving": (model, self._takes(learner, "JZ")),
                    "other shapes": (model, shapes),
                    "shuffled": (model, shuffled),
                    "noise": (model, noise),
                }
                for test, (reader, rows) in tests.items():
                    yield from _read(test, seed, reader, rows)

    def letters(self) -> Iterator[Answer]:
        for learner, untaught in _UNTAUGHT.items():
            rows = [row for row in _without(self._asl, learner) if row.letters[0] not in untaught]
            unknown = [row for signer in _LEARNERS for row in self._takes(signer, untaught)]
            shapes = [*non_letters.other_shapes(self._takes(learner), self.scratch)]
            for seed, model in self._models(f"asl-{learner}", rows):
                yield from _read("moving", seed, model, self._takes(learner, "JZ"))
                yield from _read("untaught", seed, model, unknown)
                yield from _read("other shapes", seed, model, shapes)

    def depth(self) -> Iterator[Answer]:
        random = np.random.default_rng(0)
        rows = [replay.replayed(row, self.scratch / "replayed", random) for row in self._asl]
        for learner in _WORD_SIGNERS:
            training = _without(rows, learner)
            for seed, model in self._models(f"depth-{learner}", training, replay.DESCRIPTION):
                yield from _read("asl as depth", seed, model, self._words(rows, learner))

    def polish(self) -> Iterator[Answer]:
        folder = self.data / "pjm-landmarks"
        tested = [row for row in corpora.read_manifest(folder) if row.split == "test"]
        for seed in range(self.seeds):
            yield from _read("polish", seed, self._train(folder, seed), tested)

    def flemish(self) -> Iterator[Answer]:
        rows = [*corpora.flemish_stills(self.data / "flemish-stills.csv", self.scratch / "stills")]
        groups = sorted({row.signer for row in rows})
        for fold in range(_FLEMISH_FOLDS):
            left_out = groups[fold::_FLEMISH_FOLDS]
            training = [row for row in rows if row.signer not in left_out]
            tested = [row for row in rows if row.signer in left_out]
            for seed, model in self._models(f"flemish-{fold}", training):
                yield from map(_by_folder, _read("flemish", seed, model, tested))

    def kinect(self) -> Iterator[Answer]:
        held = [*corpora.held_letters(self._dataset5 / "A", self.scratch / "frames")]
        tested = [row for row in self._spliced if row.split == "test"]
        for seed, model in self._models("spliced", self._spliced, KINECT_1):
            yield from _read("spliced improved", seed, model, tested)
            yield from _read("held", seed, model, held)
        for name, recipe, seeds in ("SVM", "paper", 1), ("improved", "improved", self.seeds):
            result = fsr.run(
                recipe, self._dataset5, "table7", split="time", seeds=seeds, jobs=self.jobs
            )
            yield from map(_by_folder, self._answers_of(result, "table7", name))

    def paper(self) -> Iterator[Answer]:
        """The paper's recipe is not random, so it is trained once."""
        spliced = write_corpus(self.scratch / "spliced", self._spliced, KINECT_1)
        for name, corpus in ("spliced", spliced), ("polish", self.data / "pjm-landmarks"):
            yield from self._answers_of(fsr.run("paper", corpus, "table4", jobs=self.jobs), name)
        for learner in _WORD_SIGNERS:
            rows = _without(self._asl, learner)
            corpus = write_corpus(self.scratch / f"asl-{learner}", rows, LANDMARKS)
            with Workers(self.jobs) as workers:
                settings = {"paper": {"units": "letters"}}
                model = Recognizer.train(corpus, recipe="paper", settings=settings, workers=workers)
            yield from _read("asl letter models", 0, model, self._words(self._asl, learner))

    def ready(self) -> Iterator[Answer]:
        """The model that comes with fsr has learnt from none of these signers."""
        model = Recognizer.load("asl")
        words = [row for row in self._asl if row.split == "test"]
        answers = [*_read("ready", 0, model, words)]
        yield from answers
        yield from (
            replace(one, test="ready fluent") for one in answers if "fluent" in one.recording
        )
        yield from _read("ready listed", 0, model.with_dictionary(self._lexicon(True)), words)
        for learner in _LEARNERS:
            yield from _read("ready moving", 0, model, self._takes(learner, "JZ"))
        for learner in _WORD_SIGNERS:
            own, tested = self._takes(learner), [row for row in words if row.signer == learner]
            adapted = model.adapt([row.path for row in own], [row.letters for row in own])
            yield from _read("ready learners", 0, model, tested)
            yield from _read("ready adapted", 0, adapted, tested)

    def align(self) -> Iterator[Answer]:
        words = [row for row in self._asl if row.split == "test"]
        letters = [row for signer in _UNTAUGHT for row in self._takes(signer)]
        for seed in range(self.seeds):
            trained = self._train(self.data / "asl-landmarks", seed)
            for test, model in ("ready", Recognizer.load("asl")), ("trained", trained):
                yield from alignment.joined_words(model, test, words, letters, seed)
        corpus = synthetic_corpus(quick=True, landmarks=True)
        for recipe in "improved", "paper":
            with Workers(self.jobs) as workers:
                model = Recognizer.train(corpus, recipe=recipe, workers=workers)
            for seed in range(self.seeds):
                yield from alignment.synthetic_borders(model, f"borders {recipe}", seed)

    @cached_property
    def _asl(self) -> list[Row]:
        return corpora.read_manifest(self.data / "asl-landmarks")

    @property
    def _dataset5(self) -> Path:
        return self.data / "asl-dataset5"

    @cached_property
    def _spliced(self) -> list[Row]:
        return [*corpora.spliced_words(self._dataset5 / "A", self.scratch / "frames")]

    def _takes(self, signer: str, letters: str | None = None) -> list[Row]:
        own = [row for row in self._asl if row.signer == signer and row.split == "train"]
        return [row for row in own if letters is None or row.letters[0] in letters]

    @staticmethod
    def _words(rows: Sequence[Row], learner: str) -> list[Row]:
        return [row for row in rows if row.split == "test" and row.signer in _WORD_SIGNERS[learner]]

    def _mirrored(self, row: Row) -> Row:
        points = np.load(row.path)
        points[..., 0] = np.nanmax(points[..., 0]) + np.nanmin(points[..., 0]) - points[..., 0]
        return corpora.with_points(row, points, self.scratch / "mirrored")

    def _lexicon(self, has_tested_words: bool) -> list[str]:
        from wordfreq import iter_wordlist

        plain = (word.upper() for word in iter_wordlist("en") if word.isascii() and word.isalpha())
        common = {next(plain) for _ in range(_COMMON_WORDS)}
        tested = {"".join(row.letters) for row in self._asl if row.split == "test"}
        return sorted(common | tested if has_tested_words else common - tested)

    def _models(
        self, name: str, rows: Iterable[Row], description: str = LANDMARKS
    ) -> Iterator[tuple[int, Recognizer]]:
        corpus = write_corpus(self.scratch / name, rows, description)
        return ((seed, self._train(corpus, seed)) for seed in range(self.seeds))

    def _train(self, corpus: Path, seed: int) -> Recognizer:
        with Workers(self.jobs) as workers:
            return Recognizer.train(corpus, settings={"improved": {"seed": seed}}, workers=workers)

    def _answers_of(self, result: "fsr.Result", test: str, system: str = "") -> Iterator[Answer]:
        folder = self.scratch / f"{test} {system}".strip().replace(" ", "-") / "results"
        result.save(folder)
        with next(folder.glob("*-hypotheses.csv")).open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                name = row["path"].removeprefix(f"{self.scratch / 'frames'}/")
                shown, read = (corpora.letters_of(row[key]) for key in ("reference", "hypothesis"))
                title, seed = f"{test} {system or row['system']}", int(row.get("seed", 0))
                yield Answer(title, seed, name, name, shown, read)


PARTS: dict[str, Callable[[Parts], Iterator[Answer]]] = {
    name: getattr(Parts, name)
    for name in (
        "asl",
        "letters",
        "depth",
        "polish",
        "flemish",
        "kinect",
        "paper",
        "ready",
        "align",
    )
}


def _without(rows: Sequence[Row], signer: str) -> list[Row]:
    return [row for row in rows if row.split == "train" and row.signer != signer]


def _read(test: str, seed: int, model: Recognizer, rows: Iterable[Row]) -> Iterator[Answer]:
    for row in rows:
        answer = Answer(test, seed, row.id, row.id, row.letters, ())
        try:
            word = model.recognize(row.path)
        except FsrError:
            if row.letters:
                raise
            yield answer  # To refuse what spells nothing is right.
            continue
        yield replace(
            answer,
            hypothesis=tuple(letter.letter for letter in word.letters),
            confidence=word.confidence,
            letter_confidences=tuple(letter.confidence for letter in word.letters),
            doubtful=word.doubtful,
            unlisted=word.unlisted,
        )


def _by_folder(answer: Answer) -> Answer:
    """One signer's pictures of one letter are near copies."""
    return replace(answer, sample=str(Path(answer.recording).parent))
