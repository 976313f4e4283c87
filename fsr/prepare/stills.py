"""A table of landmarks with a label in each row, as a corpus of stills."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from fsr.core.errors import FsrError, QuestionError
from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import FileSource
from fsr.corpus.manifest import ManifestRow, read_row
from fsr.corpus.records import UNKNOWN_SIGNER
from fsr.corpus.statements import Statements, description_of, stating
from fsr.io.damage import reading
from fsr.io.landmarks import NotLandmarksError, parquet, tables
from fsr.prepare.resolving import resolve
from fsr.text.letters import parse_word


def holds_stills(path: Path) -> bool:
    """Unlike a manifest, it has the columns of a hand."""
    if not path.is_file() or path.suffix.lower() not in (*tables.SUFFIXES, ".parquet"):
        return False
    with suppress(NotLandmarksError), reading(str(path)):
        if path.suffix.lower() != ".parquet":
            tables.require_landmarks(str(path))
        return True
    return False


def read_stills(
    path: Path, statements: Statements, trained: CorpusDescription | None
) -> tuple[dict[ManifestRow, FileSource], list[str]]:
    """Each row that has a hand, and what is wrong with any of the others."""
    file, layout = str(path), description_of(statements).landmarks
    with reading(file):
        is_parquet = path.suffix.lower() == ".parquet"
        stills = tables.stills_of(
            file, (parquet if is_parquet else tables).read_columns(file), layout
        )
    given = (*stating({"input": "landmarks"}, "read"), *statements)
    signers: dict[str, str] = {}
    found, faults = {}, []
    for number, (hands, label, signer, split) in enumerate(zip(*stills, strict=True), 1):
        if not (label or np.nan_to_num(hands).any()):
            continue
        name = f"{file}, row {number} of its data,"
        cells = {"path": f"{path.name}#{number}", "label": label}
        cells |= {"signer": signer or UNKNOWN_SIGNER, "split": split or "train"}
        try:
            row = read_row(cells, parse_word, lambda _: path, signers)
        except FsrError as error:
            faults.append(f"{name} is faulty: {error}")
            continue
        try:
            found[row] = resolve(hands[None], given, trained, name=name)
        except QuestionError:
            raise  # It is the same for every row.
        except FsrError as error:
            faults.append(str(error))
    return found, faults
