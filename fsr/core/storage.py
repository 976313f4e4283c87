"""Write a file, or a set of files that belong together, so that none is ever seen half-done."""

import errno
import filecmp
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

_DRAFT = ".fsr-draft-"


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Name `path` in any OSError. That of a full disk comes with no name at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that other runs see the old file or the whole new one."""
    if not (folder := path.parent).is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{uuid.uuid4().hex}.part"
    try:
        with writing(path):
            draft.write_bytes(content)
            draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


@contextmanager
def together(folder: Path, outdated: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty folder to write in. At the end, all its files go to `folder`, or none does.

    They replace their namesakes and the `outdated` files. All else in `folder` stays. The old
    files leave before the first new one comes, so the two are never side by side. If the run is
    killed between these renamings, `recover` completes the old set or the new.
    """
    from filelock import FileLock

    recover(folder)
    draft = folder / f"{_DRAFT}{uuid.uuid4().hex[:12]}"
    new, lock = draft / "new", FileLock(draft.with_suffix(".lock"))
    try:
        with writing(folder):
            lock.acquire()
            new.mkdir(parents=True)
        yield new
        names = {*_files_in(new), *(file.relative_to(folder) for file in outdated)}
        for name in reversed(_deepest_first(names)):
            _make_way(folder / name, draft / "old" / name)
        new.rename(draft / "ready")
    except OSError as error:
        if isinstance(error.filename, str):  # Users know a file by the name that it was to have.
            error.filename = error.filename.replace(f"{draft.name}{os.sep}new{os.sep}", "")
        elif error.errno in (errno.ENOSPC, errno.EDQUOT):  # Other libraries' writers name no file.
            error.filename = str(folder)
        raise
    finally:
        try:
            _finish(draft)
        except BaseException:
            _finish(draft)  # After Ctrl+C, the few renamings that are left are still made.
            raise
        finally:
            lock.release()


def recover(folder: Path) -> None:
    """Finish what killed runs left of `together`. Call it before a set of files is read."""
    for marker in folder.glob(f"{_DRAFT}*.lock"):
        from filelock import FileLock

        # The lock of a live run times out, with an OSError. A read-only folder stays as it is.
        with suppress(OSError), FileLock(marker, timeout=0):
            _finish(marker.with_suffix(""))


def backup_name(file: Path) -> Path:
    """A free name beside `file`, for what it held before."""
    names = (file.with_name(f"earlier-{file.stem.lower()}-{number}.bak") for number in count(1))
    return next(name for name in names if not name.exists())


def _make_way(file: Path, aside: Path) -> None:
    """All that can stand in a new file's way shows here, while the old set can still return."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(file))
    if not os.access(file.parent, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(file.parent))
    if os.path.lexists(file):
        with writing(file):
            _move(file, aside)


def _finish(draft: Path) -> None:
    """Bring in the new files if the way was made for all of them, or else the old ones back."""
    source = draft / ("ready" if (draft / "ready").exists() else "old")
    if draft.is_symlink() or source.is_symlink():
        return  # It came with someone else's folder.
    for name in _deepest_first(_files_in(source)):
        file = draft.parent / name
        # What was saved under that name since the kill stays.
        is_taken = file.exists() and not filecmp.cmp(file, source / name, shallow=False)
        _move(source / name, backup_name(file) if is_taken else file)
    # In this order, what is left after another kill never passes for a set that must return.
    for part in draft / "old", draft:
        with suppress(FileNotFoundError, NotADirectoryError):
            shutil.rmtree(part)
    with suppress(OSError):
        draft.with_suffix(".lock").unlink()


def _files_in(folder: Path) -> list[Path]:
    return [
        Path(place, n).relative_to(folder) for place, _, names in os.walk(folder) for n in names
    ]


def _deepest_first(names: Iterable[Path]) -> list[Path]:
    """So a manifest comes after the recordings that it lists."""
    return sorted(names, key=lambda name: (-len(name.parts), name))


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, target)


def folder_name(folder: Path) -> str:
    """As text that can be stored, even if the name is in another encoding than UTF-8."""
    return os.fsencode(folder.resolve().name).decode(errors="replace")
