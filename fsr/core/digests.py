"""Digests of files' content, remembered so that a rerun only looks at sizes and times."""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from fsr.core.storage import cache_folder, write_atomically

DIGEST_BYTES = 16
# A file can change again within one tick of a coarse file-system clock, and keep its time.
_SETTLING_NANOSECONDS = 2 * 10**9


def digest(content: bytes | memoryview) -> bytes:
    return hashlib.sha256(content).digest()[:DIGEST_BYTES]


def has_settled(changed_ns: int) -> bool:
    """Whether any further change to a file would show in its time."""
    return abs(time.time_ns() - changed_ns) > _SETTLING_NANOSECONDS


def remember(kind: str, key: str, compute: Callable[[], bytes]) -> bytes:
    """What `compute` returned for this key in any run that shares the cache."""
    name = digest(key.encode(errors="surrogatepass")).hex()
    entry = Path(cache_folder(), kind, name[:2], name)
    with suppress(OSError):
        stored = entry.read_bytes()
        if stored[:DIGEST_BYTES] == digest(stored[DIGEST_BYTES:]):
            return stored[DIGEST_BYTES:]
    content = compute()
    with suppress(OSError):  # A full or read-only cache costs time, not the run.
        write_atomically(entry, digest(content) + content)
    return content


def digest_files(files: Sequence[str]) -> bytes:
    """The digests of the files' content, one after another."""
    # The change time also moves when a copy keeps the modification time of its original.
    stamps = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(os.stat, files)]

    def compute() -> bytes:
        return b"".join(map(_digest_file, files))

    if not has_settled(max(changed for _, _, changed in stamps)):
        return compute()
    return remember("digests", "\0".join(files) + repr(stamps), compute)


def _digest_file(file: str) -> bytes:
    hashed = hashlib.sha256()
    with Path(file).open("rb", buffering=0) as content:
        while block := content.read(2**18):
            hashed.update(block)
    return hashed.digest()[:DIGEST_BYTES]
