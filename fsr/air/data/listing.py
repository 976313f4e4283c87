"""The files under a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from natsort import natsorted


def list_files(folder: Path) -> list[Path]:
    """Relative paths in natural order, without hidden and system files. Links are followed."""
    return [Path(name) for name in natsorted(_names(folder, "", {folder.resolve()}))]


def _names(folder: Path, prefix: str, above: set[Path]) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if entry.name.startswith((".", "__MACOSX", "~$")):
            continue
        if not entry.is_dir():
            yield prefix + entry.name
        elif (target := Path(entry).resolve()) not in above:
            yield from _names(Path(entry), f"{prefix}{entry.name}/", above | {target})
