"""The improved models of format 2: the same networks, with a shorter reach and more rules.

Nothing that it uses may change, or stored models would give other words.
"""

from dataclasses import dataclass

import numpy as np

from fsr.core.arrays import Floats
from fsr.models.confidence import Calibration
from fsr.models.improved.networks import LetterScorer, NetworkModel
from fsr.models.improved.scores import AWAY, BETWEEN, pace_of, whole_moves

_SHAPE_SAY, _FLOOR, _EVIDENCE_FRAMES = 0.3, -6, 5
_AWAY_BIAS, _AWAY_LIMIT, _LEAST_CLARITY = 1, 3, 0.25
_MOVE_WEIGHT, _MOVE_LIMITS, _MOVE_SHARE, _CONFUSED = 2, (-4, 3), 0.25, 0.1
_DOUBLING_PACE, _DOUBLING_POWER = 14, 3


class Format2Scorer(LetterScorer):
    reaches = (32,)

    @staticmethod
    def spelling_rows(context: Floats) -> slice:
        odds = context[:, AWAY] - np.logaddexp.reduce(context[:, :AWAY], axis=1) + _AWAY_BIAS
        odds = odds.clip(-_AWAY_LIMIT, _AWAY_LIMIT)
        first, dropped = (int(np.append(0, way.cumsum()).argmax()) for way in (odds, odds[::-1]))
        rows = slice(first, len(odds) - dropped)
        clarities = np.exp(context[rows, :BETWEEN].max(axis=1))
        return rows if len(clarities) and clarities.mean() >= _LEAST_CLARITY else slice(0, 0)

    @staticmethod
    def letter_scores(shapes: Floats, context: Floats) -> Floats:
        of_letters, pace = context[:, :BETWEEN], pace_of(shapes, context)
        which = (1 - _SHAPE_SAY) * of_letters + _SHAPE_SAY * shapes[:, : of_letters.shape[1]]
        which = (which - which.max(axis=1, keepdims=True)).clip(_FLOOR)
        which *= min(1, _EVIDENCE_FRAMES / pace)
        plainness = min(1, _DOUBLING_PACE / pace) ** _DOUBLING_POWER
        moves = (_move_scores(context, pace, share * plainness) for share in (_CONFUSED, 1))
        return np.column_stack([which, *moves])


@dataclass(frozen=True, eq=False)
class Format2Model(NetworkModel):
    scorer_class = Format2Scorer
    calibration = Calibration(scale=0.45, unlisted=-2.5)


def _move_scores(context: Floats, pace: float, doubling_share: float) -> Floats:
    shares = np.array([_MOVE_SHARE, doubling_share, _MOVE_SHARE])
    moving = np.logaddexp.reduce(context[:, BETWEEN:] + np.log(shares, dtype=np.float32), axis=1)
    holding = np.logaddexp.reduce(context[:, :BETWEEN], axis=1)
    return _MOVE_WEIGHT * whole_moves(moving - holding, pace).clip(*_MOVE_LIMITS)
