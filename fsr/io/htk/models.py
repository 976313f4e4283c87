"""HTK model files (MMF) with one stream and one diagonal Gaussian a state."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError

# A model ends at the next macro, so one that refers to a shared part lacks its end.
_MODEL = re.compile(r'~h\s*("[^"\n]*"|[^\s<~"]*)([^~]*)', re.IGNORECASE)
_UNSUPPORTED = re.compile("<(MIXTURE|INVCOVAR|LLTCOVAR|XFORM|TMIX|DPROB)>")


@dataclass(frozen=True, slots=True)
class Hmm:
    """A model of N emitting states over D features."""

    means: Floats
    """(N, D)"""
    variances: Floats
    """(N, D)"""
    gconsts: Floats
    """(N,): D·ln 2π plus the sum of a state's log variances."""
    transitions: Floats
    """(N + 2, N + 2) probabilities. The first state is the entry and the last the exit."""


def gconsts_of(variances: Floats) -> Floats:
    """The constant term of each (..., D) diagonal Gaussian."""
    return np.log(2 * np.pi * variances.astype(np.float64)).sum(axis=-1).astype(np.float32)


def format_models(models: Mapping[str, Hmm]) -> str:
    """The text of a file that holds `models` under their names."""
    lines = [_header(next(iter(models.values())).means.shape[1])]
    for name, model in models.items():
        size = len(model.transitions)
        lines += [f'~h "{name}"', "<BEGINHMM>", f"<NUMSTATES> {size}"]
        for state, gconst in enumerate(model.gconsts):
            lines += [
                f"<STATE> {state + 2}",
                _vector("MEAN", model.means[state]),
                _vector("VARIANCE", model.variances[state]),
                f"<GCONST> {_numbers(gconst[None])}",
            ]
        lines += [f"<TRANSP> {size}", *map(_numbers, model.transitions), "<ENDHMM>"]
    return "\n".join(lines) + "\n"


def format_floor(floor: Floats) -> str:
    """The text of a file that holds a variance floor."""
    return f"{_header(len(floor))}\n~v varFloor1\n{_vector('VARIANCE', floor)}\n"


def read_models(path: Path) -> dict[str, Hmm]:
    return parse_models(path.read_text(encoding="latin-1"), str(path))


def read_floor(path: Path) -> Floats:
    floors = _values(path.read_text(encoding="latin-1").upper(), "VARIANCE")
    if not floors or floors[0][:1].tolist() != [len(floors[0]) - 1]:
        raise FsrError(f"{path} holds no whole variance floor.")
    return floors[0][1:]


def parse_models(text: str, origin: str) -> dict[str, Hmm]:
    """The models in `text`, by name. `origin` names the text in errors."""
    try:
        if not (found := _MODEL.findall(text)):
            raise ValueError("it holds no model")
        return {name.strip('"'): _parse_model(body.upper()) for name, body in found}
    except ValueError as error:
        raise FsrError(
            f"{origin} cannot be read as HTK models: {error}. "
            "fsr reads text models with one diagonal Gaussian a state."
        ) from error


def _parse_model(text: str) -> Hmm:
    if _UNSUPPORTED.search(text):
        raise ValueError("it uses mixtures or full covariances")
    if "<ENDHMM>" not in text:
        raise ValueError("a model is cut short, or shares a part with others")
    states = [_parse_state(state) for state in text.split("<STATE>")[1:]]
    means, variances, gconsts = map(np.array, zip(*states, strict=True))
    size = len(states) + 2
    (transitions,) = _values(text, "TRANSP")
    if len(transitions) != 1 + size * size:
        raise ValueError("a transition matrix does not fit its model's states")
    return Hmm(means, variances, gconsts, transitions[1:].reshape(size, size))


def _parse_state(text: str) -> tuple[Floats, Floats, Floats]:
    (mean,), (variance,) = _values(text, "MEAN"), _values(text, "VARIANCE")
    # Each vector opens with its length.
    if not len(mean) == len(variance) > 1 or mean[0] != len(mean) - 1 or variance.min() <= 0:
        raise ValueError("a state has a variance of zero or vectors of unequal length")
    ((gconst,),) = _values(text, "GCONST") or [gconsts_of(variance[None, 1:])]
    return mean[1:], variance[1:], gconst


def _values(text: str, keyword: str) -> list[Floats]:
    """The numbers after each use of `keyword`."""
    runs = re.findall(f"<{keyword}>([^<~]*)", text)
    return [np.array(run.split(), np.float64).astype(np.float32) for run in runs]


def _header(width: int) -> str:
    return f"~o <STREAMINFO> 1 {width} <VECSIZE> {width}<NULLD><USER><DIAGC>"


def _vector(keyword: str, values: Floats) -> str:
    return f"<{keyword}> {len(values)}\n{_numbers(values)}"


def _numbers(values: Floats) -> str:
    # Nine digits give a float32 back exactly, so both engines decode with the same values.
    return " ".join(map("{:.8e}".format, values.tolist()))
