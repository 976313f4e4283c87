"""Tasks that exchange templates and models with HTK's users."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fsr.cli.command import command
from fsr.cli.options import CorpusOptions, ModelOutput, WorkerOptions
from fsr.core.errors import FsrError
from fsr.core.phrases import counted, some_of
from fsr.core.storage import recover, together

if TYPE_CHECKING:
    from fsr.hmm.grammar import Grammar
    from fsr.models.hmm_model import HmmModel
    from fsr.models.model_file import ModelCard


@command()
def copy_templates(*, out: Annotated[Path, "New folder for the copies."]) -> None:
    """Copy HTK's prototypes and grammars, to edit them and give them to --templates."""
    from fsr.hmm.htk.template_files import read_templates

    _require_new(out)
    with together(out) as draft:
        read_templates().write(draft)
    print(f"Wrote htk_templates/ and grammars/ to {out}. Give that folder to --templates.")


@command()
def export_htk_training(
    *,
    model: Annotated[Path, "Model file, from train."],
    source: CorpusOptions,
    out: Annotated[Path, "New folder for HERest's files."],
    workers: WorkerOptions,
) -> None:
    """Write a model and a corpus's train split as HTK files, for HHEd and HERest."""
    from fsr.models.examples import load_examples
    from fsr.models.htk_exchange import export_training
    from fsr.models.inputs import ModelInput
    from fsr.prepare.checks import require_usable

    _require_new(out)
    card, trained, _ = _read(model)
    corpus = source.open(card.description, workers)
    model_input = ModelInput(card, trained, corpus.description)
    model_input.require_suitable()
    with workers.open() as pool:
        require_usable(corpus, card.settings, pool)
        recordings = corpus.split("train")
        examples = load_examples(
            recordings, model_input.front_end, card.fps, pool, model_input.select
        )
    with together(out) as draft:
        count = export_training(card, trained, examples, draft)
    data = counted(len(examples), f"{'synthetic ' if corpus.synthetic else ''}recording")
    print(f"Wrote the models and {count:,} of {data} to {out}; `sh reestimate.sh` runs HERest.")


@command()
def import_htk(
    path: Annotated[Path, "HTK's model file, as text or binary."],
    *,
    model: Annotated[Path, "Model file from which the HMMs were exported."],
    model_list: Annotated[Path | None, "HTK's model list, if whole models are tied."] = None,
    output: ModelOutput,
) -> None:
    """Make a model file from HMMs that HHEd or HERest has changed."""
    from fsr.hmm.htk.names import htk_name
    from fsr.models.htk_exchange import import_models
    from fsr.models.model_file import write_model

    card, before, grammar = _read(model)
    card, after = import_models(card, before, path, model_list)
    with output.claim():
        write_model(output.out, card, after, grammar)
    if lost := sorted(set(before.hmms.units) - set(after.hmms.units)):
        print(
            f"warning: {path} lacks {some_of(list(map(htk_name, lost)))}, which {model} has. "
            "If whole models are tied, add --model-list.",
            file=sys.stderr,
        )
    print(f"Wrote {output.out}: {model} with {counted(len(after.hmms.units), 'HMM')} from {path}.")


def _read(path: Path) -> "tuple[ModelCard, HmmModel, Grammar]":
    from fsr.models.model_file import read_model

    card, model, grammar = read_model(path)
    return card, model.as_hmms(), grammar


def _require_new(folder: Path) -> None:
    recover(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FsrError(f"{folder} exists and is not an empty folder. Choose a new one.")
