"""Typed settings, and reading them from the TOML files that users write."""

import tomllib
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from fsr.core.errors import FsrError


class SettingsTable(BaseModel):
    """An immutable, hashable group of settings that rejects unknown keys.

    Keys, and values from a fixed list, may be written in any letter case.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, typed: Any) -> Any:
        if not isinstance(typed, dict):
            return typed
        names = {_plain(name): name for name in cls.model_fields}
        values = {}
        for key, value in typed.items():
            name = names.get(_plain(key), key)
            if name in values:
                raise ValueError(f"{name} is set twice")
            if isinstance(value, str) and name in cls.model_fields:
                parts = _parts(cls.model_fields[name].annotation)
                choices = {_plain(part): part for part in parts if isinstance(part, str)}
                value = choices.get(_plain(value), value)
            values[name] = value
        return values


AnyTable = TypeVar("AnyTable", bound=SettingsTable)
SettingsSource = SettingsTable | Mapping[str, Any] | Path | str | None


def read_settings(source: SettingsSource, section: type[AnyTable]) -> AnyTable:
    """`section` from a TOML file, or from the same as a dict. Without either, its defaults."""
    path = Path(source) if isinstance(source, Path | str) else None
    try:
        if not path:
            return section.model_validate(source or {})
        text = path.read_text(encoding="utf-8-sig")
        return section.model_validate(tomllib.loads(text))
    except UnicodeDecodeError as error:
        raise FsrError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = (
            "It holds no-break spaces; replace them with plain ones."
            if "\N{NO-BREAK SPACE}" in text
            else 'Write lines such as key = "text", key = 0.5 or key = true.'
        )
        raise FsrError(f"{path} is not valid TOML: {error}. {hint}") from error
    except ValidationError as error:
        problems = (_explain(problem, section) for problem in error.errors())
        raise FsrError(f"{path or 'Settings'}: {' '.join(problems)}") from error


def _explain(problem: Mapping[str, Any], section: type[SettingsTable]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a setting. {_suggest(key, list(_keys(section)))}"
    reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if isinstance(problem["input"], dict):
        return f"{key}: {reason}." if key else f"{reason}."
    if problem["type"] == "model_type":
        return f"{key} is a table. Write its keys under the line [{key}]."
    return f"{key} is {problem['input']!r}. {reason}."


def _suggest(key: str, valid: list[str]) -> str:
    """Name the nearest key of any table, since keys often end up under the wrong heading."""
    table, _, name = key.rpartition(".")
    here = {other.rpartition(".")[2]: other for other in valid if other.rpartition(".")[0] == table}
    anywhere = {other.rpartition(".")[2]: other for other in reversed(valid)} | here
    if close := get_close_matches(name.lower(), anywhere, n=1):
        return f"Did you mean {anywhere[close[0]]}?"
    names = sorted(here, key=lambda other: -SequenceMatcher(None, name.lower(), other).ratio())
    return f"Valid here, nearest first: {', '.join(names)}." if names else "Remove it."


def _keys(section: type[SettingsTable]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield name
        for part in _parts(field.annotation):
            if isinstance(part, type) and issubclass(part, SettingsTable):
                yield from (f"{name}.{key}" for key in _keys(part))


def _parts(annotation: Any) -> Iterator[Any]:
    """The classes and literal values that a type is made of."""
    if not get_args(annotation):
        yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _plain(word: object) -> str:
    return "".join(filter(str.isalnum, str(word).casefold()))
