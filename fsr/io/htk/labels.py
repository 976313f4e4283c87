"""HTK master label files (MLF), as HVite writes them."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fsr.core.errors import FsrError


class Label(NamedTuple):
    start: int
    """In units of 100 ns."""
    end: int
    name: str
    score: float


def read_labels(path: Path) -> dict[str, list[Label]]:
    """Each file's labels, under the file's name without folder and extension."""
    lines = iter(path.read_text(encoding="latin-1").splitlines())
    if next(lines, "") != "#!MLF!#":
        raise FsrError(f"{path} is not an HTK label file: it does not start with #!MLF!#.")
    entries = {}
    for pattern in lines:
        labels = []
        try:
            while (line := next(lines)) != ".":
                start, end, name, score, *_ = line.split()
                labels.append(Label(int(start), int(end), name, float(score)))
        except (StopIteration, ValueError) as error:
            raise FsrError(f"{path} is damaged or cut short in the entry {pattern}.") from error
        entries[PurePosixPath(pattern.strip('"')).stem] = labels
    return entries
