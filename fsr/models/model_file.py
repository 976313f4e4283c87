"""The model file: an NPZ archive of plain arrays, with a JSON card. Loading it runs no code."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PositiveFloat

from fsr import __version__
from fsr.core.settings import SettingsTable
from fsr.corpus.description import CorpusDescription
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.hmm.models import ModelSet
from fsr.io.archive import ModelArchive, text_array
from fsr.models.improved.adaptation import AdaptableSpeller
from fsr.models.improved.embedding import Embedding, ShapeEncoder
from fsr.models.improved.mlp import Mlp
from fsr.models.recipe import Speller
from fsr.models.scaling import MinMaxScaling
from fsr.models.settings import RecipeName, Settings

_ARCHIVE = ModelArchive("format", 1, 2**30, "a fingerspelling model", "`fsr train`")
_MODEL_ARRAYS = ("gaussians", "transitions", "means", "variances", "gconsts")


class ModelCard(SettingsTable):
    """How a model was made, and what it takes as input."""

    recipe: RecipeName
    settings: Settings
    corpus: str
    synthetic: bool
    fps: PositiveFloat
    description: CorpusDescription
    """How to read a recording that has no `corpus.toml` of its own."""
    features: tuple[str, ...] | None
    """The names of a track's columns. None for ready features without names."""
    width: int
    hand_areas: tuple[float, float] | None = None
    """Of a small and a large training hand shape, in voxels."""
    fsr_version: str = __version__


class _Language(SettingsTable):
    kind: Literal["free", "dictionary", "ngram"] = "free"
    order: int = 0
    weight: float = 0


def write_model(path: Path, card: ModelCard, speller: Speller, grammar: Grammar) -> None:
    arrays: dict[str, Any] = {
        "card": text_array(card.model_dump_json()),
        "units": _spelled(speller.models.units),
        **{name: getattr(speller.models, name) for name in _MODEL_ARRAYS},
        **_transform_arrays(speller),
        **_grammar_arrays(grammar),
    }
    _ARCHIVE.write(path, arrays)


def read_model(path: Path) -> tuple[ModelCard, Speller, Grammar]:
    with _ARCHIVE.read(path) as arrays:
        card = ModelCard.model_validate_json(arrays["card"].tobytes())
        speller = _speller(arrays, card)
        _require_consistent(speller, card.width)
        return card, speller, _grammar(arrays)


def _transform_arrays(speller: Speller) -> dict[str, np.ndarray]:
    if not isinstance(speller, AdaptableSpeller):
        return vars(speller.transform)
    encoder = speller.transform.encoder
    return {
        "centre": encoder.centre,
        "scale": encoder.scale,
        **{f"weight{layer}": weight for layer, weight in enumerate(encoder.network.weights)},
        **{f"bias{layer}": bias for layer, bias in enumerate(encoder.network.biases)},
        "reminders": speller.reminders,
    }


def _speller(arrays: Mapping[str, np.ndarray], card: ModelCard) -> Speller:
    models = ModelSet(_words(arrays["units"]), *(arrays[name] for name in _MODEL_ARRAYS))
    if card.recipe == "paper":
        return Speller(MinMaxScaling(arrays["columns"], arrays["minimum"], arrays["span"]), models)
    layers = range(len(card.settings.improved.hidden_layers) + 1)
    network = Mlp(
        tuple(arrays[f"weight{layer}"] for layer in layers),
        tuple(arrays[f"bias{layer}"] for layer in layers),
    )
    encoder = ShapeEncoder(arrays["centre"], arrays["scale"], network)
    embedding = Embedding(encoder, card.settings.improved.deltas)
    return AdaptableSpeller(embedding, models, arrays["reminders"])


def _require_consistent(speller: Speller, width: int) -> None:
    """The kernels check no bounds, so arrays that disagree must never reach them."""
    models = speller.models
    count, states = models.gaussians.shape
    shape = len(models.gconsts), speller.transform(np.zeros((1, width), np.float32)).shape[1]
    if not (
        count == len(models.units)
        and models.transitions.shape == (count, states + 2, states + 2)
        and models.means.shape == models.variances.shape == shape
        and 0 <= models.gaussians.min() <= models.gaussians.max() < len(models.gconsts)
    ):
        raise ValueError("the arrays disagree in size")
    if isinstance(speller, AdaptableSpeller) and speller.reminders.shape[1] != width:
        raise ValueError("the reminders have other features")


def _grammar_arrays(grammar: Grammar) -> dict[str, np.ndarray]:
    match grammar:
        case FreeSpelling():
            return {"language": text_array(_Language().model_dump_json())}
        case Dictionary():
            language = _Language(kind="dictionary")
        case LetterNgram():
            language = _Language(kind="ngram", order=grammar.order, weight=grammar.weight)
    return {"language": text_array(language.model_dump_json()), "words": _spelled(grammar.words)}


def _grammar(arrays: Mapping[str, np.ndarray]) -> Grammar:
    language = _Language.model_validate_json(arrays["language"].tobytes())
    if language.kind == "free":
        return FreeSpelling()
    words = _words(arrays["words"])
    if language.kind == "dictionary":
        return Dictionary(words)
    return LetterNgram(words, language.order, language.weight)


def _spelled(words: tuple[tuple[str, ...], ...]) -> np.ndarray:
    return text_array("\n".join(map(" ".join, words)))


def _words(spelled: np.ndarray) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(line.split(" ")) for line in spelled.tobytes().decode().split("\n"))
