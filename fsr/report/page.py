"""All results on one HTML page that needs no other file."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from natsort import natsorted

from fsr.core.storage import write_atomically
from fsr.report.folder import ResultsFolder
from fsr.report.style import DOTS_AN_INCH, Picture
from fsr.report.tables import Table

_SCREEN_PIXELS_AN_INCH = 138


@dataclass(frozen=True, slots=True)
class Section:
    """One result as it is shown. The first table is the main one, and the rest support it."""

    title: str
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    remark: str = ""
    brief: Sequence[Table] = ()
    """Those of its tables that its task prints."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The few to open first: what each holds, by its name."""


def tables_first(sections: Sequence[Section]) -> list[Section]:
    """The paper's tables by their numbers, then the other sections as they came."""
    tables = [section for section in sections if section.title.startswith("Table ")]
    others = [section for section in sections if section not in tables]
    return natsorted(tables, key=lambda table: table.title.partition(",")[0]) + others


def write_page(sections: Sequence[Section], name: str, folder: ResultsFolder) -> Path:
    folder.write_record(name, {"sections": [section.title for section in sections]})
    page = (
        _jinja()
        .get_template("page.html")
        .render(
            sections=sections,
            corpus=folder.origin.corpus,
            run=folder.provenance,
            provenance=json.dumps(folder.provenance, indent=2, ensure_ascii=False),
            embed=_embed,
        )
    )
    path = folder.path / f"{name}.html"
    write_atomically(path, page.encode(errors="backslashreplace"))
    return path


def as_html(table: Table) -> str:
    """With its caption, for a notebook."""
    text = '{% from "table.html" import show %}<p>{{ table.caption }}</p>{{ show(table) }}'
    return _jinja().from_string(text).render(table=table)


def _jinja() -> Environment:
    loader = PackageLoader(__package__, ".")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    jinja.trim_blocks = jinja.lstrip_blocks = True
    return jinja


def _embed(picture: Picture) -> tuple[str, int]:
    """The picture's PNG as an address, and the width at which its text matches the page's."""
    content = Path(f"{picture.stem}.png").read_bytes()
    pixels = int.from_bytes(content[16:20])  # The first field of a PNG's header.
    address = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return address, pixels * _SCREEN_PIXELS_AN_INCH // DOTS_AN_INCH
