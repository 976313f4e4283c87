"""Track each recording once, and keep its track in the cache."""

import io
import threading
from collections.abc import Sequence
from functools import partial

import numpy as np

from fsr.core.cache import digest_files, remember
from fsr.core.code import code_digest
from fsr.core.errors import FsrError
from fsr.core.locks import PARSING
from fsr.corpus.description import Side
from fsr.frontends.landmarks.tracking.networks import HandNetworks, open_networks
from fsr.frontends.landmarks.tracking.recording import Track, track_recording
from fsr.frontends.landmarks.tracking.weights import model_key
from fsr.io.colour import read_pictures
from fsr.io.damage import reading

_opened = threading.local()


def track_files(
    files: Sequence[str], fps: float, side: Side | None = None, turns: int = 0
) -> Track:
    """Of one video or photograph, or of photographs that were taken at `fps`.

    `turns` are those of `read_pictures`.
    """

    def track() -> bytes:
        found = track_recording(partial(read_pictures, files, fps, turns), _networks(), side)
        if not len(found.seconds):
            raise FsrError(f"{files[0]} has no frames. Record it again, or remove it.")
        np.savez(content := io.BytesIO(), **found._asdict())
        return content.getvalue()

    with reading(files[0]):
        parts = digest_files(files).hex(), fps if files[1:] else "", side, turns, model_key()
    content = remember("tracks", f"{parts} {code_digest(__name__)}", track)
    with PARSING:
        kept = dict(np.load(io.BytesIO(content)))
    return Track(kept["seconds"], kept["points"], kept["appearance"], bool(kept["is_close"]))


def _networks() -> HandNetworks:
    """This thread's own. Loading them takes longer than tracking a photograph."""
    opened, key = vars(_opened), model_key()
    if key not in opened:
        opened[key] = open_networks()
    return opened[key]
