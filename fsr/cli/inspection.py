"""The task that pictures a recording."""

import re
from pathlib import Path
from typing import Annotated

from fsr.cli.command import command
from fsr.cli.hand_model import HandModelOption
from fsr.cli.options import SettingsFile, open_settings, show_inferred
from fsr.cli.recognition import SideOption
from fsr.core.errors import FsrError
from fsr.core.storage import together


@command()
def inspect(
    path: Annotated[Path, "A recording: a video, a folder of frames, or another file."],
    *,
    corpus: Annotated[Path | None, "Corpus that lists PATH (default: the one it lies in)."] = None,
    model: Annotated[Path | None, "Model file: also show the letters that it reads."] = None,
    frames: Annotated[str | None, "Frames to show, from 0: 0,12,30 (default: spread out)."] = None,
    side: SideOption = None,
    settings: SettingsFile = None,
    weights: HandModelOption,
    out: Annotated[Path, "Folder for the picture (default: results)."] = Path("results"),
) -> None:
    """Picture a recording: its frames at each stage, or its skeleton, and its features."""
    from fsr.inspection.recording import draw_inspection, inspect_recording, open_subject
    from fsr.models.recognizer import Recognizer
    from fsr.report.folder import prepare_folder

    if model and settings:
        raise FsrError("A model holds its own settings. Leave --settings or --model out.")
    if frames and not re.fullmatch(r"\s*\d{1,9}([,\s]+\d{1,9})*[,\s]*", frames):
        raise FsrError(f"--frames is {frames!r}. List the frames' numbers, such as 0,12,30.")
    numbers = {int(number) for number in re.findall(r"\d+", frames or "")}
    recognizer = Recognizer.load(model) if model else None
    subject = open_subject(path, corpus, recognizer.card.description if recognizer else None, side)
    if out.is_dir() and out.samefile(subject.path):
        raise FsrError(f"In {out}, the picture would pass for a frame. Give --out another folder.")
    prepare_folder(out)
    inspection = inspect_recording(subject, open_settings(settings), recognizer, numbers)
    with together(out) as draft:
        draw_inspection(inspection, draft / subject.file_stem)
    print(*inspection.findings(), sep="\n")
    show_inferred(subject.source.description, subject.inferred)
    print(f"The picture is {out / subject.file_stem}.png, with a PDF beside it.")
