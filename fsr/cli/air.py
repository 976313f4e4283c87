"""Tasks for air-written numerals."""

import json as json_text
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Ge, Le

from fsr.air import require_torch
from fsr.cli.command import command
from fsr.cli.hand_model import HandModelOption
from fsr.cli.options import ModelOutput, SettingsFile
from fsr.core.errors import FsrError

if TYPE_CHECKING:
    from fsr.air.data import Dataset
    from fsr.air.inputs import Detection
    from fsr.air.model import Reading
    from fsr.air.settings import AirSettings

_FOLDER_BATCH = 64

ModelFile = Annotated[Path, "Model file from air-train."]
Jobs = Annotated[int | None, "Cores to use (default: all; a training uses at most two).", Ge(1)]
YUp = Annotated[bool, "In CSV and NPY strokes, y grows upwards."]


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    data: Annotated[Path | None, "Folder of strokes or scans (default: synthetic strokes)."] = None
    y_up: YUp = False
    mirrored: Annotated[bool, "In the strokes, x grows to the writer's left."] = False
    script: Annotated[
        Literal["latin", "bengali", "devanagari"] | None,
        "What the labels 0-9 stand for: latin, bengali or devanagari (default: by folder name).",
    ] = None

    def open(self) -> "Dataset":
        from fsr.air.data import open_dataset, synthetic_dataset

        if self.data:
            return open_dataset(
                self.data, y_up=self.y_up, mirrored=self.mirrored, script=self.script
            )
        if self.y_up or self.mirrored or self.script not in (None, "latin"):
            raise FsrError("--y-up, --mirrored and --script describe your own data. Add --data.")
        return synthetic_dataset()


@dataclass(frozen=True, kw_only=True)
class ResultOptions:
    out: Annotated[Path, "Folder for the results (default: results)."] = Path("results")
    overwrite: Annotated[bool, "Replace earlier results for good."] = False


@command()
def air_train(
    *,
    source: DataOptions,
    output: ModelOutput,
    recipe: Annotated[Literal["paper", "improved"], "improved (default) or paper."] = "improved",
    pretrain: Annotated[Path | None, "Scans that the paper's recipe learns from first."] = None,
    seed: Annotated[int, "Seed of all that is random (default: 0).", Ge(0), Le(2**32)] = 0,
    settings: SettingsFile = None,
    jobs: Jobs = None,
) -> None:
    """Train a model of air-written or scanned numerals."""
    require_torch()
    from fsr.air.data import open_dataset
    from fsr.air.training import train

    chosen, dataset = _open_settings(settings), source.open()
    with output.claim():
        model = train(
            dataset,
            recipe=recipe,
            seed=seed,
            pretraining=open_dataset(pretrain, script=source.script) if pretrain else None,
            settings=chosen,
            jobs=jobs,
            progress=True,
        )
        model.save(output.out)
    card = model.card
    print(f"Wrote {output.out}: {recipe} recipe, classes {' '.join(card.classes)}.")
    print(
        f"Trained on {len(dataset.part('train')):,} samples of {card.training}; "
        f"{len(dataset.part('test')):,} are kept for air-evaluate."
    )
    if recipe == "paper" and not (pretrain or dataset.has_scans):
        print("It was not pre-trained. The paper's method gives --pretrain scans, such as MNIST.")
    if card.reads_strings and chosen.improved.generated_share and not card.generated_share:
        print(
            "No synthetic strokes were mixed in, as the classes do not look like Latin 0-9. "
            "If they should, check --y-up and --mirrored."
        )


@command()
def air_evaluate(*, model: ModelFile, source: DataOptions, results: ResultOptions) -> None:
    """Test a model of numerals, and write air.json, a table and figures."""
    require_torch()
    from fsr.air.reproduction import run_evaluation
    from fsr.report.tables import as_text

    print(as_text(run_evaluation(model, source.open(), results.out, overwrite=results.overwrite)))
    print(f"Wrote {results.out / 'air.json'}, with the table and figures beside it.")


@command()
def air_recognize(
    path: Annotated[
        str, "Stroke file or folder, image, video, depth recording, camera or camera:1."
    ],
    *,
    model: ModelFile,
    marker: Annotated[
        Literal["blue", "green", "yellow", "pink", "finger"],
        "blue (default), green, yellow or pink; or finger, for the bare index finger.",
    ] = "blue",
    weights: HandModelOption,
    depth: Annotated[bool, "The file is a depth recording. A folder needs no option."] = False,
    y_up: YUp = False,
    mirrored: Annotated[bool, "A mirror image, or a stroke whose x grows to the left."] = False,
    unmirrored: Annotated[
        bool, "No mirror image. Depth needs this, --mirrored or corpus.toml."
    ] = False,
    settings: SettingsFile = None,
    json: Annotated[bool, "Print a line of JSON for each stroke."] = False,
) -> None:
    """Read air-written digits, and print a line for each stroke."""
    require_torch()
    from fsr.air.inputs import FINGER, WritingFinder
    from fsr.air.model import AirModel

    if mirrored and unmirrored:
        raise FsrError("Give only one of --mirrored and --unmirrored.")
    loaded = AirModel.load(model)
    finder = WritingFinder(
        y_up, mirrored if mirrored or unmirrored else None, marker, _open_settings(settings).pen
    )
    file = Path(path).expanduser()
    device, _, number = path.partition(":")
    if device == "camera" and (not number or (number.isdecimal() and len(number) < 4)):
        pointer = "your index finger" if marker == FINGER else f"a {marker} marker"
        print(
            f"Write with {pointer}, and pause after each stroke. Ctrl+C stops.",
            file=sys.stderr,
        )
        found = finder.before_camera(int(number or 0))
    else:
        found = finder.in_file(file, depth=depth)
    # A stroke that has just been written is answered at once; a folder's are read faster together.
    at_once = _FOLDER_BATCH if file.is_dir() else 1
    while batch := list(islice(found, at_once)):
        readings = loaded.read([detection.writing for detection in batch])
        for detection, reading in zip(batch, readings, strict=True):
            rival = detection.may_be_mirrored and loaded.mirror_rival(detection.writing, reading)
            print(_line(detection, reading, rival or None, json), flush=True)


@command()
def air_reproduce(
    *,
    data: Annotated[
        Path | None, "Folder that holds isi-air and the other public sets (default: synthetic)."
    ] = None,
    results: ResultOptions,
    seeds: Annotated[int, "Trainings to average (default: 3).", Ge(1)] = 3,
    settings: SettingsFile = None,
    jobs: Jobs = None,
) -> None:
    """Train and test both air-writing recipes, and write the table and figures."""
    require_torch()
    from fsr.air.benchmarks import open_benchmark_data
    from fsr.air.reproduction import Reproduction
    from fsr.report.tables import as_text

    chosen, datasets = _open_settings(settings), open_benchmark_data(data)
    reproduction = Reproduction(datasets, chosen, seeds, jobs)
    print(as_text(reproduction.run(results.out, overwrite=results.overwrite)))
    print(f"Wrote {results.out / 'air-table.md'}, with the other formats and figures beside it.")


def _line(detection: "Detection", reading: "Reading", rival: "Reading | None", json: bool) -> str:
    record = {
        "text": reading.text,
        "digits": reading.digits,
        "confidence": round(reading.confidence, 4),
    }
    line = f"{reading.text}\tconfidence {reading.confidence:.2f}"
    if detection.seconds:
        start, end = detection.seconds
        record |= {"start": round(start, 3), "end": round(end, 3)}
        line += f"\t{start:.1f}-{end:.1f} s"
    if rival:
        record["if_mirrored"] = rival.text
        line += f"\t(or {rival.text}, if the video is a mirror image)"
    if detection.file:
        record["path"] = str(detection.file)
        line += f"\t{detection.file}"
    return json_text.dumps(record, ensure_ascii=False) if json else line


def _open_settings(path: Path | None) -> "AirSettings":
    from fsr.air.settings import AirSettings
    from fsr.core.settings import read_settings

    return read_settings(path, AirSettings)
