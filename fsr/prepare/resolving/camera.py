"""The lens of depth frames whose files do not state it."""

from fsr.core.errors import QuestionError
from fsr.corpus.camera import PRESETS
from fsr.corpus.description import LENS
from fsr.io.depth.layout import PRESET_SIZES, SENSOR_SIZES
from fsr.prepare.resolving.findings import Findings

Size = tuple[int, int]
"""Width and height."""

_KINECT2 = PRESET_SIZES["kinect2"][::-1]
_BINNINGS = (0.125, 0.25, 0.5, 2)


def settle_lens(findings: Findings, size: Size) -> None:
    """Only a Kinect 2 is known by the size of its frames. Any other lens must be stated."""
    camera = findings.description.camera
    if camera.frame_size and camera.frame_size != size and not _is_crop(size, camera.frame_size):
        raise QuestionError(
            f"{findings.name} has frames of {size[0]}×{size[1]} pixels, but the camera is "
            f"described for {camera.frame_size[0]}×{camera.frame_size[1]}. Under [camera] in "
            "corpus.toml, set focal_length and frame_size for these frames."
        )
    findings.measure("camera.frame_size", size)
    if camera.focal_length:
        return
    if camera.preset:
        whole = PRESET_SIZES[camera.preset][::-1]
        if scale := _binning(size, whole):
            findings.measure("camera.focal_length", scale * PRESETS[camera.preset].focal_length)
        if scale or _fits(size, whole):
            return
    elif _is_trained_camera(findings, size):
        for key in LENS:
            findings.assume(key)
        return
    elif size == _KINECT2:
        findings.measure("camera.preset", "kinect2")
        return
    raise QuestionError(
        f"{findings.name} has frames of {size[0]}×{size[1]} pixels, from an unknown camera. Under "
        "[camera] in corpus.toml, set focal_length in pixels, and depth_unit if it is no "
        'millimetre. For frames or crops of a Kinect, set preset = "kinect1" or "kinect2".'
    )


def _is_trained_camera(findings: Findings, size: Size) -> bool:
    """Whether the frames are like the model's, and its lens is more than their size tells."""
    trained = findings.trained
    preset, whole = trained.get("camera.preset"), trained.get("camera.frame_size")
    if "camera.focal_length" in trained:
        return whole in (None, size)
    if not preset or (size == _KINECT2 and preset != "kinect2"):
        return False
    if size == _KINECT2:
        return any(key in trained for key in LENS[2:])
    return size == whole if whole else _fits(size, PRESET_SIZES[preset][::-1])


def _binning(size: Size, whole: Size) -> float | None:
    return next((s for s in _BINNINGS if size == (s * whole[0], s * whole[1])), None)


def _fits(size: Size, whole: Size) -> bool:
    return min(size) <= min(whole) and max(size) <= max(whole)


def _is_crop(size: Size, whole: Size) -> bool:
    """A focal length in pixels holds for crops, but not for another sensor's or resized frames."""
    return size[::-1] not in SENSOR_SIZES and not _binning(size, whole)
