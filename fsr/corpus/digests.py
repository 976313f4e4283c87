"""Digests of files' content, remembered so that a rerun only looks at sizes and times."""

import hashlib
import os
import time
from collections.abc import Sequence

from fsr.storage import cache_folder, write_atomically

# A file can change again within one tick of a coarse file-system clock, and keep its time.
_SETTLING_NANOSECONDS = 2 * 10**9
_LENGTH = 32


def digest_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:_LENGTH]


def digest_files(files: Sequence[str]) -> str:
    """A digest of the files' bytes, in order, whatever their names."""
    states = [os.stat(file) for file in files]  # noqa: PTH116 (a Path a frame doubles the time)
    stamps = [(state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in states]
    entry = cache_folder() / "digests" / digest_text(repr((files, stamps)))
    try:
        if len(remembered := entry.read_bytes()) == _LENGTH:
            return remembered.decode(errors="replace")
    except FileNotFoundError:
        pass
    started = time.time_ns()
    digest = digest_text("".join(map(_digest_file, files)))
    if all(abs(started - changed) > _SETTLING_NANOSECONDS for _, _, changed in stamps):
        write_atomically(entry, digest.encode())
    return digest


def _digest_file(file: str) -> str:
    digest = hashlib.sha256()
    with open(file, "rb", buffering=0) as content:  # noqa: PTH123
        while block := content.read(2**20):
            digest.update(block)
    return digest.hexdigest()
