"""Tasks that set methods beside each other, and vary what they are given."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fsr.cli.command import command
from fsr.cli.options import LookOptions, OutputOptions
from fsr.cli.tables import ExperimentOptions, Network, show


@command()
def compare(
    *,
    system: Annotated[
        tuple[str, ...],
        "A hypotheses file, as NAME=FILE: fsr's, a CSV of another toolkit, or an HTK MLF. "
        "FILE#B2 takes one of several systems.",
    ],
    corpus: Annotated[Path | None, "Corpus that gives signers and references by path."] = None,
    metric: Annotated[
        Literal["letters", "words"] | None, "Default: that of the files' tables, else letters."
    ] = None,
    missing: Annotated[
        Literal["refuse", "wrong", "drop"],
        "For recordings that some system lacks: refuse (default), score as wrong, or drop for all.",
    ] = "refuse",
    output: OutputOptions,
) -> None:
    """Put systems that were run apart into one table and figure, with paired tests."""
    from fsr.experiments import comparing as library

    result = library.compare(system, corpus=corpus, metric=metric, missing=missing)
    with output.open().draft() as draft:
        section = result.write(draft)
    show([replace(section, brief=section.tables)], output.out)


@command()
def learning_curve(
    options: ExperimentOptions,
    *,
    by: Annotated[
        Literal["takes", "signers"], "What to count in training (default: takes)."
    ] = "takes",
    counts: Annotated[list[int] | None, "Such as 1,2,5 (default: 1, 2, 4 and so on)."] = None,
    network: Annotated[Network, "free (default), or dictionary."] = "free",
) -> None:
    """Plot accuracy against the takes or the signers in training."""
    options.reproduce("learning-curve", by=by, network=network, counts=counts or ())


@command()
def ablate(
    options: ExperimentOptions,
    *,
    without: Annotated[
        tuple[str, ...], "A group or column of features to leave out (default: each group)."
    ] = (),
) -> None:
    """Leave out each group of features in turn."""
    options.reproduce("ablation", without=without)


@command()
def sweep(
    options: ExperimentOptions,
    *,
    setting: Annotated[str, "Any numeric setting, such as paper.mixtures."],
    values: Annotated[list[float], "Such as 1,2,4."],
) -> None:
    """Try values of one setting, and choose among them without the test set."""
    options.reproduce("sweep", setting=setting, values=values)


@command()
def redraw(
    path: Annotated[Path, "A folder of results, or one result's JSON file."], *, look: LookOptions
) -> None:
    """Write saved results' tables and figures again, without training."""
    from fsr.experiments import result

    for section in result.redraw(path, look.open()):
        files = (f"{one.stem.name}.pdf" for one in section.pictures if one.stem)
        print(f"{section.title}: {', '.join(files)}")
