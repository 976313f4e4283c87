"""The models that the page reads with, and the files of those that it trains."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self
from zipfile import BadZipFile, ZipFile

from fsr.air import require_torch
from fsr.core.errors import FsrError
from fsr.live.folder import CorpusFolder
from fsr.models.model_file import READY_MODELS
from fsr.models.recognizer import Recognizer

if TYPE_CHECKING:
    from fsr.air.model import AirModel

_FOLDER = "models"
_TRAINED = f"{_FOLDER}/model-*.fsr"


@dataclass(frozen=True)
class Speller:
    recognizer: Recognizer
    file: Path

    @classmethod
    def load(cls, file: Path, recipe: str | None = None) -> Self:
        recognizer = Recognizer.load(file, recipe)
        if (kind := recognizer.card.description.input) in ("depth", "features"):
            raise FsrError(
                f"{file} was trained on {kind}, which a webcam does not give. "
                "Leave --model out, and record and train on the page."
            )
        return cls(recognizer, file)

    @classmethod
    def save(cls, recognizer: Recognizer, folder: CorpusFolder) -> Self:
        """Under a new name, so that earlier models stay."""
        with folder.held():
            file = folder.part(_FOLDER) / f"model-{folder.next_number(_TRAINED)}.fsr"
            recognizer.save(file)
        return cls(recognizer, file)


@cache
def ready_speller() -> Speller:
    return Speller(Recognizer.load(READY_MODELS["asl"]), Path("asl"))


@dataclass
class Models:
    speller: Speller | None = None
    air: "AirModel | None" = None
    fault: str = ""
    """Why the corpus's newest model is not used."""

    @classmethod
    def open(cls, file: Path | None, folder: CorpusFolder, recipe: str | None = None) -> Self:
        """`file` is of either kind. Without one for spelling, the corpus's newest serves."""
        air = None
        if file and _is_air_model(file):
            require_torch()
            from fsr.air.model import AirModel

            air, file = AirModel.load(file), None
        if recipe and not file:
            raise FsrError("--recipe goes with the --model that `fsr train` made of that class.")
        models = cls(Speller.load(file, recipe) if file else None, air)
        if not file and (trained := folder.numbered(_TRAINED)):
            try:
                models.speller = Speller.load(trained[max(trained)])
            except FsrError as error:  # The page is still needed to record, and to train another.
                models.fault = str(error)
        return models

    def shown(self) -> dict[str, object]:
        ready = ready_speller().recognizer
        speller = self.speller and {
            "file": str(self.speller.file),
            "letters": sorted(self.speller.recognizer.model.alphabet),
            "synthetic": self.speller.recognizer.card.synthetic,
            "from_ready": self.speller.recognizer.card.corpus == ready.card.corpus,
        }
        air = self.air and {"training": self.air.card.training}
        return {"speller": speller, "air": air, "fault": self.fault}


def _is_air_model(file: Path) -> bool:
    with suppress(BadZipFile, OSError), ZipFile(file) as archive:  # Loading it says what is wrong.
        return "air_format.npy" in archive.namelist()
    return False
