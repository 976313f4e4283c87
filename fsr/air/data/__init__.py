"""Files to labelled strokes and scans."""

from fsr.air.data.layouts import open_dataset
from fsr.air.data.samples import Dataset, Sample, synthetic_dataset

__all__ = ["Dataset", "Sample", "open_dataset", "synthetic_dataset"]
