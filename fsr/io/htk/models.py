"""HTK model files (MMF) with one stream and one diagonal Gaussian a state."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.errors import FsrError

_TOKEN = re.compile(r'<[^<>\s]+>|~\w|"[^"\n]*"|[^\s<~"]+')
_UNSUPPORTED = {"<MIXTURE>", "<INVCOVAR>", "<LLTCOVAR>", "<XFORM>", "<TMIX>", "<DPROB>"}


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
    tokens = _Tokens(path.read_text(encoding="latin-1"), str(path))
    tokens.skip_to("<VARIANCE>")
    return tokens.numbers(tokens.count())


def parse_models(text: str, origin: str) -> dict[str, Hmm]:
    """The models in `text`, by name. `origin` names the text in errors."""
    tokens = _Tokens(text, origin)
    models = {}
    while tokens.comes("~H"):
        tokens.skip_to("~H")
        name = tokens.take().strip('"')
        models[name] = _parse_model(tokens)
    if not models:
        raise tokens.error("it holds no model")
    return models


def _parse_model(tokens: "_Tokens") -> Hmm:
    tokens.skip_to("<NUMSTATES>")
    size = tokens.count()
    means, variances, gconsts = [], [], []
    for _ in range(size - 2):
        tokens.skip_to("<MEAN>")
        means.append(tokens.numbers(tokens.count()))
        tokens.skip_to("<VARIANCE>")
        variances.append(tokens.numbers(tokens.count()))
        if not len(means[0]) == len(means[-1]) == len(variances[-1]) or variances[-1].min() <= 0:
            raise tokens.error("a state has a variance of zero or vectors of unequal length")
        stored = tokens.accept("<GCONST>")
        gconsts.append(tokens.numbers(1)[0] if stored else gconsts_of(variances[-1]))
    tokens.skip_to("<TRANSP>")
    if tokens.count() != size or not means:
        raise tokens.error("a transition matrix does not fit its model's states")
    transitions = tokens.numbers(size * size).reshape(size, size)
    tokens.skip_to("<ENDHMM>")
    return Hmm(np.array(means), np.array(variances), np.array(gconsts), transitions)


class _Tokens:
    def __init__(self, text: str, origin: str) -> None:
        self._tokens = _TOKEN.findall(text)
        self._keywords = [token.upper() for token in self._tokens]
        self._origin = origin
        self._position = 0
        if _UNSUPPORTED.intersection(self._keywords) or {"~S", "~T"}.intersection(self._keywords):
            raise self.error("it uses mixtures, full covariances or shared states")

    def error(self, reason: str) -> FsrError:
        return FsrError(
            f"{self._origin} cannot be read as HTK models: {reason}. "
            "fsr reads text models with one diagonal Gaussian a state."
        )

    def comes(self, keyword: str) -> bool:
        return any(self._keywords[i] == keyword for i in range(self._position, len(self._tokens)))

    def skip_to(self, keyword: str) -> None:
        if not self.comes(keyword):
            raise self.error(f"it ends before {keyword}")
        self._position = self._keywords.index(keyword, self._position) + 1

    def accept(self, keyword: str) -> bool:
        found = self._keywords[self._position : self._position + 1] == [keyword]
        self._position += found
        return found

    def take(self) -> str:
        return self._take_many(1)[0]

    def count(self) -> int:
        token = self.take()
        if not token.isdecimal() or int(token) == 0:
            raise self.error(f"{token} stands where a size should")
        return int(token)

    def numbers(self, count: int) -> Floats:
        try:
            return np.array(self._take_many(count), np.float64).astype(np.float32)
        except ValueError as error:
            raise self.error("a vector is shorter than its stated size") from error

    def _take_many(self, count: int) -> list[str]:
        if self._position + count > len(self._tokens):
            raise self.error("it is cut short")
        self._position += count
        return self._tokens[self._position - count : self._position]


def _header(width: int) -> str:
    return f"~o <STREAMINFO> 1 {width} <VECSIZE> {width}<NULLD><USER><DIAGC>"


def _vector(keyword: str, values: Floats) -> str:
    return f"<{keyword}> {len(values)}\n{_numbers(values)}"


def _numbers(values: Floats) -> str:
    # Nine digits give a float32 back exactly, so both engines decode with the same values.
    return " ".join(map("{:.8e}".format, values.tolist()))
