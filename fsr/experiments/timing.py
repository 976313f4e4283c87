"""How long one core takes for a frame's features and for a sequence's recognition (§3.3)."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from time import perf_counter

from fsr.core.workers import Workers
from fsr.corpus.records import Recording
from fsr.evaluation import published
from fsr.evaluation.results import Heading, Name, Point, Scoresheet, Vocabulary
from fsr.experiments.experiment import Experiment, Plan, Trial
from fsr.experiments.runner import Outcomes
from fsr.frontends.base import FrontEnd
from fsr.models.examples import load_examples
from fsr.report.files import write_table
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.tables import Row, Table

_RECORDINGS_FOR_FRAMES = 10
_RECORDINGS_FOR_SEQUENCES = 200
_A_FRAME = "Hand and features of a frame"
_PUBLISHED = Table(
    f"Published in the paper's Section 3.3, measured on {published.AUTHORS_RECORDINGS} "
    f"with {published.TIMING_MACHINE}.",
    ["Work", "Milliseconds"],
    [[_A_FRAME, published.MILLISECONDS_A_FRAME], ["A sequence", published.MILLISECONDS_A_SEQUENCE]],
)


class Timing(Scoresheet):
    """It stays blank: its plan's models are timed, and their answers are not scored."""


def timing(experiment: Experiment) -> Plan:
    """Of one system. One signer's trials have it trained, and its decoding compiled."""
    (system,) = experiment.able(list(Vocabulary)).systems
    fold = experiment.fold(experiment.table_signers[:1])
    trials = {
        Point(name, vocabulary): [Trial(recipe, fold, vocabulary)]
        for vocabulary in Vocabulary
        for name, recipe in system.columns(vocabulary).items()
    }
    heading = Heading(experiment.named(Name("timing", "Timing")), caveats=system.caveats())
    return Plan(Timing(heading), trials, keeps_models=True)


def write_timing(
    plan: Plan, experiment: Experiment, outcomes: Outcomes, folder: ResultsFolder
) -> Section:
    """Measure the plan's models, and write the table."""
    corpus, recipe, one_core = experiment.corpus, plan.all_trials[0].recipe, Workers(1)
    sample = _spread(corpus.split("test"), _RECORDINGS_FOR_SEQUENCES)
    fps = recipe.working_fps(corpus.fps)
    sequences = [one.values for one in load_examples(sample, recipe.front_end, fps, one_core)]
    rows: list[Row] = []
    for point, (trial,) in plan.trials.items():
        model, grammar = outcomes.fitted(trial).model, experiment.grammar(trial.vocabulary, "test")
        assert model
        taken = _milliseconds(model.with_engine(recipe.engine).decode, sequences, grammar, one_core)
        rows.append([f"A sequence, {trial.vocabulary.phrase}", point.system, taken / len(sample)])
    few = _spread(corpus.split("test"), _RECORDINGS_FOR_FRAMES)
    list(_time_frames(few[0], recipe.front_end))  # Compiles what the cache has spared so far.
    frames = [time for one in few for time in _time_frames(one, recipe.front_end)]
    notes = [
        f"Means over {len(frames)} frames already in memory."
        if frames
        else "The corpus holds ready features, so no frames were timed.",
        f"The {recipe.engine.name} engine decoded {len(sample)} sequences in one batch. Other work "
        "on the machine lengthens these times.",
    ]
    name, folder = plan.sheet.name, folder.qualified(plan.sheet.heading.caveats)
    table = Table(
        f"Time on one core of this machine. {folder.origin.source}",
        ["Work", "System", "Milliseconds"],
        [[_A_FRAME, None, fmean(frames) if frames else None], *rows],
        notes=notes,
        decimals=2,
        csv_header=["work", "system", "milliseconds"],
        caveats=folder.origin.caveats,
    )
    folder.write_record(name.stem, {"frames": len(frames), "sequences": len(sample)})
    theirs = [_PUBLISHED] * folder.origin.is_like_the_paper
    write_table(table, folder.path / name.stem, theirs, folder.origin.corpus)
    files = {f"{name.stem}.md": "the table"}
    return Section(name.title, [table, *theirs], brief=[table, *theirs], files=files)


def _spread(recordings: Sequence[Recording], most: int) -> Sequence[Recording]:
    return recordings[:: -(-len(recordings) // most)]


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return 1000 * (perf_counter() - start)


def _time_frames(recording: Recording, front_end: FrontEnd) -> Iterator[float]:
    """From a frame in memory to its features. Reading or simulating the frame is not counted."""
    frames, follower = front_end.frames(recording.source)
    return (_milliseconds(follower, frame) for frame in frames)
