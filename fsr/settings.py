"""Typed settings, and reading them from the TOML files that users write."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from fsr.errors import FsrError


class Section(BaseModel):
    """An immutable, hashable group of settings that rejects unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


AnySection = TypeVar("AnySection", bound=Section)


def read_settings(path: Path, section: type[AnySection]) -> AnySection:
    """Read a TOML file into `section`."""
    try:
        values: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return section.model_validate(values)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise FsrError(f"{path} is not TOML in UTF-8: {error}.") from error
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise FsrError(f"{path}: {'; '.join(problems)}.") from error
