"""The paper's recipe: one model a transition, each trained alone (Section 2.6)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.corpus.description import CorpusDescription
from fsr.evaluation.published import FREE_STATES
from fsr.frontends.base import FrontEnd
from fsr.frontends.opening import paper_front_end
from fsr.hmm.htk.templates import prototype
from fsr.hmm.sequences import parted
from fsr.io.htk.models import Hmm
from fsr.models.columns import choose_columns
from fsr.models.confidence import Calibration
from fsr.models.deltas import ScalingWithDeltas
from fsr.models.examples import Example, Values
from fsr.models.hmm_model import HmmModel, observed_width, read_hmms
from fsr.models.model import HardCase, TrainingWarning
from fsr.models.paper_training import PaperTraining, stages_of
from fsr.models.recipe import BuiltinRecipe
from fsr.models.scaling import SEQUENCES_AT_ONCE, MinMaxScaling
from fsr.models.settings import PaperSettings, Settings
from fsr.text.letters import Letters, transitions_of

_LIKE = "B2"
"""The topology whose numbers of states a user's own takes."""


class PaperModel(HmmModel):
    transform: MinMaxScaling
    calibration = Calibration(scale=0.007, unlisted=-6)  # Fitted on the synthetic dev split.

    @staticmethod
    def front_end(settings: Settings, description: CorpusDescription) -> FrontEnd:
        return paper_front_end(description, settings.paper_extractor())

    @classmethod
    def load(
        cls, arrays: Mapping[str, np.ndarray], settings: Settings, front_end: FrontEnd, width: int
    ) -> Self:
        scaling = _scaling_of(settings.paper)(arrays["columns"], arrays["minimum"], arrays["span"])
        hmms, penalty = read_hmms(arrays, scaling, width), settings.paper.insertion_penalty
        return cls(scaling, replace(hmms, insertion_penalty=penalty))

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | vars(self.transform)

    def _observed(self, sequences: Sequence[Values], workers: Workers) -> list[Floats]:
        batches = workers.batches(sequences, SEQUENCES_AT_ONCE)
        scaled = workers.local.stream(self.transform.joined, batches)
        return [*chain.from_iterable(map(parted, scaled, batches))]


@dataclass(frozen=True)
class PaperRecipe(BuiltinRecipe):
    name = "paper"

    def __post_init__(self) -> None:
        """Refuse now what could not be trained, before any features are made."""
        paper = self.settings.paper
        start, origin = self._prototype(1), self.engine.templates.path_of(paper.topology)
        self.engine.require_trainable(start, origin, is_embedded=bool(stages_of(paper)))

    @classmethod
    def reads(cls, setting: str) -> bool:
        return super().reads(setting) or setting.startswith("descriptors.")

    @property
    def trains_units_apart(self) -> bool:
        return self.settings.paper.units == "transitions"

    @staticmethod
    def model_class(arrays: Collection[str] | None = None) -> type[PaperModel]:
        return PaperModel

    @property
    def states(self) -> int:
        return self._prototype(1).states

    def vary(self, **changes: Any) -> Self:
        """This recipe with some of its `PaperSettings` changed."""
        paper = PaperSettings(**self.settings.paper.model_dump() | changes)
        return replace(self, settings=self.settings.model_copy(update={"paper": paper}))

    def obstacle(
        self, trained: Collection[Letters], words: Collection[Letters], whole: bool
    ) -> str:
        paper = self.settings.paper
        usable = [word for word in trained if paper.trains_on_words or len(word) <= 2]
        units = {unit for word in usable for unit in transitions_of(word)}
        enough = all if whole else any
        if paper.units == "letters" or any(
            enough(unit in units for unit in transitions_of(word)) for word in words
        ):
            return ""
        found = "No word of the dictionary has all" if whole else "No test word has any"
        return (
            f"{found} of its transitions among the training labels of two letters, from which the "
            'paper recipe learns. Use --recipe improved, or set units = "letters" under [paper].'
        )

    def fit(self, examples: Sequence[Example], workers: Workers) -> PaperModel:
        settings = self.settings.paper
        usable, warnings = _sort_out(examples, settings)
        sequences, width = [example.values for example in usable], usable[0].values.shape[1]
        scaling = _scaling_of(settings).fit(sequences, self._columns(width), workers)
        start = self._prototype(dimension := observed_width(scaling, width))
        if start.means.shape[1] != dimension:
            raise FsrError(
                f"{self.engine.templates.path_of(settings.topology)} is for vectors of "
                f"{start.means.shape[1]}, but there are {dimension} features. Write "
                "{{ dimension }} for that number, as left_to_right.j2 does."
            )
        trainer = self.engine.trainer(f"{settings.topology}-{start.states}-states")
        hmms, cases = PaperTraining(settings, trainer, scaling, start).run(usable, workers)
        shared = [HardCase.CONSTANT_FEATURE] if scaling.has_constant else []
        for example, own in zip(usable, cases, strict=True):
            warnings += [TrainingWarning(case, example.id, example.signer) for case in own + shared]
        hmms = replace(hmms, insertion_penalty=settings.insertion_penalty)
        return PaperModel(scaling, hmms, warnings=tuple(warnings))

    def classify(
        self, frames: Floats, letters: Sequence[Letters], tested: Floats, workers: Workers
    ) -> Sequence[Letters]:
        """The paper has γ = 1 / features and does not state C, so that is LIBSVM's default."""
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import MinMaxScaler
        from sklearn.svm import SVC

        columns, classes = self._columns(frames.shape[1]), sorted(set(letters))
        svm = make_pipeline(MinMaxScaler(), SVC(C=1, gamma="auto"))
        svm.fit(frames[:, columns], list(map(classes.index, letters)))
        return [classes[number] for number in svm.predict(tested[:, columns])]

    def _columns(self, width: int) -> Sequence[int]:
        return choose_columns(self.front_end, self.settings.paper.features, width)

    def _prototype(self, dimension: int) -> Hmm:
        paper = self.settings.paper
        states = paper.states or usual_states(paper.topology, FREE_STATES)
        return prototype(paper.topology, states, dimension, paper.edge_skips, self.engine.templates)


def usual_states(topology: str, published: Mapping[str, int]) -> int:
    return published.get(topology, published[_LIKE])


def _scaling_of(settings: PaperSettings) -> type[MinMaxScaling]:
    return ScalingWithDeltas if settings.deltas else MinMaxScaling


def _sort_out(
    examples: Sequence[Example], settings: PaperSettings
) -> tuple[list[Example], list[TrainingWarning]]:
    usable, warnings = [], []
    for example in examples:
        if (settings.trains_on_words or len(example.letters) <= 2) and len(example.values):
            usable.append(example)
        else:
            case = HardCase.NOT_A_TRANSITION if len(example.values) else HardCase.NO_HAND
            warnings.append(TrainingWarning(case, example.id, example.signer))
    if not usable:
        raise FsrError(
            "The paper recipe trains on transitions (labels of two letters) that show a hand, and "
            "there are none. To train on whole words, use --recipe improved, or set "
            "embedded_passes under [paper]."
        )
    return usable, warnings
