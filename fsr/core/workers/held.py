"""A large value that much work shares, so that it reaches each machine once."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")

ON_THIS_MACHINE: dict[str, Any] = {}


@dataclass(frozen=True)
class Held(Generic[Value]):
    """With a `key`, the value has gone ahead, and is not pickled with this."""

    key: str
    own: Value | None = None

    @property
    def value(self) -> Value:
        return cast(Value, ON_THIS_MACHINE[self.key] if self.key else self.own)
