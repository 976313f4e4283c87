"""Tasks that picture a recording, and the method itself."""

import re
from pathlib import Path
from typing import Annotated

from fsr.cli.command import command
from fsr.cli.experiment_runs import RunOptions
from fsr.cli.options import CorpusOptions, SettingsFile, open_settings
from fsr.core.errors import FsrError


@command()
def inspect(
    path: Annotated[Path, "A recording: a folder of frames, or a file."],
    *,
    corpus: Annotated[Path | None, "Corpus that lists PATH (default: the one it lies in)."] = None,
    model: Annotated[Path | None, "Model file: also show the letters that it reads."] = None,
    frames: Annotated[str | None, "Frames to show, from 0: 0,12,30 (default: spread out)."] = None,
    settings: SettingsFile = None,
    out: Annotated[Path, "Folder for the picture (default: results)."] = Path("results"),
) -> None:
    """Picture a recording: depth, mask, palm circle, cells and feature tracks."""
    from fsr.inspection.recording import draw_inspection, inspect_recording, open_subject
    from fsr.recognizer import Recognizer
    from fsr.report.folder import prepare_folder

    if model and settings:
        raise FsrError("A model holds its own settings. Leave --settings or --model out.")
    if frames and not re.fullmatch(r"\s*\d{1,9}([,\s]+\d{1,9})*[,\s]*", frames):
        raise FsrError(f"--frames is {frames!r}. List the frames' numbers, such as 0,12,30.")
    numbers = {int(number) for number in re.findall(r"\d+", frames or "")}
    recognizer = Recognizer.load(model) if model else None
    subject = open_subject(path, corpus, recognizer)
    if out.is_dir() and out.samefile(subject.source.path):
        raise FsrError(f"In {out}, the picture would pass for a frame. Give --out another folder.")
    prepare_folder(out)
    inspection = inspect_recording(subject, open_settings(settings), recognizer, numbers)
    draw_inspection(inspection, out / subject.file_stem)
    print(*inspection.findings(), sep="\n")
    print(f"The picture is {out / subject.file_stem}.png, with a PDF beside it.")


@command()
def draw_method(
    *,
    source: CorpusOptions,
    lexicon: Annotated[Path | None, "Word list, one a line (default: the test labels)."] = None,
    run: RunOptions,
) -> None:
    """Draw the alphabet, a transition, segmentation, topologies and networks (Figures 1 to 6)."""
    from fsr.corpus import read_lexicon
    from fsr.experiments.provenance import describe_run
    from fsr.experiments.study import Study
    from fsr.inspection.method.section import FIGURE_NAMES, write_method
    from fsr.prepare.checks import require_usable

    if run.recipe != "paper":
        raise FsrError("These figures show the paper's method. Leave --recipe out.")
    words = tuple(read_lexicon(lexicon)) if lexicon else None
    study = Study(source.open(), open_settings(run.settings), words)
    with run.workers.open() as workers:
        require_usable(study.corpus, study.settings.hand, workers)
    folder = run.claim(FIGURE_NAMES, describe_run(study.corpus, study.settings, lexicon=words))
    section = write_method(study, folder)
    for picture in section.pictures:
        print(f"{picture.stem}.pdf: {picture.caption}")
    if section.remark:
        print(section.remark)
