"""What the improved recipe gains beyond the table tasks, on the synthetic corpus."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import mean
from typing import Any

from fsr.core.workers import Workers
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.splits import Split
from fsr.evaluation.metrics import letter_score
from fsr.hmm.builtin import BuiltinEngine
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar
from fsr.models.examples import load_examples
from fsr.models.recognizer import Recognizer
from fsr.models.settings import ImprovedSettings, Settings
from fsr.synthetic import spell
from fsr.text.letters import Letters

Row = tuple[str, str]

_DOUBLED = "ANNA OTTO ALLE LOTTO EMMA BOSS LLAMA WILLA"
_ABLATIONS: dict[str, dict[str, Any]] = {
    "Improved recipe": {},
    "without deltas": {"deltas": False},
    "without augmentation": {"augmentation": 0},
    "with a linear shape network": {"hidden_layers": ()},
    "with a 6×6 grid of 28 mm cells": {"cells": 6, "cell_size": 0.028},
    "with the paper's forearm cut": {"forearm_cut": "paper"},
}


@dataclass(frozen=True)
class Trials:
    corpus: Corpus
    workers: Workers

    def ablation(self) -> Iterator[Row]:
        """Trained on each signer alone, with one take a transition; tested on the dev split."""
        dev, first_takes = self.corpus.split("dev"), self._takes(self.corpus.split("train"), 1)
        folds = [[r for r in first_takes if r.signer == s] for s in self.corpus.signers("train")]
        for title, changes in _ABLATIONS.items():
            settings = Settings(improved=ImprovedSettings(**changes))
            errors = [self._errors(self._train(fold, settings=settings), dev) for fold in folds]
            yield title, _percent(mean(errors))
        errors = [self._errors(self._train(fold, recipe="paper"), dev) for fold in folds]
        yield "Paper recipe, B2", _percent(mean(errors))

    def less_recording(self) -> Iterator[Row]:
        train, signers = self.corpus.split("train"), self.corpus.signers("train")
        test = [recording for recording in self.corpus.split("test") if recording.signer in signers]
        transitions = list(permutations(self.corpus.alphabet, 2))
        quarter = set(random.Random(0).sample(transitions, len(transitions) // 4))
        yield (
            "Paper recipe, B2, all transitions",
            _percent(self._errors(self._train(train, "paper"), test)),
        )
        few = self._train([recording for recording in train if recording.letters in quarter])
        yield "A quarter of the transitions", _percent(self._errors(few, test))
        words = self._spelled(self.corpus.words("dev"), signers, "train", takes=2)
        by_words = self._errors(self._train(words), test)
        yield f"No transitions, but {len(words)} recordings of other words", _percent(by_words)

    def single_and_doubled_letters(self) -> Iterator[Row]:
        recognizer = self._train(self.corpus.split("train"))
        letters = set(self.corpus.alphabet)
        singles = self._spelled([(letter,) for letter in sorted(letters)], ["IV"], "test", takes=3)
        yield "Single letters, new signer", _percent(self._errors(recognizer, singles))
        doubled = [tuple(word) for word in _DOUBLED.split() if set(word) <= letters]
        if tested := self._spelled(doubled, ["IV"], "test", takes=5):
            yield (
                "Words with a doubled letter, new signer",
                _percent(self._errors(recognizer, tested)),
            )
            listed = Dictionary([*doubled, *self.corpus.words("test"), *self.corpus.words("dev")])
            yield "the same, with a dictionary", _percent(self._errors(recognizer, tested, listed))

    def adaptation(self) -> Iterator[Row]:
        """Each signer is left out, and then adapted to on ten dev words, which are not scored."""
        train, signers = self.corpus.split("train"), self.corpus.signers("train")
        others = {signer: [r for r in train if r.signer != signer] for signer in signers}
        yield from self._adapted("Trained on the other two signers", others)
        one_other = {
            signer: [r for r in self._takes(train, 1) if r.signer == signers[place - 1]]
            for place, signer in enumerate(signers)
        }
        yield from self._adapted("Trained on one other signer, one take", one_other)

    def _adapted(self, title: str, training_for: dict[str, list[Recording]]) -> Iterator[Row]:
        errors: dict[str, list[float]] = {}
        words = self.corpus.words("dev")[::2]
        for signer, training in training_for.items():
            unadapted, shown = self._train(training), [spell(word, signer) for word in words]
            test = [r for r in self.corpus.split("test") if r.signer == signer]
            variants = {
                title: unadapted,
                f"adapted on {len(words)} labelled words": unadapted.adapt(shown, words),
                f"adapted on {len(words)} unlabelled words": unadapted.adapt(shown),
            }
            for variant, recognizer in variants.items():
                errors.setdefault(variant, []).append(self._errors(recognizer, test))
        yield from ((variant, _percent(mean(rates))) for variant, rates in errors.items())

    def _train(
        self,
        recordings: Sequence[Recording],
        recipe: str = "improved",
        settings: Settings | None = None,
    ) -> Recognizer:
        part = Corpus(self.corpus.name, tuple(recordings), synthetic=True)
        return Recognizer.train(part, recipe=recipe, settings=settings, workers=self.workers)

    def _errors(
        self, recognizer: Recognizer, test: Sequence[Recording], grammar: Grammar | None = None
    ) -> float:
        card = recognizer.card
        front_end = recognizer.input_for(card.description).front_end
        sequences = [e.values for e in load_examples(test, front_end, card.fps, self.workers)]
        grammar = grammar or FreeSpelling()
        found = recognizer.model.with_engine(BuiltinEngine()).decode(
            sequences, grammar, self.workers
        )
        pairs = zip(test, found, strict=True)
        return 1 - mean(letter_score(r.letters, hypothesis) for r, hypothesis in pairs)

    @staticmethod
    def _takes(recordings: Sequence[Recording], takes: int) -> list[Recording]:
        return [r for r in recordings if int(r.id.rpartition("/")[2]) < takes]

    @staticmethod
    def _spelled(
        words: Sequence[Letters], signers: Sequence[str], split: Split, takes: int
    ) -> list[Recording]:
        return [
            Recording(
                f"{signer}/{''.join(word)}/{take}", signer, word, split, spell(word, signer, take)
            )
            for signer in signers
            for word in words
            for take in range(takes)
        ]


def _percent(error: float) -> str:
    return f"{100 * error:.2f}"
