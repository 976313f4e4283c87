"""Make a corpus of a folder: list its recordings, split them, and write down what is inferred."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.core.phrases import some_of
from fsr.core.storage import recover, together
from fsr.corpus.description import DESCRIPTION, Keys
from fsr.corpus.discovery import (
    description_in,
    find_description,
    read_description,
    write_description,
)
from fsr.corpus.manifest import ManifestRow
from fsr.corpus.manifest_writer import manifest_labels, write_manifest
from fsr.corpus.rows import COLUMNS, MANIFEST
from fsr.corpus.splits import Split, last_share
from fsr.io.folders import locate
from fsr.io.landmarks.contest import read_contest_list
from fsr.prepare.finding import find_recordings
from fsr.prepare.inference.findings import ASSUMED, FROM_HEADERS, Findings
from fsr.prepare.parts import infer_parts
from fsr.prepare.patterns import Pattern
from fsr.text.letters import parse_label
from fsr.text.spreadsheet import read_text

# The contest does not say. Its signers held phones upright.
_CONTEST_FRAME_SIZE = (480, 640)


def index_folder(
    root: Path,
    patterns: Mapping[Split, str],
    out: Path,
    *,
    test_share: float | None = None,
    test_signers: Sequence[str] = (),
    overwrite: bool = False,
) -> tuple[Findings, list[str]]:
    """Write `out/manifest.csv` and `out/corpus.toml`. Returns the inference, and remarks."""
    recover(out)
    if (manifest := locate(out, [MANIFEST])).exists() and not overwrite:
        raise FsrError(f"{manifest} exists. Give --out another folder, or add --overwrite.")
    if bool(test_share) + bool(test_signers) + ("test" in patterns) > 1:
        raise FsrError("Give only one of --test, --test-share and --test-signers.")
    governing = description_in(out) or find_description(root)
    stated = read_description(governing.parent if governing else root)
    assumed = {}
    if patterns:
        rows, remarks = find_recordings(root, [Pattern(*given) for given in patterns.items()])
    else:
        rows, remarks = _contest_rows(root)
        assumed = {} if stated.camera.frame_size else {"camera.frame_size": _CONTEST_FRAME_SIZE}
    held = _held_out(rows, test_share, test_signers)
    rows = [row._replace(split="test") if row in held else row for row in rows]
    rows.sort(key=lambda row: (row.split != "train", row.split))
    findings, parts = infer_parts(out, stated.updated(assumed), rows)
    findings.reasons |= dict.fromkeys(assumed, ASSUMED)
    keys = _common_keys(findings, parts)
    way = Path(os.path.relpath(root.resolve(), out.resolve()))
    labels = manifest_labels([row.letters for row in rows])
    lines = [
        dict(zip(COLUMNS, ((way / row.id).as_posix(), row.signer, label, row.split), strict=True))
        for row, label in zip(rows, labels, strict=True)
    ]
    try:
        text = read_text(governing) if governing else ""
        with together(out) as draft:
            remarks += write_manifest(manifest, lines, draft)
            write_description(draft / DESCRIPTION, keys, findings.reasons, text)
    except UnicodeError as error:
        raise FsrError(f"Some names under {root} are not UTF-8. Rename them.") from error
    except OSError as error:
        raise FsrError(
            f"{out} cannot be written to: {error.strerror}. Give --out a folder of your own."
        ) from error
    return findings, remarks


def _common_keys(findings: Findings, parts: Sequence[Findings]) -> Keys:
    """What was inferred, less what would override another part's own inference."""
    # What each file states of itself must also hold for a file that is added later.
    inferred = {key for key, why in findings.reasons.items() if why != FROM_HEADERS}
    keys = {k: v for k, v in findings.description.stated().items() if k in inferred}
    for part in {id(part): part for part in parts}.values():
        own = part.description.stated()
        keys = {
            k: v for k, v in keys.items() if own.get(k) == v or (k in own and k not in part.reasons)
        }
    return keys


def _contest_rows(root: Path) -> tuple[list[ManifestRow], list[str]]:
    """The sequences of Google's fingerspelling contest whose files are at hand."""
    listed = read_contest_list(root / "train.csv") if (root / "train.csv").is_file() else None
    if listed is None:
        raise FsrError("Give --train or --test a pattern, such as 'train/{signer}/{label}/{take}'.")
    absent = {path for path in {row.path for row in listed} if not (root / path).is_file()}
    rows = []
    for row in listed:
        if row.path not in absent and (letters := parse_label("".join(row.phrase.split()))):
            name = f"{row.path}#{row.sequence}"
            rows.append(ManifestRow(name, row.signer, letters, "train", root / name))
    if not rows:
        raise FsrError(f"{root} holds none of the files that its train.csv lists. Unpack them.")
    remarks = ["Labels leave out the spaces between a phrase's words."]
    if absent:
        remarks.append(f"Left out, being absent: {some_of(sorted(absent), 3)}")
    return rows, remarks


def _held_out(
    rows: Sequence[ManifestRow], share: float | None, signers: Sequence[str]
) -> set[ManifestRow]:
    training = [row for row in rows if row.split == "train"]
    known = list(dict.fromkeys(row.signer for row in training))
    wanted = {signer.casefold() for signer in signers}
    if unknown := wanted - {signer.casefold() for signer in known}:
        raise FsrError(f"There is no signer {min(unknown)!r}. Choose from {some_of(known, 30)}.")
    held = {row for row in training if row.signer.casefold() in wanted}
    if share:
        # Where labels are not repeated, as in phrases, each signer's recordings are the takes.
        has_takes = 2 * len({(row.signer, row.letters) for row in training}) <= len(training)
        takes: dict[object, list[ManifestRow]] = {}
        for row in training:
            takes.setdefault((row.signer, row.letters if has_takes else ()), []).append(row)
        held = {row for own in takes.values() for row in last_share(own, share)}
    kept = {letter for row in training if row not in held for letter in row.letters}
    if share and kept and (lost := sorted({x for row in held for x in row.letters} - kept)):
        raise FsrError(
            f"That leaves no training recording of {some_of(lost)}. Record more takes of each, or "
            "hold out whole signers with --test-signers."
        )
    if (share or signers) and not 0 < len(held) < len(training):
        raise FsrError("That leaves nothing to train on, or nothing to test. Hold out other takes.")
    return held
