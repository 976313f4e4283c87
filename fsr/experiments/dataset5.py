"""Pugeault and Bowden's ASL frames, as distributed: SIGNER/letter/depth_N_0100.png."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fsr.core.errors import FsrError
from fsr.corpus.records import Corpus, Recording
from fsr.corpus.statements import stating
from fsr.prepare.resolving import resolve
from fsr.text.letters import parse_label

FILE_NUMBERS = range(100, 500)
"""The first files can show a head or the wrong letter (Section 3.4)."""

_DEPTH_FILE = re.compile(r"depth_\d+_(\d+)\.png", re.IGNORECASE)
_KINECT1 = stating({"input": "depth", "segmented": False, "camera.preset": "kinect1"})


def open_dataset5(folder: Path) -> Corpus:
    """One recording a frame, in the order of signer, letter and time.

    `folder` holds the signers. It may also be the folder above that, or one signer's own.
    """
    if not folder.is_dir():
        raise FsrError(f"{folder} is not a folder. Unpack dataset5 and give --data its folder.")
    root = folder / "dataset5" if (folder / "dataset5").is_dir() else folder
    for signers in (_folders(root), [root.absolute()]):
        if frames := tuple(frame for signer in signers for frame in _frames(signer)):
            names = ", ".join(dict.fromkeys(frame.signer for frame in frames))
            return Corpus(f"Pugeault and Bowden's dataset5 ({names})", frames)
    raise FsrError(
        f"{folder} has no depth frames numbered {FILE_NUMBERS[0]} to {FILE_NUMBERS[-1]}, such as "
        "A/b/depth_1_0100.png. Give --data the unpacked dataset5 folder."
    )


def _folders(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir() and path.name[0] != ".")


def _frames(signer: Path) -> Iterator[Recording]:
    for letter in _folders(signer):
        matches = filter(None, (_DEPTH_FILE.fullmatch(file.name) for file in letter.iterdir()))
        first = None
        for number, name in sorted((int(match[1]), match[0]) for match in matches):
            if number in FILE_NUMBERS:
                path = f"{signer.name}/{letter.name}/{name}"
                # A letter's hundreds of frames are all of one form.
                first = first or resolve(letter / name, _KINECT1)
                source = replace(first, path=first.path.with_name(name), names=(name,))
                yield Recording(path, signer.name, parse_label(letter.name), "test", source)
