"""The one store for all that is slow to work out: features, file digests, checks and models."""

import hashlib
import os
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from fsr.core.storage import write_atomically

DIGEST_BYTES = 16
_CHECKSUM_BYTES = 4
# A file can change again within one tick of a coarse file-system clock, and keep its time.
_SETTLING_NANOSECONDS = 2 * 10**9


def cache_folder() -> Path:
    """`FSR_CACHE`, or the platform's cache folder for this user."""
    try:
        return Path(os.environ.get("FSR_CACHE") or user_cache_path("fsr")).expanduser().absolute()
    except RuntimeError:  # A user without a home, as in a container, gets one that stores nothing.
        return Path(os.devnull)


def digest(content: bytes | memoryview) -> bytes:
    return hashlib.sha256(content).digest()[:DIGEST_BYTES]


class Entry:
    """A place in the cache. `key` must hold all that the content depends on, its code included."""

    def __init__(self, kind: str, key: str) -> None:
        name = digest(key.encode(errors="surrogatepass")).hex()
        self.path = Path(cache_folder(), kind, name[:2], name)

    def read(self) -> bytes | None:
        """None if it is missing or damaged."""
        with suppress(OSError):
            stored = self.path.read_bytes()
            content = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == _checksum(content):
                return content
        return None

    def write(self, content: bytes) -> bool:
        """Whether it is now stored. A full or read-only cache costs time, not the run."""
        with suppress(OSError):
            write_atomically(self.path, _checksum(content) + content)
            return True
        return False


def remember(kind: str, key: str, compute: Callable[[], bytes]) -> bytes:
    """What `compute` returned for this key in any run that shares the cache."""
    entry = Entry(kind, key)
    if (content := entry.read()) is None:
        entry.write(content := compute())
    return content


def has_settled(changed_ns: int) -> bool:
    """Whether any further change to a file would show in its time."""
    return abs(time.time_ns() - changed_ns) > _SETTLING_NANOSECONDS


def file_stamp(path: Path | str) -> tuple[int, int, int]:
    """Its size and two times, of which one moves with each change.

    The last also moves when a copy keeps its original's time, but on Windows it never does.
    """
    status = os.stat(path)  # noqa: PTH116  A Path for each of many frames is slow.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def remember_digest(files: Sequence[str], part: str, compute: Callable[[], bytes]) -> bytes:
    """A digest of `part` of the files. A rerun only looks at their sizes and times."""
    stamps = list(map(file_stamp, files))
    if not all(has_settled(when) for _, *times in stamps for when in times):
        return compute()
    return remember("digests", "\0".join([*files, part, repr(stamps)]), compute)


def digest_files(files: Sequence[str]) -> bytes:
    """The digests of the files' content, one after another."""
    return remember_digest(files, "", lambda: b"".join(map(_digest_file, files)))


def _digest_file(file: str) -> bytes:
    with Path(file).open("rb", buffering=0) as content:
        return hashlib.file_digest(content, "sha256").digest()[:DIGEST_BYTES]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(_CHECKSUM_BYTES)
