"""What is known of a recording so far, and where each value came from."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fsr.corpus.camera import USUAL_FPS
from fsr.corpus.description import CorpusDescription, Keys, Origin, describe
from fsr.corpus.files import FileSource
from fsr.corpus.statements import Statements
from fsr.io.folders import Listing

_TOLERANCE = 0.02


class Findings:
    """A stated key comes first, then the file's header, then its values, and last an assumption."""

    def __init__(
        self,
        path: Path,
        listing: Listing,
        array: np.ndarray | None,
        statements: Statements,
        trained: Keys,
    ) -> None:
        self.path, self.listing, self.array = path, listing, array
        self.name = str(path)
        self.trained = trained
        """The keys of the model that the recording is given to, where they are not the defaults."""
        self._keys: Keys = {key: value for key, value, _ in statements}
        self._origins: dict[str, Origin] = {key: origin for key, _, origin in statements}
        self._notes: list[str] = []

    @property
    def description(self) -> CorpusDescription:
        return describe(self._keys)

    def is_open(self, key: str) -> bool:
        return key not in self._keys

    def is_stated(self, key: str) -> bool:
        return self._origins.get(key) == "stated"

    def read(self, key: str, value: Any) -> None:
        """What the file says of itself. Only the user's own statement overrides that."""
        if value is None:
            return
        if not self.is_stated(key):
            self._keys[key], self._origins[key] = value, "read"
        elif _differ(value, self._keys[key]):
            self.note(
                f"{setting(key, self._keys[key])} is stated, and overrides a recording's own "
                f"{json.dumps(value)}. Leave it out to use that."
            )

    def overrule(self, key: str, value: Any) -> None:
        """What the content proves, so that no other value can be used."""
        if self.is_stated(key) and _differ(value, self._keys[key]):
            self.note(
                f"{setting(key, self._keys[key])} is stated, but is not used for a recording that "
                f"proves it to be {json.dumps(np.round(value, 1).tolist())}. Leave it out."
            )
        if self._keys.get(key) != value:
            self._keys[key], self._origins[key] = value, "read"

    def measure(self, key: str, value: Any) -> None:
        """What the values show, unless the key is settled."""
        self._fill(key, value, "read")

    def assume(self, key: str, default: Any = None, *, as_trained: bool = True) -> None:
        """The model's value or else `default`, unless the key is settled. It will be printed."""
        self._fill(key, self.trained.get(key, default) if as_trained else default, "assumed")

    def retract(self, key: str) -> None:
        """Drop what was assumed for the whole corpus, since this recording does not need it."""
        if self._origins.get(key) in ("assumed", "marked"):
            del self._keys[key], self._origins[key]

    def note(self, text: str) -> None:
        self._notes.append(text)

    def source(
        self,
        kind: type[FileSource],
        files: Sequence[str] = (),
        *,
        is_still: bool = False,
        **details: Any,
    ) -> FileSource:
        """`files` lie in one folder. `details` must be JSON values."""
        self.assume("camera.fps", USUAL_FPS)
        folder = files[0].rpartition(os.sep)[0] if files else ""
        # Most folders of a corpus hold the same names.
        names = tuple(sys.intern(file[len(folder) + 1 :]) for file in files)
        found = self.description, dict(self._origins), details, tuple(self._notes)
        return kind(self.path, folder, names, *found, is_still, self.array)

    def _fill(self, key: str, value: Any, origin: Origin) -> None:
        if value is not None and self.is_open(key):
            self._keys[key], self._origins[key] = value, origin


def setting(key: str, value: Any) -> str:
    """As it is written in `corpus.toml`.

    >>> setting("camera.frame_size", (640, 480))
    'frame_size = [640, 480]'
    """
    return f"{key.rpartition('.')[2]} = {json.dumps(value, ensure_ascii=False)}"


def _differ(one: Any, other: Any) -> bool:
    return one != other if isinstance(one, str) else not np.allclose(one, other, rtol=_TOLERANCE)
