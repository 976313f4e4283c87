"""Write the times of a frame and of a sequence."""

from fsr.evaluation import published
from fsr.evaluation.results import Timing
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.tables import Row, Table, write_table

_A_FRAME = "Hand and features of a frame"


def write_timing(timing: Timing, folder: ResultsFolder) -> Section:
    folder.write_record(timing.name.stem, {"frames": timing.frames, "sequences": timing.sequences})
    rows: list[Row] = [[_A_FRAME, None, timing.a_frame]]
    for vocabulary, times in timing.a_sequence.items():
        rows += [
            [f"A sequence, {vocabulary.phrase}", system, time] for system, time in times.items()
        ]
    frames = (
        f"Means over {timing.frames} frames already in memory."
        if timing.frames
        else "The corpus holds ready features, so no frames were timed."
    )
    sequences = (
        f"The {folder.provenance['engine']['name']} engine decoded {timing.sequences} sequences "
        "in one batch. Other work on the machine lengthens these times."
    )
    caption = f"Time on one core of this machine. {folder.source_note}"
    table = Table(caption, ["Work", "System", "Milliseconds"], rows, (), [frames, sequences], 2)
    theirs = Table(
        f"Published in the paper's Section 3.3, measured on {published.AUTHORS_RECORDINGS} "
        f"with {published.TIMING_MACHINE}.",
        ["Work", "Milliseconds"],
        [
            [_A_FRAME, published.MILLISECONDS_A_FRAME],
            ["A sequence", published.MILLISECONDS_A_SEQUENCE],
        ],
    )
    header = ["work", "system", "milliseconds"]
    write_table(
        table,
        folder.path / timing.name.stem,
        csv_header=header,
        appendix=[theirs],
        corpus=folder.corpus,
    )
    return Section(timing.name.title, [table, theirs])
