"""All results on one HTML page that needs no other file."""

import base64
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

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


def tables_first(sections: Sequence[Section]) -> list[Section]:
    """The paper's tables by their numbers, then the other sections as they came."""

    def place(section: Section) -> float:
        table = re.match(r"Table (\d+)", section.title)
        return int(table[1]) if table else math.inf

    return sorted(sections, key=place)


def write_page(sections: Sequence[Section], name: str, folder: ResultsFolder) -> Path:
    folder.write_record(name, {"sections": [section.title for section in sections]})
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        sections=sections,
        corpus=folder.corpus,
        run=folder.provenance,
        provenance=json.dumps(folder.provenance, indent=2, ensure_ascii=False),
        embed=_embed,
    )
    path = folder.path / f"{name}.html"
    write_atomically(path, page.encode(errors="backslashreplace"))
    return path


def _embed(picture: Picture) -> tuple[str, int]:
    """The picture's PNG as an address, and the width at which its text matches the page's."""
    content = Path(f"{picture.stem}.png").read_bytes()
    pixels = int.from_bytes(content[16:20])  # The first field of a PNG's header.
    address = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return address, pixels * _SCREEN_PIXELS_AN_INCH // DOTS_AN_INCH
