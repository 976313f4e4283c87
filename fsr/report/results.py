"""Write any result of an experiment."""

from fsr.evaluation.results import Comparison, Timing, Unseen
from fsr.evaluation.sweep import Sweep
from fsr.report.comparison import write_comparison
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.sweep import write_sweep
from fsr.report.timing import write_timing
from fsr.report.unseen import write_unseen

Result = Comparison | Unseen | Sweep | Timing


def write_result(result: Result, folder: ResultsFolder) -> Section:
    match result:
        case Comparison():
            return write_comparison(result, folder)
        case Unseen():
            return write_unseen(result, folder)
        case Sweep():
            return write_sweep(result, folder)
        case Timing():
            return write_timing(result, folder)
