"""Render the prototypes in `htk_templates/` and the grammars in `grammars/`."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import fsr
from fsr.io.htk.models import Hmm, parse_models


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.j2").render(values)


@cache
def prototype(topology: str, states: int, dimension: int, edge_skips: bool = False) -> Hmm:
    """The untrained model of a topology: B1, B2 or B3."""
    text = render(topology, states=states, dimension=dimension, edge_skips=edge_skips)
    return parse_models(text, f"htk_templates/{topology}.j2")["proto"]


@cache
def _environment() -> Environment:
    # A wheel holds the two folders inside the package; a checkout has them beside it.
    package = Path(fsr.__file__).parent
    folders = [
        root / name for root in (package, package.parent) for name in ("htk_templates", "grammars")
    ]
    return Environment(
        loader=FileSystemLoader(folders),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
