"""Tasks that run experiments and write their tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Le

from fsr.cli.command import command
from fsr.cli.engines import EngineOptions
from fsr.cli.options import CorpusOptions, OutputOptions, SettingsFile, WorkerOptions, show_inferred
from fsr.cli.recognition import LanguageOptions, ModelCode, ModelFile

if TYPE_CHECKING:
    from fsr.corpus.records import Corpus
    from fsr.report.page import Section

Network = Literal["dictionary", "free"]
Table7Split = Annotated[
    Literal["signer", "time"],
    "For Table 7: signer (default) leaves each one out; time tests on each one's later frames.",
]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    recipe: Annotated[
        tuple[str, ...],
        "paper, one topology such as B2, improved, or your class as FILE.py:NAME. Write TITLE= "
        "before it to name it. Default: paper, but improved for cross-validate.",
    ] = ()
    descriptor: Annotated[
        tuple[str, ...], "Your function from a hand to its features, as FILE.py:NAME."
    ] = ()
    seeds: Annotated[int, "Repeat with so many seeds, and give their spread.", Ge(1), Le(100)] = 1
    settings: SettingsFile = None
    output: OutputOptions
    workers: WorkerOptions

    def call(self, function: Any, *arguments: Any, **keywords: Any) -> Any:
        keywords |= {"descriptor": self.descriptor, "seeds": self.seeds}
        keywords |= {"recipe": self.recipe} if self.recipe else {}
        keywords |= {"settings": self.settings, "output": self.output.open()}
        with self.workers.open() as workers:
            return function(*arguments, **keywords, workers=workers)


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions:
    corpus: CorpusOptions
    lexicon: Annotated[Path | None, "Dictionary, one word a line (default: the test words)."] = None
    engine: EngineOptions
    run: RunOptions

    def reproduce(self, what: str, **keywords: Any) -> None:
        from fsr.experiments import reproduce

        keywords |= {"engine": self.engine.open(), "lexicon": self.lexicon}
        corpus = self.corpus.open(workers=self.run.workers)
        sections = self.run.call(reproduce, what, corpus, **keywords)
        show(sections, self.run.output.out, corpus, in_full=what != "all")


@command()
def reproduce_table2(options: ExperimentOptions) -> None:
    """Each eigenvalue descriptor on its own (Table 2)."""
    options.reproduce("table2")


@command()
def reproduce_table3(options: ExperimentOptions) -> None:
    """Combinations of descriptors (Table 3)."""
    options.reproduce("table3")


@command()
def reproduce_table4(options: ExperimentOptions) -> None:
    """Letter rates without a dictionary (Table 4)."""
    options.reproduce("table4")


@command()
def reproduce_table5(options: ExperimentOptions) -> None:
    """Word accuracy with the dictionary (Table 5)."""
    options.reproduce("table5")


@command()
def cross_validate(
    options: ExperimentOptions,
    *,
    folds: Annotated[
        int | None, "Put the signers into so many groups (default: each on their own).", Ge(2)
    ] = None,
    network: Annotated[
        Network | None, "free or dictionary (default: free, unless --lexicon is given)."
    ] = None,
    keep_models: Annotated[bool, "Also save each fold's model, for `fsr inspect`."] = False,
) -> None:
    """Test every recording on a model trained on all the other signers."""
    options.reproduce(
        "cross-validate", recipe="improved", folds=folds, network=network, keep_models=keep_models
    )


@command("reproduce-table6")
def leave_one_out(
    options: ExperimentOptions,
    *,
    network: Annotated[
        Network, "dictionary (default), or free for spelling without one."
    ] = "dictionary",
) -> None:
    """Test each signer on models trained without them (Table 6)."""
    options.reproduce("table6-free" if network == "free" else "table6")


@command()
def reproduce_table7(
    *,
    data: Annotated[Path, "The dataset5 folder of Pugeault and Bowden's ASL frames."],
    split: Table7Split = "signer",
    run: RunOptions,
) -> None:
    """Isolated ASL letters with an SVM (Table 7)."""
    from fsr import experiments

    show([run.call(experiments.reproduce_table7, data, split=split)], run.output.out)


@command()
def sweep_states(options: ExperimentOptions) -> None:
    """Search 2 to 13 states for each topology and network."""
    options.reproduce("sweep-states")


@command()
def reproduce_timing(options: ExperimentOptions) -> None:
    """Time a frame's features and a sequence's recognition on one core."""
    options.reproduce("timing")


@command()
def reproduce_all(
    options: ExperimentOptions,
    *,
    data: Annotated[Path | None, "The dataset5 folder, for Table 7 (default: skip it)."] = None,
    split: Table7Split = "signer",
) -> None:
    """Run every experiment, and write one HTML report."""
    options.reproduce("all", table7=(data, split) if data else None)


@command()
def draw_method(
    *,
    source: CorpusOptions,
    lexicon: Annotated[Path | None, "Word list, one a line (default: the test labels)."] = None,
    run: RunOptions,
) -> None:
    """Draw the alphabet, a transition, segmentation, topologies and networks (Figures 1 to 6)."""
    from fsr.experiments import reproduce

    corpus = source.open(workers=run.workers)
    (section,) = run.call(reproduce, "method", corpus, lexicon=lexicon, engine="builtin")
    for picture in section.pictures:
        assert picture.stem
        print(f"{run.output.out / picture.stem.name}.pdf: {picture.caption}")
    if section.remark:
        print(section.remark)


@command()
def evaluate(
    *,
    model: ModelFile,
    recipe: ModelCode = None,
    source: CorpusOptions,
    language: LanguageOptions,
    engine: EngineOptions,
    output: OutputOptions,
    workers: WorkerOptions,
) -> None:
    """Score a saved model on a corpus's test split."""
    from fsr import experiments

    recognizer, opened = language.load(model, recipe), engine.open()
    corpus = source.open(recognizer.card.description, workers)
    with workers.open() as pool:
        section = experiments.evaluate(
            recognizer, corpus, engine=opened, output=output.open(), workers=pool
        )
    show([section], output.out, corpus)


def show(
    sections: Sequence["Section"],
    folder: Path,
    corpus: "Corpus | None" = None,
    in_full: bool = True,
) -> None:
    """The first section in brief and the others' main tables, and then the files to open."""
    from fsr.report.tables import as_texts

    first = sections[0] if in_full else None
    shown = [one.brief if one is first else one.tables[:1] for one in sections]
    texts = iter(as_texts([table for tables in shown for table in tables]))
    for section, tables in zip(sections, shown, strict=True):
        remarks = [f"{section.remark}\n"] if section.remark else []
        print(section.title, *remarks, *islice(texts, len(tables)), sep="\n")
    if corpus:
        show_inferred(corpus.description, corpus.inferred)
    if not first:
        print(f"Each of its tables and figures also has files of its own in {folder}.")
        return
    print("Files to open:")
    for name, content in first.files.items():
        print(f"  {folder / name}{' ' * (max(map(len, first.files)) - len(name))}   {content}")
    print("The table is also there as .csv and .tex.")
