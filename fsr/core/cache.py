"""The one store for all that is slow to work out: features, file digests, checks and models."""

import hashlib
import os
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from fsr.core.errors import FsrError
from fsr.core.storage import write_atomically

DIGEST_BYTES = 16
_QUICK_TO_DIGEST = 2**16  # Bytes: looking such a digest up would take as long.
_CHECKSUM_BYTES = 4
_USUAL_GIGABYTES = 10
_TRIMS_A_FILLING = 10
_BLOCK = 4096  # What even a small file takes on disk.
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
                with suppress(OSError):
                    os.utime(self.path)  # Its time tells when it was last used.
                return content
        return None

    def write(self, content: bytes) -> bool:
        """Whether it is now stored. A full or read-only cache costs time, not the run."""
        with suppress(OSError):
            write_atomically(self.path, _checksum(content) + content)
            _count_written(len(content))
            return True
        return False


def trim_cache() -> None:
    """Bring the cache well within its limit, by dropping the entries that were used longest ago."""
    entries = []
    for path in cache_folder().glob(f"*/??/{'[0-9a-f]' * 2 * DIGEST_BYTES}"):
        with suppress(OSError):  # Another run may be trimming too.
            status = path.stat()
            entries.append((status.st_mtime_ns, max(status.st_size, _BLOCK), path))
    excess = sum(size for _, size, _ in entries) - _limit() * (1 - 1 / _TRIMS_A_FILLING)
    for _, size, path in sorted(entries):
        if excess <= 0:
            break
        with suppress(OSError):
            path.unlink()
        excess -= size


def _count_written(size: int) -> None:
    """All runs add to one tally, a byte for each block, since listing the cache is slow."""
    with (tally := cache_folder() / "written").open("ab") as file:
        file.write(bytes(1 + size // _BLOCK))
        is_due = file.tell() * _BLOCK * _TRIMS_A_FILLING > _limit()
    if is_due:
        tally.unlink(missing_ok=True)
        trim_cache()


def _limit() -> float:
    typed = os.environ.get("FSR_CACHE_GB") or _USUAL_GIGABYTES
    with suppress(ValueError):
        if (gigabytes := float(typed)) > 0:
            return gigabytes * 1e9
    raise FsrError(f"FSR_CACHE_GB is {typed!r}. Give the cache's limit in gigabytes, such as 20.")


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
    if len(files) == 1 and file_stamp(files[0])[0] < _QUICK_TO_DIGEST:
        return _digest_file(files[0])
    return remember_digest(files, "", lambda: b"".join(map(_digest_file, files)))


def _digest_file(file: str) -> bytes:
    with Path(file).open("rb", buffering=0) as content:
        return hashlib.file_digest(content, "sha256").digest()[:DIGEST_BYTES]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(_CHECKSUM_BYTES)
