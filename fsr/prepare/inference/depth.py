"""The keys of depth recordings: order, rate, unit, axes, camera, and whether only a hand shows."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fsr.core.errors import QuestionError
from fsr.corpus.camera import PRESETS
from fsr.corpus.depth.clouds import FEWEST_POINTS, is_cloud, present, read_clouds, valid_points
from fsr.corpus.depth.files import read_frames
from fsr.corpus.depth.units import MILLIMETRE, to_metres, unit_of
from fsr.corpus.description import CorpusDescription, Keys
from fsr.io.depth import READERS, read_files, suffix_of
from fsr.io.depth.layout import PRESET_SIZES, SENSOR_SIZES
from fsr.io.listing import frame_files
from fsr.io.series import order_of
from fsr.io.video import frame_rate
from fsr.prepare.inference.axes import infer_axes
from fsr.prepare.inference.findings import ASSUMED, FROM_FILES, VARIES, Findings, shown_by

Size = tuple[int, int]
"""Width and height."""

_AXES = ("clouds.x", "clouds.y", "clouds.z")
_UNIT = "camera.depth_unit"
_FILES_SAMPLED = 3
_SAMPLED_IN_A_STACK = (0, 60, 10)
_LONGEST_HAND = 0.23
"""In metres."""
# Even a tight box around a hand has empty corners, unlike a view of a flat surface.
_FULLEST_FRAME = 0.95
_LENS = ("camera.preset", "camera.focal_length", "camera.principal_point", "camera.depth_offset")
_BINNINGS = (0.25, 0.5, 2)


def infer_depth(sample: Sequence[Path], findings: Findings) -> None:
    files = dict(shown_by(sample, lambda path: (path, frame_files(path))))
    orders = {order_of([Path(file).name for file in own]) for own in files.values() if own[1:]}
    findings.settle("frames.order", max(filter(None, orders), default=None), FROM_FILES)
    videos = [path for path, own in files.items() if READERS.get(suffix_of(own[0])) == "video"]
    findings.agree("camera.fps", shown_by(videos, lambda path: frame_rate(files[path][0])))
    # Metres and millimetres show in the values. Any other unit is the sensor's own.
    if findings.trained.get(_UNIT) not in (1, MILLIMETRE):
        findings.inherit(_UNIT)
    shown = list(shown_by(files, lambda path: _first_frame(files[path], findings)))
    for key in (_UNIT, *_AXES):
        findings.agree(key, (keys.get(key) for keys in shown))
    if sizes := {keys["size"] for keys in shown if "size" in keys}:
        _infer_camera(sizes, sample[0], findings)
    else:
        findings.inherit(*_LENS)
    if findings.description.holds_clouds == all(map(findings.trained.get, _AXES)):
        findings.inherit("segmented")
    if findings.is_open("segmented"):
        findings.settle("segmented", _hold_only_hands(files, findings), FROM_FILES)


def _first_frame(files: list[str], findings: Findings) -> Keys | None:
    """What the first frame that holds anything shows."""
    description, doubt = findings.description, None
    for file, _, stored in read_files(files, description.frames):
        if is_cloud(file) and valid_points(stored).sum() >= FEWEST_POINTS:
            try:
                return infer_axes(file, stored, description.clouds)
            except QuestionError as error:
                doubt = doubt or error
        elif not is_cloud(file) and stored.dtype.kind in "iuf" and stored.dtype.itemsize > 1:
            values = to_metres(stored, description.camera.model_copy(update={"depth_unit": 1.0}))
            if values.any():
                size = stored.shape[:2] if description.frames.transposed else stored.shape[1::-1]
                unit = unit_of(values) if stored.dtype.kind == "f" else MILLIMETRE
                return {_UNIT: unit, "size": size}
    if doubt and any(findings.is_open(key) and key in findings.trained for key in _AXES):
        findings.inherit(*_AXES)
        return _first_frame(files, findings)
    if doubt:
        raise doubt
    return None


def _hold_only_hands(files: dict[Path, list[str]], findings: Findings) -> bool:
    """Decided for all together. Segmenting a hand without a forearm would cut off its heel."""

    def verdict(path: Path) -> bool | None:
        varying = [key for key in (_UNIT, *_AXES) if findings.reasons.get(key) == VARIES]
        own = (_first_frame(files[path], findings) if varying else None) or {}
        description = findings.description.updated({key: own.get(key) for key in varying})
        fits = _fit_a_hand(path, files[path], description)
        return next(fits, None) and all(fits)

    verdicts = shown_by(files, verdict)
    return next(verdicts, False) and all(verdicts)


def _fit_a_hand(path: Path, files: list[str], description: CorpusDescription) -> Iterator[bool]:
    """Whether a few frames, of those that show anything, are each no larger than a hand."""
    sampled = files[:: len(files) // _FILES_SAMPLED + 1]
    if is_cloud(files[0]):
        for points in map(present, read_clouds(sampled, description)):
            if points.shape[1] >= FEWEST_POINTS:
                low, high = np.percentile(points, [1, 99], axis=1)
                yield bool((high - low).max() <= _LONGEST_HAND)
    else:
        frames = read_frames(path, sampled, description)
        for frame in islice(frames, *_SAMPLED_IN_A_STACK) if len(files) == 1 else frames:
            if np.count_nonzero(frame) >= FEWEST_POINTS:
                yield _shows_only_a_hand(frame, description.camera.build().focal_length)


def _shows_only_a_hand(frame: np.ndarray, focal_length: float) -> bool:
    """Every pixel counts, since a single stray one needs segmenting away."""
    is_valid = frame > 0
    depths = frame[is_valid]
    if len(depths) > _FULLEST_FRAME * frame.size or np.ptp(depths) > _LONGEST_HAND:
        return False
    pixels = max(np.ptp(np.flatnonzero(is_valid.any(axis))) for axis in (0, 1))
    return bool(pixels * np.median(depths) / focal_length <= _LONGEST_HAND)


def _infer_camera(sizes: set[Size], example: Path, findings: Findings) -> None:
    """Frames are the known camera's own, crops of them, or them resized. Otherwise, ask."""
    size = next(iter(sizes)) if len(sizes) == 1 else None
    stated, trained = findings.description.camera, findings.trained
    findings.settle("camera.frame_size", size, FROM_FILES)
    if stated.focal_length:
        return
    known = {} if stated.preset else trained
    preset = stated.preset or known.get("camera.preset") or "kinect2"
    focal_length = known.get("camera.focal_length")
    whole = known.get("camera.frame_size") if focal_length else PRESET_SIZES[preset][::-1]
    foreign = [one for one in sizes if whole and np.any(np.sort(one) > np.sort(whole))]
    # Crops do not all have some other sensor's size, unless the preset was stated for them.
    is_vouched = stated.preset and stated.frame_size in (None, size)
    if whole and size and size != whole and size[::-1] in SENSOR_SIZES and not is_vouched:
        foreign = [size]
    binnings = {(s * whole[0], s * whole[1]): s for s in _BINNINGS} if whole else {}
    if size == PRESET_SIZES["kinect2"][::-1] != whole and not (stated.preset or focal_length):
        findings.settle("camera.preset", "kinect2", FROM_FILES)
    elif size in binnings:
        resized = binnings[size] * (focal_length or PRESETS[preset].focal_length)
        findings.settle("camera.focal_length", resized, FROM_FILES)
        findings.settle("camera.preset", preset, ASSUMED)
    elif foreign:
        width, height = foreign[0]
        raise QuestionError(
            f"Recordings such as {example} have frames of {width}×{height} pixels, from an "
            "unknown camera. Under [camera] in corpus.toml, set focal_length in pixels, and "
            'depth_unit if it is no millimetre. For a Kinect 1, set preset = "kinect1".'
        )
    else:
        findings.inherit(*(_LENS if known else ()))
        findings.settle("camera.preset", preset, FROM_FILES if size == whole else ASSUMED)
