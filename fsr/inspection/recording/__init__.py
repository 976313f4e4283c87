"""Look into one recording."""

from fsr.inspection.recording.findings import inspect_recording
from fsr.inspection.recording.picture import draw_inspection
from fsr.inspection.recording.subject import open_subject

__all__ = ["draw_inspection", "inspect_recording", "open_subject"]
