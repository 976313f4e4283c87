"""Look into one recording."""

from fsr.inspection.recording.findings import inspect_recording, open_subject
from fsr.inspection.recording.picture import draw_inspection

__all__ = ["draw_inspection", "inspect_recording", "open_subject"]
