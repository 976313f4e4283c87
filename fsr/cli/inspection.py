"""The tasks that picture a recording, and find those worth a look."""

import re
from pathlib import Path
from typing import Annotated

from annotated_types import Ge

from fsr.cli.command import command
from fsr.cli.hand_model import HandModelOption
from fsr.cli.options import CorpusOptions, SettingsFile, WorkerOptions, open_settings, show_inferred
from fsr.cli.recognition import ModelCode, SideOption
from fsr.core.errors import FsrError
from fsr.core.phrases import counted, shown_name, some_of
from fsr.core.storage import together
from fsr.core.workers.progress import waiting

_LISTED = 20


@command()
def inspect(
    path: Annotated[Path, "A recording: a video, a folder of frames, or another file."],
    *,
    corpus: Annotated[Path | None, "Corpus that lists PATH (default: the one it lies in)."] = None,
    model: Annotated[
        Path | None, "Model file, or a folder of folds' models: also show the letters read."
    ] = None,
    recipe: ModelCode = None,
    frames: Annotated[str | None, "Frames to show, from 0: 0,12,30 (default: spread out)."] = None,
    side: SideOption = None,
    settings: SettingsFile = None,
    weights: HandModelOption,
    out: Annotated[Path, "Folder for the picture (default: results)."] = Path("results"),
) -> None:
    """Picture a recording: its frames at each stage, or its skeleton, and its features."""
    from fsr.experiments.fold_models import fold_that_tested, model_files
    from fsr.inspection.recording import draw_inspection, inspect_recording, open_subject
    from fsr.models.recognizer import Recognizer
    from fsr.report.folder import prepare_folder

    if model and settings:
        raise FsrError("A model holds its own settings. Leave --settings or --model out.")
    if frames and not re.fullmatch(r"\s*\d{1,9}([,\s]+\d{1,9})*[,\s]*", frames):
        raise FsrError(f"--frames is {frames!r}. List the frames' numbers, such as 0,12,30.")
    numbers = {int(number) for number in re.findall(r"\d+", frames or "")}
    files = model_files(model) if model else []
    recognizer = Recognizer.load(files[0], recipe) if files else None
    subject = open_subject(path, corpus, recognizer.card.description if recognizer else None, side)
    if files[1:]:
        model = fold_that_tested(subject.source, files, recipe)
        recognizer = Recognizer.load(model, recipe)
        print(f"It was tested on {model}.")
    if out.is_dir() and subject.path.is_dir() and out.samefile(subject.path):
        raise FsrError(f"In {out}, the picture would pass for a frame. Give --out another folder.")
    prepare_folder(out)
    with waiting(f"Reading {path.name}"):
        inspection = inspect_recording(subject, open_settings(settings), recognizer, numbers)
    with waiting("Drawing"), together(out) as draft:
        draw_inspection(inspection, draft / subject.file_stem)
    print(*inspection.findings(), sep="\n")
    show_inferred(subject.source.description, subject.inferred)
    print(f"The picture is {out / subject.file_stem}.png, with a PDF beside it.")


@command()
def audit(
    *,
    source: CorpusOptions,
    out: Annotated[Path, "Folder for the list and pictures (default: results)."] = Path("results"),
    overwrite: Annotated[bool, "Replace an earlier audit of other recordings or labels."] = False,
    pictures: Annotated[int, "How many of the first to picture (default: 10).", Ge(0)] = 10,
    settings: SettingsFile = None,
    workers: WorkerOptions,
) -> None:
    """Rank the recordings whose label or track is probably wrong, and picture the first ones."""
    from fsr.experiments import Output, auditing
    from fsr.report.folder import PICTURES
    from fsr.report.tables import Table, as_text

    corpus, output = source.open(workers=workers), Output(out, overwrite)
    with workers.open() as pool:
        found = auditing.audit(corpus, output, pictures=pictures, settings=settings, workers=pool)
    unfit, name = [one for one in found if one.score], shown_name(corpus.name, corpus.synthetic)
    caption = (
        f"{name}: the label is not what fits best in {len(unfit):,} of "
        f"{counted(len(found), 'recording')}."
    )
    rows = [[one.path, one.label, one.read, one.note or one.score] for one in unfit[:_LISTED]]
    notes = ["The models make mistakes too, so look at a recording before you change its label."]
    table = Table(caption, ["Path", "Label", "Read", "Score"], rows, notes=notes)
    print(as_text(table) if rows else caption)
    if unjudged := [one.path for one in found if one.score is None]:
        print(f"Not judged, since too few others have their letters: {some_of(unjudged, 5)}.")
    drawn = f", and pictures of the first in {out / f'audit{PICTURES}'}" * bool(unfit and pictures)
    print(f"The whole list is in {out / 'audit.csv'}{drawn}.")
