"""The list of a corpus's recordings."""

import csv
from pathlib import Path
from typing import cast

from fsr.corpus.description import CorpusDescription, describe
from fsr.corpus.files import open_source
from fsr.corpus.records import Corpus, Recording, Split
from fsr.corpus.spreadsheet import read_text
from fsr.letters import parse_label

MANIFEST = "manifest.csv"


def open_corpus(folder: Path) -> Corpus:
    """The corpus that `folder/manifest.csv` lists. No frame is read."""
    description = describe(folder) or CorpusDescription()
    recordings = tuple(
        Recording(
            row["path"],
            row["signer"],
            parse_label(row["label"]),
            cast(Split, row["split"]),
            open_source(folder / row["path"], description),
        )
        for row in csv.DictReader(read_text(folder / MANIFEST).splitlines())
    )
    name = description.name or folder.resolve().name
    return Corpus(name, recordings, description.synthetic, description)
