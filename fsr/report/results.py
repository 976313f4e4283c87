"""Write any result of an experiment."""

from dataclasses import replace

from fsr.experiments.comparison import Comparison
from fsr.experiments.plans import Result
from fsr.experiments.sweep import Sweep
from fsr.experiments.timing import Timing
from fsr.experiments.unseen import Unseen
from fsr.report.comparison import write_comparison
from fsr.report.folder import ResultsFolder
from fsr.report.page import Section
from fsr.report.sweep import write_sweep
from fsr.report.timing import write_timing
from fsr.report.unseen import write_unseen

_VARIANTS = {"free": "free network", "time": "split by time", "improved": "improved"}


def write_result(result: Result, folder: ResultsFolder) -> Section:
    match result:
        case Comparison():
            section = write_comparison(result, folder)
        case Unseen():
            section = write_unseen(result, folder)
        case Sweep():
            section = write_sweep(result, folder)
        case Timing():
            section = write_timing(result, folder)
    variants = [_VARIANTS[word] for word in result.name.split("-") if word in _VARIANTS]
    return replace(section, title=", ".join([section.title, *variants]))
