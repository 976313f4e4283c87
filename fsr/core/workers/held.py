from typing import TypeVar

Value = TypeVar("Value")
