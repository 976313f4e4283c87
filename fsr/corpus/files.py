"""What all sources that read their recording from files share."""

import re
from pathlib import Path

from fsr.core.cache import digest, digest_files
from fsr.corpus.description import CorpusDescription
from fsr.corpus.sources import Source
from fsr.io.listing import frame_files
from fsr.io.stored import reading

_SEQUENCE = re.compile(r"(.+\.parquet)#(.+)", re.IGNORECASE)


def split_sequence(path: Path) -> tuple[Path, str | None]:
    """`5414471.parquet#1816796431` names one of a file's many sequences."""
    found = _SEQUENCE.fullmatch(path.name)
    return (path.with_name(found[1]), found[2]) if found else (path, None)


class FileSource(Source):
    """A recording at `path`: a file, a folder of frames, or a name with `*` for their numbers."""

    def __init__(self, path: Path, description: CorpusDescription) -> None:
        self.path = path.absolute()
        self.description = description

    def files(self) -> list[str]:
        return frame_files(split_sequence(self.path)[0], self.description.frames.order)

    def file_digests(self) -> bytes:
        """The digests of its files, one after another."""
        with reading(str(self.path)):
            return digest_files(self.files())

    def fingerprint(self) -> str:
        return digest(self.file_digests()).hex()
