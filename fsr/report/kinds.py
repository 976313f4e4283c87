"""The kinds of scoresheet, by the names that their records give them, and the view of each."""

from collections.abc import Mapping
from typing import Any

from fsr.evaluation.results import (
    Ablation,
    Comparison,
    CrossValidation,
    LearningCurve,
    Scoresheet,
    UnseenSigners,
)
from fsr.evaluation.sweep import Sweep
from fsr.report.comparison import AblationView, ComparisonView, CrossValidationView
from fsr.report.learning import LearningView
from fsr.report.origin import Origin
from fsr.report.sweep import SweepView
from fsr.report.unseen import UnseenView
from fsr.report.view import View

KINDS: dict[str, tuple[type[Scoresheet], type[View[Any]]]] = {
    "comparison": (Comparison, ComparisonView),
    "cross-validation": (CrossValidation, CrossValidationView),
    "ablation": (Ablation, AblationView),
    "learning curve": (LearningCurve, LearningView),
    "sweep": (Sweep, SweepView),
    "unseen signers": (UnseenSigners, UnseenView),
}


def kind_of(sheet: Scoresheet) -> str:
    return next(name for name, (kind, _) in KINDS.items() if type(sheet) is kind)


def view_of(sheet: Scoresheet, provenance: Mapping[str, Any]) -> View[Any]:
    return KINDS[kind_of(sheet)][1](sheet, Origin(provenance))
