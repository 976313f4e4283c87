"""The paper's tables, as declarations over one runner. Each call here checks, runs and writes."""

from fsr.experiments.api import reproduce, reproduce_table7
from fsr.experiments.output import Output
from fsr.experiments.saved_model import evaluate

__all__ = ["Output", "evaluate", "reproduce", "reproduce_table7"]
