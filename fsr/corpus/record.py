"""All that is needed to read one recording, and where each value came from."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsr.corpus.description import CorpusDescription, Origin


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    """`fsr.prepare.resolving.resolve` makes it. Nothing after that guesses."""

    path: Path
    """A file, a folder of frames, or a name with `*` for their numbers. An array has a name."""
    reader: str
    """The kind of source that reads it."""
    folder: str
    names: tuple[str, ...]
    """Of its files in `folder`, in order."""
    description: CorpusDescription
    origins: Mapping[str, Origin]
    """Of each key that `description` has."""
    details: Mapping[str, Any]
    """What else its reader needs, as JSON values. No key of `corpus.toml` sets these."""
    notes: tuple[str, ...] = ()
    """What the user must hear whenever it is used, such as a conflict with a stated key."""
    is_still: bool = False
    """Whether it has only one frame."""
    array: np.ndarray | None = None
    """The content, if it has no files."""

    @property
    def files(self) -> list[str]:
        return [f"{self.folder}{os.sep}{name}" for name in self.names]

    @property
    def reading(self) -> str:
        """All that has a say in what is read from the files."""
        return self.description.reading + json.dumps(self.details, sort_keys=True)

    @property
    def assumed(self) -> list[str]:
        """The keys that were assumed, and that can change an answer."""
        keys = (key for key, origin in self.origins.items() if origin in ("assumed", "marked"))
        return [key for key in keys if not (self.is_still and key == "camera.fps")]
