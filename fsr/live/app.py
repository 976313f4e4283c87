"""What all open pages share: the corpus, the models, the tracker and the training."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from fsr.core.arrays import Floats
from fsr.live.folder import CorpusFolder
from fsr.live.models import Models
from fsr.live.takes import listed_takes, require_landmarks, training_takes
from fsr.live.training import Training
from fsr.models.settings import Settings


class Tracker(Protocol):
    def push(self, rgb: np.ndarray, seconds: float) -> Floats | None:
        """The hand's (21, 3) pixels in a camera's next picture."""


class App:
    def __init__(
        self,
        corpus: Path,
        new_tracker: Callable[[], Tracker],
        *,
        model: Path | None = None,
        recipe: str | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.folder, self.new_tracker = CorpusFolder(corpus), new_tracker
        require_landmarks(self.folder)
        self.models = Models.open(model, self.folder, recipe)
        self.training: Training | None = None
        self._settings = settings or Settings()

    def train(self, *, from_ready: bool) -> None:
        if not (self.training and self.training.is_running):
            self.training = Training(
                self.folder, self._settings, self.models, from_ready=from_ready
            )

    def stop_training(self) -> None:
        if self.training:
            self.training.stop()

    def close(self) -> None:
        if self.training:
            self.training.stop()
            self.training.wait()

    def shown(self) -> dict[str, object]:
        rows = listed_takes(self.folder)
        taught = training_takes(rows)
        corpus = {
            "folder": str(self.folder.path),
            "takes": len(taught),
            "letters": len({letter for row in taught for letter in row.letters}),
            "signers": list(dict.fromkeys(row.signer for row in rows)),
        }
        # In this order, a training that shows its file is never ahead of the models.
        training = self.training and self.training.shown(taught)
        return {"corpus": corpus, "training": training, "models": self.models.shown()}
