"""The largest input that is read. Each limit lies far above real use."""

from pathlib import Path

from fsr.core.errors import FsrError

FRAME_PIXELS = 4096 * 4096
RECORDING_FRAMES = 100_000
LEXICON_WORDS = 1_000_000
WORD_LETTERS = 100
LIST_BYTES = 128 * 2**20
"""Of a manifest or a lexicon."""
LOADED_BYTES = 2**30
"""Of a file or an array that can only be read whole."""


def require_frames(path: Path | str, count: int, height: int = 1, width: int = 1) -> None:
    """Refuse a recording by the size that its header states, before memory is taken for it."""
    if height * width > FRAME_PIXELS:
        raise FsrError(
            f"{path} has frames of {width}×{height} pixels; the limit is {FRAME_PIXELS:,} pixels. "
            "Crop or shrink them."
        )
    if count > RECORDING_FRAMES:
        raise FsrError(
            f"{path} has more than {RECORDING_FRAMES:,} frames, the limit. "
            "Cut it into shorter recordings."
        )


def require_loadable(path: Path | str, size: int) -> None:
    require_size(path, size, LOADED_BYTES)


def require_size(path: Path | str, size: int, limit: int) -> None:
    if size > limit:
        raise FsrError(
            f"{path} takes {size / 2**20:,.0f} MiB; the limit for such a file is "
            f"{limit / 2**20:,.0f} MiB. Check that it is the right file, or split it."
        )
