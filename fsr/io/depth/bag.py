"""Recordings of Intel's RealSense SDK, and other ROS bags with depth images."""

import re
import struct
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from fsr.core import limits
from fsr.core.errors import FsrError, QuestionError
from fsr.core.phrases import some_of
from fsr.io.depth.images import PNG, decode
from fsr.io.depth.layout import FrameLayout, Header, StatedCamera
from fsr.io.ros import Bag, open_bag
from fsr.io.series import may_be_depth

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_PIXEL_TYPES = {"mono16": "u2", "16uc1": "u2", "z16": "u2", "32fc1": "f4"}
# ROS defines them so, where a RealSense states its own.
_ROS_UNITS = {"u2": 0.001, "f4": 1.0}
_REALSENSE_STREAM = re.compile(r"(/device_\d+/sensor_\d+)/Depth_\d+")
_TRANSPORT = re.compile(r"/compressed(Depth)?$")
_FRAMES_TIMED = 8


def read(file: str, layout: FrameLayout) -> Iterator[np.ndarray]:
    with open_bag(file) as bag:
        topic = _depth_topic(file, bag, layout.variable)
        limits.require_frames(file, bag.topics[topic].msgcount)
        yield from (_pixels(file, image) for _, image, _ in bag.messages(topic))


def header(file: str, layout: FrameLayout) -> Header:
    with open_bag(file) as bag:
        topic = _depth_topic(file, bag, layout.variable)
        if stream := _REALSENSE_STREAM.match(topic):
            return Header(
                {"variable": topic}, _realsense_calibration(bag, topic, *stream.group(0, 1))
            )
        times = [seconds for seconds, *_ in islice(bag.messages(topic), 4 * _FRAMES_TIMED)]
        period = float(np.median(np.diff(times))) if times[1:] else 0
        # By ROS's convention, a camera's images and its camera_info share a namespace.
        namespace = _TRANSPORT.sub("", topic).rpartition("/")[0]
        camera = StatedCamera(
            *_lens(bag.first(f"{namespace}/camera_info")),
            depth_unit=_ROS_UNITS[_pixel_type(file, bag.first(topic))],
            fps=float(f"{1 / period:.2g}") if period else None,
        )
        return Header({"variable": topic}, camera)


def _depth_topic(file: str, bag: Bag, variable: str | None) -> str:
    """The images that are named as depth or, failing that, those whose pixels can hold it."""
    images = [name for name, topic in bag.topics.items() if topic.msgtype in _IMAGES]
    if variable in images:
        return variable
    depths = [name for name in images if "depth" in name.lower()] or [
        name for name in images if may_be_depth(name) and _encoding(bag.first(name)) in _PIXEL_TYPES
    ]
    if len(chosen := [name for name in depths if "aligned" not in name] or depths) == 1:
        return chosen[0]
    if chosen:
        raise QuestionError(
            f"{file} holds several depth streams: {some_of(chosen)}. Under [frames] in "
            f'corpus.toml, name the right one: variable = "{chosen[0]}".'
        )
    found = f"only {some_of(images)}" if images else "no images"
    raise FsrError(f"{file} holds no depth stream, but {found}. Record with the depth turned on.")


def _encoding(image: Any) -> str:
    stated = image.format if image.__msgtype__ == _IMAGES[1] else image.encoding
    return str(stated).partition(";")[0].lower()


def _pixel_type(file: str, image: Any) -> str:
    is_compressed = image.__msgtype__ == _IMAGES[1]
    encoding = image.format if is_compressed else image.encoding
    kind = _PIXEL_TYPES.get(_encoding(image))
    if not kind or (is_compressed and (kind != "u2" or "rvl" in encoding)):
        raise FsrError(
            f"{file} holds its depth as {encoding!r}. Record it as Z16, 16UC1 or plain 32FC1."
        )
    return kind


def _pixels(file: str, image: Any) -> np.ndarray:
    kind = _pixel_type(file, image)
    if image.__msgtype__ == _IMAGES[1]:
        _, signature, rest = image.data.tobytes().partition(PNG)
        return decode(file, signature + rest)
    limits.require_frames(file, 1, image.height, image.width)
    dtype = np.dtype(kind).newbyteorder("big" if image.is_bigendian else "little")
    rows = image.data[: image.height * image.step].reshape(image.height, image.step)
    return rows[:, : image.width * dtype.itemsize].view(dtype)


def _realsense_calibration(bag: Bag, topic: str, stream: str, sensor: str) -> StatedCamera:
    options = (bag.first(f"{sensor}/option/Depth{gap}Units/value") for gap in "_ ")
    option = next((float(value.data) for value in options if value), 0)
    numbers, units = np.transpose([*islice(_numbers_and_units(bag, topic, stream), _FRAMES_TIMED)])
    # A slow computer keeps only every second or third frame of the camera's.
    step = max(1, int(np.median(np.diff(numbers)))) if len(numbers) > 1 else 1
    return StatedCamera(
        *_lens(bag.first(f"{stream}/info/camera_info") or bag.first(f"{stream}/camera_info")),
        depth_unit=float(f"{units[0] or option:.6g}") or None,
        fps=float(_fields(bag.first(f"{stream}/info")).get("fps", 0)) / step or None,
    )


def _numbers_and_units(bag: Bag, topic: str, stream: str) -> Iterator[tuple[int, float]]:
    """Of each frame. The unit is 0 where the recorder did not note it."""
    notes = bag.topics.get(f"{stream}/image/metadata")
    if notes and notes.msgtype == "std_msgs/msg/String":
        for _, note, _ in bag.messages(f"{stream}/image/metadata"):
            fields = _fields(note)
            yield int(fields.get("Frame number", 0)), float(fields.get("depth_units", 0))
    else:
        for _, image, rest in bag.messages(topic):
            yield vars(image.header).get("seq", 0), struct.unpack_from("<f", rest + bytes(4))[0]


def _lens(camera_info: Any) -> tuple[float | None, tuple[float, float] | None]:
    """The focal length and the principal point, if the camera was calibrated."""
    fields = _fields(camera_info)
    if (matrix := fields.get("K", fields.get("k"))) is not None:
        fields = dict(zip(("fx", "ppx", "fy", "ppy"), matrix[[0, 2, 4, 5]], strict=True))
    fx, fy, across, down = (float(fields.get(key, 0)) for key in ("fx", "fy", "ppx", "ppy"))
    return (round((fx + fy) / 2, 3), (round(across, 3), round(down, 3))) if fx else (None, None)


def _fields(message: Any) -> dict[str, Any]:
    """In ROS 2, RealSense writes its own messages as text: fps=30;encoding=Z16."""
    if message is None:
        return {}
    if message.__msgtype__ == "std_msgs/msg/String":
        return dict(pair.partition("=")[::2] for pair in message.data.split(";"))
    return vars(message)
