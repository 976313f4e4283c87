"""Keep two runs from writing the same thing, and two threads from parsing, at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from fsr.core.errors import FsrError
from fsr.core.storage import writing

PARSING = Lock()
"""In Python 3.11, `ast` can fail if two threads are in it. NumPy reads a file's header with it."""


@contextmanager
def reserved(path: Path, patience: float = 0) -> Iterator[None]:
    """Hold `path` against other runs, after waiting up to `patience` seconds for them.

    The system drops the lock of a run that dies, so none is ever left in the way.
    """
    from filelock import FileLock, Timeout

    marker = path.with_name(f".{path.name[:60]}.lock")
    lock = FileLock(marker, timeout=patience)
    try:
        with writing(path), suppress(Timeout):
            lock.acquire()
        if not lock.is_locked:
            raise FsrError(f"Another run is writing {path}. Wait for it, or choose another --out.")
        try:
            yield
        finally:
            with suppress(OSError):  # filelock never takes a lock on a file that is gone.
                marker.unlink()
    finally:
        lock.release()
