"""Which camera took depth frames, as far as their size shows."""

from pathlib import Path

from fsr.core.errors import QuestionError
from fsr.corpus.camera import PRESETS
from fsr.io.depth.layout import PRESET_SIZES, SENSOR_SIZES
from fsr.prepare.inference.findings import ASSUMED, FROM_FILES, Findings

Size = tuple[int, int]
"""Width and height."""

_LENS = ("camera.preset", "camera.focal_length", "camera.principal_point")
_BINNINGS = (0.25, 0.5, 2)


def infer_camera(sizes: set[Size], example: Path, findings: Findings) -> None:
    """Frames are the known camera's own, crops of them, or them resized. Otherwise, ask."""
    size = next(iter(sizes)) if len(sizes) == 1 else None
    stated, trained = findings.description.camera, findings.trained
    if not stated.focal_length:
        known = {} if stated.preset else trained
        preset = stated.preset or known.get("camera.preset") or "kinect2"
        focal_length = known.get("camera.focal_length")
        whole = known.get("camera.frame_size") if focal_length else PRESET_SIZES[preset][::-1]
        if size == PRESET_SIZES["kinect2"][::-1] != whole and not (stated.preset or focal_length):
            findings.settle("camera.preset", "kinect2", FROM_FILES)
        elif whole and size and (scale := _binning(size, whole)):
            resized = scale * (focal_length or PRESETS[preset].focal_length)
            findings.settle("camera.focal_length", resized, FROM_FILES)
            findings.settle("camera.preset", preset, ASSUMED)
        elif whole and (foreign := [one for one in sizes if not _fits(one, whole, size)]):
            width, height = foreign[0]
            raise QuestionError(
                f"Recordings such as {example} have frames of {width}×{height} pixels, from an "
                "unknown camera. Under [camera] in corpus.toml, set focal_length in pixels, and "
                'depth_unit if it is no millimetre. For a Kinect 1, set preset = "kinect1".'
            )
        else:
            findings.inherit(*(_LENS if known else ()))
            findings.settle("camera.preset", preset, FROM_FILES if size == whole else ASSUMED)
    findings.settle("camera.frame_size", size, FROM_FILES)


def _binning(size: Size, whole: Size) -> float | None:
    return next((s for s in _BINNINGS if size == (s * whole[0], s * whole[1])), None)


def _fits(size: Size, whole: Size, common: Size | None) -> bool:
    """A crop is no larger than the whole frame, and crops do not all have some sensor's size."""
    is_foreign = size == common and size[::-1] in SENSOR_SIZES and size != whole
    inside = all(a <= b for a, b in zip(sorted(size), sorted(whole), strict=True))
    return inside and not is_foreign
