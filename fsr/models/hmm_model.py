"""A model that is a transform of the features, and hidden Markov models of what that gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.workers import Workers
from fsr.hmm.engine import Engine, Hypothesis
from fsr.hmm.gaussians import MixtureTiles
from fsr.hmm.grammar import SILENCE, Grammar
from fsr.hmm.htk.template_files import Templates
from fsr.hmm.models import ModelSet
from fsr.hmm.topology import Topology
from fsr.io.archive import read_words, words_array
from fsr.io.htk.parameters import encode_parameters
from fsr.models.engines import open_engine
from fsr.models.examples import Values
from fsr.models.model import FrameScores, StorableModel, TrainingWarning
from fsr.text.letters import Letters

_HMM_ARRAYS = ("gaussians", "transitions", "means", "variances", "gconsts")


class Observations(NamedTuple):
    values: Floats
    rows: np.ndarray
    """The row of the features that each is of."""


class Transform(Protocol):
    """From a front end's features to what the HMMs describe."""

    @property
    def context(self) -> int:
        """How many earlier rows a stream must keep for it."""

    @property
    def lag(self) -> int:
        """How many later rows a stream should wait for."""

    @property
    def lowered_by(self) -> float: ...

    def __call__(self, values: Floats) -> Floats:
        """Row by row."""

    def observe(self, values: Floats) -> Observations:
        """Of a whole recording, only the rows that spell."""


def observe(transform: Transform, values: Floats) -> Observations:
    if len(values):
        return transform.observe(values)
    nothing = np.empty((0, observed_width(transform, values.shape[1])), np.float32)
    return Observations(nothing, np.arange(0))


def observed_width(transform: Transform, width: int) -> int:
    return int(transform(np.arange(width, dtype=np.float32)[None]).shape[1])


@dataclass(frozen=True, eq=False)
class HmmModel(StorableModel):
    """Any engine can decode it, and it can be written as HTK's files."""

    transform: Transform
    hmms: ModelSet
    warnings: tuple[TrainingWarning, ...] = field(default=(), kw_only=True)
    engine: Engine | None = field(default=None, kw_only=True)

    @property
    def topology(self) -> Topology:
        return self.hmms.topology

    def score(self, values: Floats) -> Floats:
        return self._tiles.log_densities(self.transform(values))

    def score_word(self, values: Floats) -> FrameScores:
        observed, rows = self.transform.observe(values)
        return FrameScores(self._tiles.log_densities(observed), rows)

    @cached_property
    def _tiles(self) -> MixtureTiles:
        return MixtureTiles(self.hmms)

    @property
    def context(self) -> tuple[int, int]:
        return self.transform.context, self.transform.lag

    @property
    def lowered_by(self) -> float:
        return self.transform.lowered_by

    def as_hmms(self) -> Self:
        return self

    def with_engine(self, engine: Engine) -> Self:
        return replace(self, engine=engine)

    def engine_path(self, values: Floats, grammar: Grammar) -> Hypothesis | None:
        return (
            self.best_paths([values], grammar, self.engine, Workers(1))[0] if self.engine else None
        )

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, workers: Workers
    ) -> list[Letters]:
        engine = self.engine or open_engine("builtin")
        return [path.letters for path in self.best_paths(sequences, grammar, engine, workers)]

    def best_paths(
        self, sequences: Sequence[Values], grammar: Grammar, engine: Engine, workers: Workers
    ) -> list[Hypothesis]:
        return engine.decode(self.hmms, grammar, self._observed(sequences, workers), workers)

    def _observed(self, sequences: Sequence[Values], workers: Workers) -> list[Floats]:
        return [observe(self.transform, np.asarray(values)).values for values in sequences]

    def arrays(self) -> dict[str, np.ndarray]:
        hmms = {name: getattr(self.hmms, name) for name in _HMM_ARRAYS}
        if self.hmms.weights is not None:
            hmms["weights"] = self.hmms.weights
        return {"units": words_array(self.hmms.units), **hmms}

    def htk_files(
        self,
        grammar: Grammar,
        values: Floats | None,
        fps: float,
        templates: Templates | None = None,
    ) -> dict[str, bytes]:
        """What HVite needs to decode, by file name. With `values`, also its input."""
        from fsr.hmm.htk.export import decoding_files

        files = decoding_files(self.hmms, grammar, templates)
        if values is not None:
            files["input.htk"] = encode_parameters(observe(self.transform, values).values, fps)
            files["test.scp"] = b"input.htk\n"
        return files


def read_hmms(arrays: Mapping[str, np.ndarray], transform: Transform, width: int) -> ModelSet:
    """The kernels check no bounds, so arrays that disagree must never reach them."""
    units = tuple(unit if any(unit) else SILENCE for unit in read_words(arrays["units"]))
    gaussians, transitions, means, variances, gconsts = (arrays[name] for name in _HMM_ARRAYS)
    hmms = ModelSet(units, gaussians, transitions, means, variances, gconsts, arrays.get("weights"))
    count, states = hmms.gaussians.shape
    shape = len(hmms.gconsts), observed_width(transform, width)
    if not (
        count == len(hmms.units)
        and hmms.transitions.shape == (count, states + 2, states + 2)
        and hmms.means.shape == hmms.variances.shape == shape
        and (hmms.weights is None or hmms.weights.size == len(gconsts))
        and 0 <= gaussians.min() <= gaussians.max() < len(gconsts) // hmms.mixtures
    ):
        raise ValueError("the arrays disagree in size")
    return hmms
