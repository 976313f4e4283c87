"""A model that is a transform of the features, and hidden Markov models of what that gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.workers import Workers
from fsr.hmm.engine import Engine, Hypothesis
from fsr.hmm.grammar import SILENCE, Grammar, can_spell
from fsr.hmm.htk.template_files import Templates
from fsr.hmm.models import ModelSet
from fsr.io.archive import read_words, words_array
from fsr.io.htk.parameters import encode_parameters
from fsr.models.examples import Values
from fsr.models.reader import Odds, Transform, WordReader, observe, observed_width
from fsr.models.recipe import TrainingWarning
from fsr.text.letters import Letters

_HMM_ARRAYS = ("gaussians", "transitions", "means", "variances", "gconsts")


@dataclass(frozen=True, eq=False)
class HmmModel:
    transform: Transform
    hmms: ModelSet
    warnings: tuple[TrainingWarning, ...] = field(default=(), kw_only=True)

    odds: ClassVar[Odds]

    @property
    def alphabet(self) -> set[str]:
        return set().union(*self.hmms.units)

    @property
    def language_weight(self) -> float:
        return 1 / self.odds.scale

    @property
    def lowered_by(self) -> float:
        return self.transform.lowered_by

    def decode(
        self, sequences: Sequence[Values], grammar: Grammar, engine: Engine, workers: Workers
    ) -> list[Letters]:
        return [path.letters for path in self.best_paths(sequences, grammar, engine, workers)]

    def best_paths(
        self, sequences: Sequence[Values], grammar: Grammar, engine: Engine, workers: Workers
    ) -> list[Hypothesis]:
        return engine.decode(self.hmms, grammar, self._observed(sequences, workers), workers)

    def _observed(self, sequences: Sequence[Values], workers: Workers) -> list[Floats]:
        return [observe(self.transform, np.asarray(values)).values for values in sequences]

    def reader(self, grammar: Grammar) -> WordReader:
        return WordReader(self.transform, self.hmms, grammar, self.odds)

    def unspellable(self, words: Iterable[Letters]) -> list[Letters]:
        units = set(self.hmms.units)
        return [word for word in words if not can_spell(word, units)]

    def adapt(self, sequences: Sequence[Floats], words: Sequence[Letters]) -> Self:
        raise FsrError("Only the improved recipe adapts. Train with --recipe improved.")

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
