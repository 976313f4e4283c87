"""What the page can ask for, and the limits of each value."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from fsr.core.errors import FsrError

LARGEST_REQUEST = 16 * 2**20
"""In bytes."""

Side = Annotated[int, Field(ge=16, le=1280, multiple_of=2)]
Label = Annotated[str, Field(max_length=1000, pattern=r"^\P{Cc}+$")]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class RecordingPlan(_Strict):
    """What to record, and how."""

    signer: Annotated[str, Field(max_length=60)] = "signer1"
    kind: Literal["letters", "words"] = "letters"
    text: Annotated[str, Field(max_length=50_000)] = " ".join("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    takes: Annotated[int, Field(ge=1, le=50)] = 3
    split: Literal["train", "test"] = "train"
    countdown: Annotated[float, Field(ge=0, le=10)] = 2
    """In seconds."""
    letter_seconds: Annotated[float, Field(ge=0.5, le=10)] = 1.5
    video: bool = False


class CameraFrame(_Strict):
    """One frame of the camera, not mirrored."""

    do: Literal["look"]
    seconds: Annotated[float, Field(ge=0, le=1e9)]
    width: Side
    height: Side
    jpeg: Base64Bytes


class Prepare(_Strict):
    do: Literal["prepare"]
    plan: RecordingPlan
    retake: bool = False


class Direct(_Strict):
    """A change in the course of recording."""

    do: Literal["start", "pause", "skip", "redo", "undo"]


class OfLabel(_Strict):
    """Show the signer's takes of it, or record them again."""

    do: Literal["takes", "again"]
    label: Label


class Move(_Strict):
    do: Literal["move"]
    id: str
    split: Literal["train", "test"] | None
    """None removes the take."""


class Read(_Strict):
    do: Literal["read"]
    words: Annotated[str, Field(max_length=2_000_000)] | None = None
    """None keeps any list that the model holds."""


class Train(_Strict):
    do: Literal["train"]
    from_ready: bool = False


class Simple(_Strict):
    do: Literal["greet", "status", "rest", "use-ready", "stop-training", "end-word", "write"]


Request = CameraFrame | Prepare | Direct | OfLabel | Move | Read | Train | Simple
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="do")])


def parse_request(text: str | bytes) -> Request:
    try:
        return _REQUEST.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ["request", *(part for part in fault["loc"] if isinstance(part, str))][-1]
        raise FsrError(f"Check the {name[:40].replace('_', ' ')}. {fault['msg'][:200]}.") from error
