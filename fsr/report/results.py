"""Write any result of an experiment."""

from pathlib import Path
from types import ModuleType

from fsr.evaluation import published
from fsr.evaluation.results import Comparison, LearningCurve, Timing, Unseen
from fsr.evaluation.sweep import Sweep
from fsr.report import comparison, learning, sweep, unseen
from fsr.report.files import write_table
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.tables import Row, Table

Content = Comparison | LearningCurve | Unseen | Sweep | Timing
VIEWS: dict[type, ModuleType] = {
    Comparison: comparison,
    LearningCurve: learning,
    Sweep: sweep,
    Unseen: unseen,
}
"""Each has `show`. All but the last also have `save`, `table`, `details` and `draw`."""

_A_FRAME = "Hand and features of a frame"
_PUBLISHED_TIMES = Table(
    f"Published in the paper's Section 3.3, measured on {published.AUTHORS_RECORDINGS} "
    f"with {published.TIMING_MACHINE}.",
    ["Work", "Milliseconds"],
    [[_A_FRAME, published.MILLISECONDS_A_FRAME], ["A sequence", published.MILLISECONDS_A_SEQUENCE]],
)


def write_result(result: Content, folder: ResultsFolder, home: Path = Path()) -> Section:
    """Its data, and then its tables and figures."""
    match result:
        case Unseen():
            return unseen.write(result, folder, home)
        case Timing():
            return _write_timing(result, folder)
    VIEWS[type(result)].save(result, folder)
    return show_result(result, folder)


def show_result(result: Content, folder: ResultsFolder) -> Section:
    """Its tables and figures alone."""
    section: Section = VIEWS[type(result)].show(result, folder)
    return section


def _write_timing(timing: Timing, folder: ResultsFolder) -> Section:
    folder.write_record(timing.name.stem, {"frames": timing.frames, "sequences": timing.sequences})
    rows: list[Row] = [[_A_FRAME, None, timing.a_frame]]
    for vocabulary, times in timing.a_sequence.items():
        work = f"A sequence, {vocabulary.phrase}"
        rows += [[work, system, time] for system, time in times.items()]
    frames = (
        f"Means over {timing.frames} frames already in memory."
        if timing.frames
        else "The corpus holds ready features, so no frames were timed."
    )
    sequences = (
        f"The {folder.provenance['engine']['name']} engine decoded {timing.sequences} sequences "
        "in one batch. Other work on the machine lengthens these times."
    )
    caption = f"Time on one core of this machine. {folder.origin.source}"
    header, notes = ["Work", "System", "Milliseconds"], [frames, sequences]
    lower = [title.lower() for title in header]
    table = Table(caption, header, rows, (), notes, 2, lower, folder.origin.caveats)
    write_table(table, folder.path / timing.name.stem, [_PUBLISHED_TIMES], folder.origin.corpus)
    return Section(timing.name.title, [table, _PUBLISHED_TIMES])
