"""Where results go, and how their figures look."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fsr.core.errors import FsrError
from fsr.report.folder import Draft, drafting
from fsr.report.style import FORMATS, ONE_COLUMN, TWO_COLUMNS, Look

_WIDTHS = {None: None, 1: ONE_COLUMN, 2: TWO_COLUMNS}


@dataclass(frozen=True)
class Output:
    folder: Path | str = "results"
    overwrite: bool = False
    columns: int | None = None
    """Make every figure 1 or 2 columns wide."""

    style: Path | str | Mapping[str, Any] | None = None
    """A matplotlib style: its name, its file or its keys."""
    formats: str | Sequence[str] = ()
    """Of figures, besides PDF and PNG, such as "svg"."""

    @property
    def look(self) -> Look:
        if self.columns not in _WIDTHS:
            raise FsrError(f"columns is {self.columns!r}. Give 1 or 2.")
        formats = (self.formats,) if isinstance(self.formats, str) else tuple(self.formats)
        if unknown := [kind for kind in formats if kind not in FORMATS]:
            raise FsrError(f"There is no format {unknown[0]!r}. Choose from {', '.join(FORMATS)}.")
        style = str(self.style) if isinstance(self.style, Path) else self.style
        return Look(_WIDTHS[self.columns], style, formats)

    def draft(self) -> AbstractContextManager[Draft]:
        return drafting(Path(self.folder).expanduser(), self.overwrite, self.look)
