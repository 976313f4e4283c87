"""Models with one stream and diagonal Gaussians, to and from HTK's model files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fsr.core import limits
from fsr.core.arrays import Floats
from fsr.core.errors import FsrError
from fsr.io.htk.definitions import ModelDefinition, ModelFile, State
from fsr.io.htk.model_parser import read_model_file


@dataclass(frozen=True, slots=True)
class Hmm:
    """A model of N emitting states, each a mixture of K Gaussians over D features."""

    means: Floats
    """(N × K, D), state by state."""
    variances: Floats
    """(N × K, D)"""
    gconsts: Floats
    """(N × K,): D·ln 2π plus the sum of a Gaussian's log variances."""
    transitions: Floats
    """(N + 2, N + 2) probabilities. The first state is the entry and the last the exit."""
    weights: Floats | None = None
    """(N, K), where a state with fewer Gaussians ends in zeros. None if K is 1."""

    @property
    def states(self) -> int:
        return len(self.transitions) - 2

    @property
    def mixtures(self) -> int:
        return len(self.gconsts) // self.states

    @property
    def leads_backwards(self) -> bool:
        return bool(np.tril(self.transitions[:-1], -1).any())


def gconsts_of(variances: Floats) -> Floats:
    """The constant term of each (..., D) diagonal Gaussian."""
    return np.log(2 * np.pi * variances.astype(np.float64)).sum(axis=-1).astype(np.float32)


def format_models(models: Mapping[str, Hmm]) -> str:
    """The text of a file that holds `models` under their names."""
    lines = [_header(next(iter(models.values())).means.shape[1])]
    for name, model in models.items():
        size = len(model.transitions)
        lines += [f'~h "{name}"', "<BEGINHMM>", f"<NUMSTATES> {size}"]
        for state in range(model.states):
            lines += [f"<STATE> {state + 2}", *_state_lines(model, state)]
        lines += [f"<TRANSP> {size}", *map(_numbers, model.transitions), "<ENDHMM>"]
    return "\n".join(lines) + "\n"


def _state_lines(model: Hmm, state: int) -> Iterator[str]:
    weights = np.ones(1, np.float32) if model.weights is None else model.weights[state]
    present = np.flatnonzero(weights)
    if len(present) > 1:
        yield f"<NUMMIXES> {len(present)}"
    for number, component in enumerate(present, start=1):
        if len(present) > 1:
            yield f"<MIXTURE> {number} {_numbers(weights[component, None])}"
        row = state * len(weights) + component
        yield _vector("MEAN", model.means[row])
        yield _vector("VARIANCE", model.variances[row])
        yield f"<GCONST> {_numbers(model.gconsts[row, None])}"


def format_floor(floor: Floats) -> str:
    """The text of a file that holds a variance floor."""
    return f"{_header(len(floor))}\n~v varFloor1\n{_vector('VARIANCE', floor)}\n"


def read_models(path: Path) -> dict[str, Hmm]:
    return plain_models(read_model_file(path), str(path))


def read_floor(path: Path) -> Floats:
    if not (floor := read_model_file(path).macros.get("~v", {}).get("varFloor1")):
        raise FsrError(f"{path} holds no variance floor.")
    return floor.values


def read_model_list(path: Path) -> dict[str, str]:
    """Each model's name, with the name under which it is stored. Tied models share that one."""
    limits.require_size(path, path.stat().st_size, limits.LIST_BYTES)
    lines = path.read_text(encoding="utf-8-sig", errors="replace").replace('"', "").splitlines()
    rows = list(filter(None, map(str.split, lines)))
    if not rows or max(map(len, rows)) > 2:
        raise FsrError(f"{path} is not an HTK model list. Give a file of one or two names a line.")
    return {row[0]: row[-1] for row in rows}


def plain_models(file: ModelFile, origin: str) -> dict[str, Hmm]:
    """Each model with its own copy of the parts that it shares."""
    if not file.models:
        raise FsrError(
            f"{origin} cannot be read as HTK models: it holds none. Give the whole file."
        )
    for name, model in file.models.items():
        if file.input_transform or file.parent_transform:
            obstacle: str | None = "a transform of its features or Gaussians"
        else:
            obstacle = next(filter(None, map(_obstacle, model.states)), None)
        if obstacle:
            raise FsrError(
                f"{origin}: the model {name} has {obstacle}. fsr takes models with one stream and "
                "diagonal Gaussians. Use HVite for others."
            )
    mixtures = [state.streams[0] for model in file.models.values() for state in model.states]
    width, *others = {len(g.mean) for mixture in mixtures for g in mixture.gaussians}
    if others:
        raise FsrError(f"{origin}: the states differ in their number of features.")
    # In a set, each model takes as much room as the largest.
    states = max(len(model.states) for model in file.models.values())
    state_bytes = 8 * width * max(len(mixture.gaussians) for mixture in mixtures) + 4 * states
    size = len(file.models) * states * state_bytes
    limits.require_loadable(f"{origin}, with its ties undone,", size)
    return {name: _plain_model(model) for name, model in file.models.items()}


def _obstacle(state: State) -> str | None:
    mixture, *other_streams = state.streams
    if other_streams or (state.stream_weights is not None and (state.stream_weights != 1).any()):
        return "several streams or a stream weight"
    if not mixture.gaussians:
        return "discrete probabilities"
    covariances = [gaussian.covariance for gaussian in mixture.gaussians]
    if any(covariance.kind != "<VARIANCE>" for covariance in covariances):
        return "full covariances"
    return "a variance of zero or less" if min(c.values.min() for c in covariances) <= 0 else None


def _plain_model(model: ModelDefinition) -> Hmm:
    mixtures = [state.streams[0] for state in model.states]
    most = max(len(mixture.gaussians) for mixture in mixtures)
    gaussians = [g for mixture in mixtures for g in (mixture.gaussians * most)[:most]]
    gconsts = [gconsts_of(g.covariance.values) if g.gconst is None else g.gconst for g in gaussians]
    weights = np.zeros((len(mixtures), most), np.float32)
    for row, mixture in zip(weights, mixtures, strict=True):
        row[: len(mixture.weights)] = mixture.weights
    return Hmm(
        np.stack([gaussian.mean for gaussian in gaussians]),
        np.stack([gaussian.covariance.values for gaussian in gaussians]),
        np.array(gconsts, np.float32),
        model.transitions.copy(),
        weights if most > 1 else None,
    )


def _header(width: int) -> str:
    return f"~o <STREAMINFO> 1 {width} <VECSIZE> {width}<NULLD><USER><DIAGC>"


def _vector(keyword: str, values: Floats) -> str:
    return f"<{keyword}> {len(values)}\n{_numbers(values)}"


def _numbers(values: Floats) -> str:
    # Nine digits give a float32 back exactly, so both engines decode with the same values.
    return " ".join(map("{:.8e}".format, values.tolist()))
