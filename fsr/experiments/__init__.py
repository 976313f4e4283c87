"""The paper's tables, as declarations over one runner. Each call here checks, runs and writes."""

from fsr.experiments.evaluation import evaluate
from fsr.experiments.output import Output
from fsr.experiments.reproduction import reproduce
from fsr.experiments.static_letters import reproduce_table7

__all__ = ["Output", "evaluate", "reproduce", "reproduce_table7"]
