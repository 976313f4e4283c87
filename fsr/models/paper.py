"""The paper's recipe: one model a transition, each trained alone (Section 2.6)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.features.names import select
from fsr.features.paper import PaperExtractor
from fsr.features.shelf import Track
from fsr.hmm.engine import Engine, Trainer
from fsr.hmm.models import ModelSet
from fsr.htk.templates import prototype
from fsr.io.htk.models import Hmm
from fsr.models.examples import Example
from fsr.models.recipe import Incident, IncidentKind, Speller
from fsr.models.scaling import TRACKS_AT_ONCE, MinMaxScaling
from fsr.models.settings import PaperSettings
from fsr.text.letters import Letters
from fsr.workers import Workers

FREE_NETWORK_STATES = {"B1": 11, "B2": 7, "B3": 9}
_MODELS_A_BATCH = 8

_Trained = tuple[Hmm, list[IncidentKind]]


@dataclass(frozen=True)
class PaperRecipe:
    settings: PaperSettings = field(default_factory=PaperSettings)
    extractor: PaperExtractor = field(default_factory=PaperExtractor)

    @property
    def states(self) -> int:
        return self.settings.states or FREE_NETWORK_STATES[self.settings.topology]

    def vary(self, **changes: Any) -> Self:
        """This recipe with some of its `PaperSettings` changed."""
        return replace(self, settings=PaperSettings(**self.settings.model_dump() | changes))

    def fit(
        self,
        examples: Sequence[Example],
        names: Sequence[str] | None,
        engine: Engine,
        workers: Workers,
    ) -> Speller:
        usable, incidents = _sort_out(examples)
        tracks = [example.track for example in usable]
        scaling = MinMaxScaling.fit(tracks, self._columns(names, tracks[0].shape[1]), workers)
        takes: dict[Letters, list[Track]] = defaultdict(list)
        for example in usable:
            takes[example.letters].append(example.track)

        # Tracks are scaled as they are needed, so that no job holds a copy of the corpus.
        scaled = workers.local.stream(scaling.joined, workers.batches(tracks, TRACKS_AT_ONCE))
        trainer = engine.trainer(f"{self.settings.topology}-{self.states}-states")
        floor = trainer.variance_floor(scaled, self.settings.variance_floor)
        floor = np.maximum(floor, np.float32(self.settings.minimum_variance))
        outcomes = workers.map_in_batches(
            partial(self._train_model, trainer, scaling, floor),
            sorted(takes.items()),
            _MODELS_A_BATCH,
            f"Training {self.settings.topology}",
        )
        trained = dict(zip(sorted(takes), outcomes, strict=True))

        has_constant = scaling.has_constant
        for example in usable:
            kinds = list(trained[example.letters][1])
            if len(example.track) < self.states:
                kinds.append(IncidentKind.STRETCHED)
            if has_constant:
                kinds.append(IncidentKind.CONSTANT_FEATURE)
            incidents += [Incident(kind, example.signer, example.letters) for kind in kinds]
        models = ModelSet.of({unit: model for unit, (model, _) in trained.items()})
        return Speller(scaling, models, incidents=tuple(incidents))

    def _columns(self, names: Sequence[str] | None, width: int) -> Sequence[int]:
        if names is None:
            return range(width)
        wanted = select(*self.settings.features)
        if not set(wanted).intersection(names) and self.settings.uses_default_features:
            return range(width)  # Ready features of the user's own design.
        if missing := [name for name in wanted if name not in names]:
            raise FsrError(
                f"The ready features lack {len(missing)} of the {len(wanted)} that were asked for, "
                f"such as {missing[0]}. Choose others with `features` under [paper] in --settings, "
                "or remove their names from corpus.toml to use them all."
            )
        return [names.index(name) for name in wanted]

    def _train_model(
        self,
        trainer: Trainer,
        scaling: MinMaxScaling,
        floor: Floats,
        work: tuple[Letters, list[Track]],
    ) -> _Trained:
        unit, tracks = work
        frames, bounds = scaling.joined(tracks), accumulate(map(len, tracks), initial=0)
        sequences = [_stretched(frames[first:end], self.states) for first, end in pairwise(bounds)]

        def initialise(topology: str) -> Hmm | None:
            start = prototype(topology, self.states, len(floor), self.settings.edge_skips)
            return trainer.initialise(unit, start, sequences, floor)

        incidents = []
        model = initialise(self.settings.topology)
        if model is None:
            # Every path through the linear model visits every state.
            model = initialise("B2")
            incidents.append(IncidentKind.LINEAR_FALLBACK)
        if model is None:
            raise FsrError(f"The features of {''.join(unit)} are not all finite numbers.")
        if self.settings.reestimate:
            improved = trainer.reestimate(unit, model, sequences, floor)
            if improved is None:
                incidents.append(IncidentKind.NOT_REESTIMATED)
            model = improved or model
        return model, incidents


def _sort_out(examples: Sequence[Example]) -> tuple[list[Example], list[Incident]]:
    usable, incidents = [], []
    for example in examples:
        if len(example.letters) <= 2 and len(example.track):
            usable.append(example)
        else:
            kind = IncidentKind.NOT_A_TRANSITION if len(example.track) else IncidentKind.NO_HAND
            incidents.append(Incident(kind, example.signer, example.letters))
    if not usable:
        raise FsrError(
            "The paper recipe trains on transitions (labels of two letters) that show a hand, and "
            "there are none. To train on whole words, use --recipe improved."
        )
    return usable, incidents


def _stretched(frames: Floats, states: int) -> Floats:
    """Repeat frames evenly until there is one for each state."""
    if len(frames) >= states:
        return frames
    return frames[np.arange(states) * len(frames) // states]
