"""Write files so that none is ever seen half-done."""

import os
import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that other runs see the old file or the whole new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def folder_name(folder: Path) -> str:
    """As text that can be stored, even if the name is in another encoding than UTF-8."""
    return os.fsencode(folder.resolve().name).decode(errors="replace")
