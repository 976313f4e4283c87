"""The messages in a ROS bag, through rosbags: ROS 1's .bag, and ROS 2's .db3 and .mcap."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import quote

from fsr.core.errors import FsrError
from fsr.core.extras import import_extra

_ROS1 = b"#ROSBAG"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
# rosbags parses a type and compiles its decoder on first use, which threads must not do at once.
_TYPES_LOCK = Lock()


class _Ros2Path(type(Path())):  # type: ignore[misc]
    """Lets rosbags open a file of any name."""

    @property
    def suffix(self) -> str:
        return super().suffix.lower()

    def __format__(self, _: str) -> str:
        # It goes into SQLite's file: address, where # and % have a meaning.
        return quote(str(self))


class Bag:
    def __init__(self, reader: Any, is_ros1: bool) -> None:
        self._reader, self._is_ros1 = reader, is_ros1
        self.topics: dict[str, Any] = {
            name: topic for name, topic in reader.topics.items() if topic.msgcount
        }
        """Those with messages. Each has a `msgtype` and a `msgcount`."""

    def messages(self, name: str) -> Iterator[tuple[float, Any, bytes]]:
        """The time in seconds, the message, and any bytes after those that its type declares."""
        topic = self.topics[name]
        with _TYPES_LOCK:
            types = _types(topic.msgtype, topic.msgdef.data if self._is_ros1 else None)
            definition = types.get_msgdef(topic.msgtype)
        for _, nanoseconds, raw in self._reader.messages(topic.connections):
            if self._is_ros1:
                message, end = definition.deserialize_ros1(raw, 0, definition.cls, types)
            else:
                message, end = types.deserialize_cdr(_unpacked(raw), topic.msgtype), len(raw)
            yield nanoseconds / 1e9, message, raw[end:]

    def first(self, name: str) -> Any:
        """The topic's first message, or None if there is no such topic."""
        return next(self.messages(name))[1] if name in self.topics else None


@contextmanager
def open_bag(file: str) -> Iterator[Bag]:
    # RealSense's older recorders write ROS 1 under any name.
    with Path(file).open("rb") as content:
        is_ros1 = content.read(len(_ROS1)) == _ROS1 or file.lower().endswith(".bag")
    name = "rosbags.rosbag1" if is_ros1 else "rosbags.rosbag2"
    module = import_extra(name, "realsense", f"{file} is a ROS bag")
    reader = module.Reader(Path(file) if is_ros1 else _Ros2Path(file))
    try:
        reader.open()
    except module.ReaderError as error:
        if "not indexed" not in str(error):
            raise
        raise FsrError(
            f"{file} has no index, since its recording was not stopped properly. Repair it with "
            "ROS's `rosbag reindex`, or record it again."
        ) from error
    try:
        yield Bag(reader, is_ros1)
    finally:
        reader.close()


@cache
def _types(name: str, ros1_definition: str | None) -> Any:
    """A ROS 1 bag defines its own types. In ROS 2, the standard ones serve."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    if ros1_definition is None:
        return get_typestore(Stores.LATEST)
    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg(ros1_definition, name))
    return types


def _unpacked(raw: bytes) -> bytes | bytearray:
    from imagecodecs import zstd_decode

    return zstd_decode(raw) if raw.startswith(_ZSTANDARD) else raw
