"""Look into one recording."""

from fsr.report.inspection.findings import inspect_recording
from fsr.report.inspection.picture import draw_inspection
from fsr.report.inspection.subject import open_subject

__all__ = ["draw_inspection", "inspect_recording", "open_subject"]
