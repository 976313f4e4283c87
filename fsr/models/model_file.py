"""The model file: an NPZ archive of plain arrays, with a JSON card. Loading it runs no code."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, JsonValue, PositiveFloat

from fsr import __version__
from fsr.core.errors import FsrError
from fsr.core.settings import SettingsTable
from fsr.core.user_code import UserCode
from fsr.corpus.description import CorpusDescription
from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram
from fsr.io.archive import ModelArchive, read_words, text_array, words_array
from fsr.models.model import StorableModel
from fsr.models.registry import RECIPES
from fsr.models.settings import Settings
from fsr.models.spacing import Spacing
from fsr.models.training_frames import TrainingFrames
from fsr.models.user.scoring import ScoringModel

_ARCHIVE = ModelArchive("format", 3, 2**30, "a fingerspelling model", "`fsr train`")

READY_MODELS = {"asl": Path(__file__).with_name("ready") / "asl.fsr"}
"""Those that come with fsr, by the names that stand for their files."""


class ModelCard(SettingsTable):
    """How a model was made, and what it takes as input."""

    recipe: str
    code: str | None = None
    """The digest of the source, if the recipe is a user's class."""
    settings: Settings
    corpus: str
    synthetic: bool
    fps: PositiveFloat
    description: CorpusDescription
    """How the training corpus was read. A recording takes from it the keys that it lacks."""
    features: tuple[str, ...] | None
    """The names of the columns that it takes. None for ready features without names."""
    width: int
    hand_areas: tuple[float, float] | None = None
    """Of a small and a large training hand shape, in voxels."""
    fingerprints: tuple[str, ...] = ()
    """Digests of the files that it has learnt from, so that none is used to test it."""
    training_frames: TrainingFrames = TrainingFrames()
    """By these, it knows them in any other form."""
    spacing: Spacing | None = None
    """Where phrases have spaces, if it has learnt from any."""
    caveats: tuple[str, ...] = ()
    """How it departs from its recipe, beyond its settings. Its results say so."""
    record: dict[str, JsonValue] = Field(default_factory=dict)
    """What else it was made from, such as the digests of templates."""
    fsr_version: str = __version__


class _Language(SettingsTable):
    kind: Literal["free", "dictionary", "ngram"] = "free"
    order: int = 0
    weight: float = 0


def write_model(path: Path, card: ModelCard, model: StorableModel, grammar: Grammar) -> None:
    arrays = {"card": text_array(card.model_dump_json()), **_grammar_arrays(grammar)}
    _ARCHIVE.write(path, model.arrays() | arrays)


def read_model(path: Path, recipe: object = None) -> tuple[ModelCard, StorableModel, Grammar]:
    """`recipe` is the user's class, if the model is of one. The file never finds code itself."""
    code = None if recipe is None else UserCode.open(recipe)
    path = path if path.is_file() else READY_MODELS.get(str(path).lower(), path)
    with _ARCHIVE.read(path) as arrays:
        stored = json.loads(arrays["card"].tobytes())
        card = ModelCard.model_validate(stored)
        if "fingerprints" not in stored:
            card, arrays = _from_format_1(card, arrays)
        if "training_frames" not in stored and card.description.input in ("landmarks", "video"):
            # Before 0.4.0, a hand named left was mirrored whatever `mirrored` said.
            description = card.description.updated({"landmarks.flip_left": True})
            card = card.model_copy(update={"description": description})
        if card.code and not code:
            raise FsrError(
                f"{path} is a model of the class {card.recipe!r}, whose code it does not hold. "
                "Give recognize, align, evaluate, inspect or live --recipe FILE.py:NAME, or "
                "give Recognizer.load a recipe. Other tasks cannot take it."
            )
        if code and not card.code:
            raise FsrError(f"{path} is of the {card.recipe} recipe. Leave --recipe out.")
        kind = ScoringModel if code else RECIPES[card.recipe].model_class(arrays)
        load = partial(ScoringModel.load, code=code) if code else kind.load
        front_end = kind.front_end(card.settings, card.description)
        return card, load(arrays, card.settings, front_end, card.width), _grammar(arrays)


def _from_format_1(
    card: ModelCard, arrays: dict[str, np.ndarray]
) -> tuple[ModelCard, dict[str, np.ndarray]]:
    """Its card did not name the input, but the names of the features show it."""
    of_depth = card.description.updated({"input": "depth"})
    kind = RECIPES[card.recipe].model_class(arrays)
    is_depth = card.features == kind.front_end(card.settings, of_depth).names
    keys = {"input": "depth" if is_depth else "features", "camera.fps": card.fps}
    renamed = {name.replace("reminders", "replay"): array for name, array in arrays.items()}
    return card.model_copy(update={"description": card.description.updated(keys)}), renamed


def _grammar_arrays(grammar: Grammar) -> dict[str, np.ndarray]:
    match grammar:
        case FreeSpelling():
            return {"language": text_array(_Language().model_dump_json())}
        case Dictionary():
            language = _Language(kind="dictionary")
        case LetterNgram():
            language = _Language(kind="ngram", order=grammar.order, weight=grammar.weight)
    return {"language": text_array(language.model_dump_json()), "words": words_array(grammar.words)}


def _grammar(arrays: Mapping[str, np.ndarray]) -> Grammar:
    language = _Language.model_validate_json(arrays["language"].tobytes())
    if language.kind == "free":
        return FreeSpelling()
    words = read_words(arrays["words"])
    if language.kind == "dictionary":
        return Dictionary(words)
    return LetterNgram(words, language.order, language.weight)
