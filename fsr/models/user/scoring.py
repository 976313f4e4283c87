"""The model of a user's class that scores frames. It is searched and stored as any other."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from threading import RLock
from typing import Any, Self

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.core.user_code import UserCode
from fsr.corpus.description import CorpusDescription
from fsr.frontends.base import FrontEnd
from fsr.hmm.topology import CtcTopology
from fsr.io.archive import read_words, words_array
from fsr.models.confidence import Calibration
from fsr.models.improved.mlp import log_softmax
from fsr.models.model import FrameScores, StorableModel, TrainingWarning
from fsr.models.settings import Settings
from fsr.models.user.objects import asked_for, has_methods, new_object
from fsr.models.user.selection import NetworkSelection
from fsr.text.letters import Letters

_BLANK, _LOWEST = 0, -1e4
# Without a blank, a new letter has this log probability, so that a flicker spells nothing. So has
# the blank that stands in, which only a doubled letter needs.
_WITHOUT_BLANK = -5.0
_PROBE_ROWS, _ALIKE = 64, 0.05
_THEIRS = "own."
_ONE_AT_A_TIME = RLock()  # Users' code need not be fit for threads.


@dataclass(frozen=True, eq=False)
class ScoringModel(StorableModel):
    code: UserCode
    own: Any
    settings: Settings
    selection: NetworkSelection
    letters: Letters
    warnings: tuple[TrainingWarning, ...] = ()

    calibration = Calibration(scale=1, unlisted=-3)  # Its probabilities are taken as they are.

    @staticmethod
    def front_end(settings: Settings, description: CorpusDescription) -> FrontEnd:
        return settings.grid_front_end(description)

    @cached_property
    def topology(self) -> CtcTopology:
        has_blank = self._probed().shape[1] > len(self.letters)
        return CtcTopology.of(self.letters, _BLANK, 0 if has_blank else _WITHOUT_BLANK)

    @property
    def context(self) -> tuple[int, int]:
        return 64, 6

    @property
    def lowered_by(self) -> float:
        return self.selection.lowered_by

    def score(self, values: Floats) -> Floats:
        """A network with a stride gives fewer rows. Each is shared among the frames it spans."""
        scores = self._own_scores(self.selection.columns_of(values))
        if scores.shape[1] == len(self.letters):
            scores = np.insert(scores, _BLANK, _WITHOUT_BLANK, axis=1)
        share = len(scores) / len(values)
        return scores[(np.arange(len(values)) * share).astype(int)] * np.float32(share)

    def score_word(self, values: Floats) -> FrameScores:
        """There is no word if nothing but blanks is likelier than all else.

        That the blank leads in every frame is not enough: a letter may be spread over many.
        """
        rows = np.arange(len(values))[self.selection.rows(values)]
        scores = self.score(values[rows])
        count = len(rows) * (scores[:, _BLANK].sum() < np.log(0.5))
        return FrameScores(scores[:count], rows[:count])

    def arrays(self) -> dict[str, np.ndarray]:
        with self.code.running("in arrays"):
            theirs = {f"{_THEIRS}{name}": np.asarray(it) for name, it in self.own.arrays().items()}
        if others := [name for name, array in theirs.items() if array.dtype.kind not in "biufU"]:
            raise FsrError(
                f"{self.code.name}.arrays gave {others[0].removeprefix(_THEIRS)!r}, which is no "
                "array of numbers or text. A model file holds no objects: return their weights."
            )
        arrays = theirs | {
            "columns": np.array(self.selection.columns),
            "lowered_by": np.array(self.lowered_by),
            "letters": words_array([self.letters]),
            "probed": self._probed(),
        }
        # So that no file is written which cannot be used.
        self.load(arrays, self.settings, self.selection.front_end, 0, self.code)
        return arrays

    @classmethod
    def load(
        cls,
        arrays: Mapping[str, np.ndarray],
        settings: Settings,
        front_end: FrontEnd,
        width: int,
        code: UserCode | None = None,
    ) -> Self:
        assert code
        require_storable(code)
        columns, lowered_by = arrays["columns"].tolist(), float(arrays["lowered_by"])
        selection = NetworkSelection(front_end, columns, lowered_by)
        (letters,), own = read_words(arrays["letters"]), new_object(code, settings.own)
        theirs = {k.removeprefix(_THEIRS): v for k, v in arrays.items() if k.startswith(_THEIRS)}
        offers = {"alphabet": letters, "columns": selection.names}
        with code.running("in load", "Is this the class with which the model was trained?"):
            own.load(theirs, **asked_for(own.load, 1, offers))
        model = cls(code, own, settings, selection, letters)
        now, then = model._probed(), arrays["probed"]
        if now.shape != then.shape or not np.allclose(now, then, _ALIKE, _ALIKE):
            raise FsrError(
                f"After load, {code.name} gives other scores than it gave after fit. Use the code "
                "with which the model was trained. Its arrays must hold all that was learnt, and "
                "its scores must not be random, as they are with dropout."
            )
        return model

    def _probed(self) -> Floats:
        """The scores of made-up frames, by which changed code is noticed."""
        rows, columns = np.ogrid[:_PROBE_ROWS, : len(self.selection.columns)]
        return self._own_scores(np.sin(rows / 8 + columns**2).astype(np.float32))

    def _own_scores(self, sequence: Floats) -> Floats:
        with _ONE_AT_A_TIME, self.code.running("in frame_scores"):
            scores = np.asarray(self.own.frame_scores(sequence), np.float32)
        name, count = f"{self.code.name}.frame_scores", len(self.letters)
        is_table = scores.ndim == 2 and 0 < len(scores) <= len(sequence)
        if not (is_table and scores.shape[1] in (count, count + 1)):
            raise FsrError(
                f"{name} gave the shape {scores.shape} for {len(sequence)} frames. Return a row "
                f"for each frame, or fewer, with a column for each of the {count} letters of "
                "`alphabet`. For CTC, put the blank before them."
            )
        if not np.isfinite(scores.max(axis=1)).all():
            raise FsrError(f"{name} gave NaN or infinity. Its training may have diverged.")
        if scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=1e-3):
            raise FsrError(f"{name} gave probabilities. Return their logarithms, or the logits.")
        return log_softmax(scores).clip(_LOWEST)


def require_storable(code: UserCode) -> None:
    if not has_methods(code, "frame_scores", "arrays", "load"):
        raise FsrError(
            "A model file needs a class with the methods frame_scores(sequence), arrays() and "
            f"load(arrays), and {code.name} lacks some. Add them, or use it in a table."
        )
