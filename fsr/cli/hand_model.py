"""The option that names the hand tracker's weights."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated


@dataclass(frozen=True, kw_only=True)
class HandModelOption:
    """It takes effect by being parsed, so a task only has to list it."""

    hand_model: Annotated[
        Path | None, "Weights for finding hands in video (default: from get-hand-model)."
    ] = None

    def __post_init__(self) -> None:
        if self.hand_model:
            from fsr.frontends.landmarks.tracking.weights import VARIABLE, find_model

            os.environ[VARIABLE] = str(find_model(self.hand_model).absolute())
