"""Files to labelled strokes and scans."""

from fsr.air.data.layouts import open_dataset
from fsr.air.data.samples import Dataset, Sample, make_dataset, synthetic_dataset

__all__ = ["Dataset", "Sample", "make_dataset", "open_dataset", "synthetic_dataset"]
