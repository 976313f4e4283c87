"""Tasks that run the paper's experiments."""

from pathlib import Path
from typing import Annotated, Literal

from fsr.cli.command import command
from fsr.cli.experiment_runs import RunOptions, StudyOptions, show

Split = Annotated[
    Literal["signer", "time"],
    "For Table 7: signer (default) leaves each one out; time tests on each one's later frames.",
]


@command()
def reproduce_table2(options: StudyOptions) -> None:
    """Each eigenvalue descriptor on its own (Table 2)."""
    from fsr.experiments.tables import table2

    bench = options.open(paper_only="features")
    bench.report(table2(bench.study))


@command()
def reproduce_table3(options: StudyOptions) -> None:
    """Combinations of descriptors (Table 3)."""
    from fsr.experiments.tables import table3

    bench = options.open(paper_only="features")
    bench.report(table3(bench.study))


@command()
def reproduce_table4(options: StudyOptions) -> None:
    """Letter rates without a dictionary (Table 4)."""
    from fsr.experiments.study import Network
    from fsr.experiments.tables import table4
    from fsr.experiments.unseen import unseen_signers

    bench, recipe = options.open(), options.run.recipe
    unseen = unseen_signers(bench.study, recipe, [Network.FREE], in_turn=False)
    bench.report(table4(bench.study, recipe), *unseen)


@command()
def reproduce_table5(options: StudyOptions) -> None:
    """Word accuracy with the dictionary (Table 5)."""
    from fsr.experiments.study import Network
    from fsr.experiments.tables import table5
    from fsr.experiments.unseen import unseen_signers

    bench, recipe = options.open(), options.run.recipe
    unseen = unseen_signers(bench.study, recipe, [Network.DICTIONARY], in_turn=False)
    bench.report(table5(bench.study, recipe), *unseen)


@command("reproduce-table6")
def leave_one_out(
    options: StudyOptions,
    *,
    network: Annotated[
        Literal["dictionary", "free"], "dictionary (default), or free for spelling without one."
    ] = "dictionary",
) -> None:
    """Test each signer on models trained without them (Table 6)."""
    from fsr.experiments.study import Network
    from fsr.experiments.tables import table6
    from fsr.experiments.unseen import unseen_signers

    bench, recipe = options.open(), options.run.recipe
    unseen = unseen_signers(bench.study, recipe, [Network(network)], in_turn=True)
    bench.report(table6(bench.study, recipe, Network(network)), *unseen)


@command()
def reproduce_table7(
    *,
    data: Annotated[Path, "The dataset5 folder of Pugeault and Bowden's ASL frames."],
    split: Split = "signer",
    run: RunOptions,
) -> None:
    """Isolated ASL letters with an SVM (Table 7)."""
    show([run.write_table7(*run.plan_table7(data, split))])
    print(f"Tables, figures and hypotheses are in {run.out}.")


@command()
def sweep_states(options: StudyOptions) -> None:
    """Search 2 to 13 states for each topology and network."""
    from fsr.experiments.sweep import SweepPlan

    bench = options.open(paper_only="number of states")
    bench.report(SweepPlan(bench.study))


@command()
def reproduce_timing(options: StudyOptions) -> None:
    """Time a frame's features and a sequence's recognition on one core."""
    from fsr.experiments.timing import TimingPlan

    bench = options.open()
    bench.report(TimingPlan(bench.study, options.run.recipe, bench.engine))


@command()
def reproduce_all(
    options: StudyOptions,
    *,
    data: Annotated[Path | None, "The dataset5 folder, for Table 7 (default: skip it)."] = None,
    split: Split = "signer",
) -> None:
    """Run every experiment, and write one HTML report."""
    from fsr.experiments.comparison import variant_name
    from fsr.experiments.plans import plan_everything
    from fsr.inspection.method.section import FIGURE_NAMES, write_method
    from fsr.report.page import Section, tables_first, write_page

    bench, run = options.open(), options.run
    plans, reasons = plan_everything(bench.study, run.recipe, bench.engine)
    table7 = run.plan_table7(data, split) if data else None
    name = variant_name("report", run.recipe)
    sections, folder = bench.write(plans, also_claim=[name, *FIGURE_NAMES])
    if table7:
        sections.append(run.write_table7(*table7))
    else:
        reasons["Table 7"] = "It needs Pugeault and Bowden's dataset5: give its folder with --data."
    sections += [Section(title, remark=f"Not run. {reason}") for title, reason in reasons.items()]
    sections = tables_first(sections)
    show(sections, briefly=True)
    page = write_page([*sections, write_method(bench.study, folder)], name, folder)
    print(f"The report is {page}. Tables, figures and hypotheses are beside it.")
