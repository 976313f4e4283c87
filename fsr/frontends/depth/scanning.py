"""Look into depth recordings, and remember in the cache what was seen."""

import json
from collections.abc import Iterator
from itertools import compress
from statistics import median

import numpy as np

from fsr.core.arrays import Floats
from fsr.core.cache import DIGEST_BYTES, digest, remember
from fsr.core.code import code_digest
from fsr.corpus.files import FileSource
from fsr.corpus.sources import CloudSource, DepthSource, Source
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.size import implausible_size
from fsr.frontends.endpointing import in_place
from fsr.frontends.scans import FullScan, QuickScan

# Fewer pixels than this may be noise in front of the hand.
_STRAY_PIXELS = 200
_FEWEST_PIXELS = 50
_SMOOTH = 0.01  # Of the depth.


def quick_scan(source: FileSource) -> QuickScan:
    digests = source.file_digests()
    files = [digests[at : at + DIGEST_BYTES] for at in range(0, len(digests), DIGEST_BYTES)]
    seen = remember("scans", _key(source, digests), lambda: _first_frames(source).encode())
    return QuickScan(files, *json.loads(seen))


def full_scan(source: FileSource, settings: HandSettings) -> FullScan:
    # The paper's cut keeps the forearm of a hand that points down, which is no fault of the files.
    settings = settings.model_copy(update={"forearm_cut": "arm"})
    key = _key(source, source.file_digests()) + settings.key
    return FullScan(
        *json.loads(remember("scans", key, lambda: _all_frames(source, settings).encode()))
    )


def _key(source: Source, digests: bytes) -> str:
    code = code_digest(__name__, type(source).__module__)
    return f"{digest(digests).hex()} {source.reading} {code}"


def _first_frames(source: Source) -> str:
    nearest, furthest = source.description.camera.hand_distance
    opening, distances = None, []
    for depths, on_surfaces in _depths(source):
        if len(depths) < _FEWEST_PIXELS:
            continue
        opening = opening or digest(depths.data).hex()
        solid = on_surfaces if len(on_surfaces) >= _FEWEST_PIXELS else depths
        rank = min(_STRAY_PIXELS, len(solid) // 10)
        distances.append(float(np.partition(solid, rank)[rank]))
        if nearest <= distances[-1] <= furthest:
            return json.dumps([opening, distances[-1]])
    return json.dumps([opening, median(distances) if distances else None])


def _depths(source: Source) -> Iterator[tuple[Floats, Floats]]:
    """Each frame's depths, and those that their neighbours bear out, as noise's are not."""
    if isinstance(source, CloudSource):
        return ((points[:, 2].copy(), points[:, 2]) for points in source.clouds())
    assert isinstance(source, DepthSource)
    return ((frame[frame > 0], _on_surfaces(frame)) for frame in source.frames())


def _on_surfaces(frame: Floats) -> Floats:
    here = frame[:-1, :-1]
    step = np.maximum(np.abs(frame[1:, :-1] - here), np.abs(frame[:-1, 1:] - here))
    return here[step < _SMOOTH * here]


def _all_frames(source: Source, settings: HandSettings) -> str:
    from fsr.frontends.depth.hand.tracker import hand_clouds  # A rerun needs no numba.

    hands, sizes, heights = [], [], []
    for cloud in hand_clouds(source, settings):
        sizes.append(cloud.size() if cloud else None)
        heights.append(cloud.points[:, 1].mean() if cloud else np.nan)
        if cloud is not None:
            hands.append(digest(cloud.points.tobytes()).hex())
    raised = list(filter(None, compress(sizes, in_place(np.array(heights, np.float64)))))
    return json.dumps([len(sizes), hands, implausible_size(raised) if raised else None])
