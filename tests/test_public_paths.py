"""Import paths that a release's manual has shown."""

from pkgutil import resolve_name

import pytest

PATHS = """
air.benchmarks:open_benchmark_data air.data:open_dataset air.evaluation:accuracy
air.evaluation:evaluate air.model:AirModel air.reproduction:run_evaluation air.training:train
corpus:read_lexicon experiments:Output experiments:evaluate experiments:reproduce
features.names:PAPER_FEATURES features.names:select features.paper:PaperExtractor
features.tracks:extract_track features.tracks:hand_frames hand.settings:HandSettings
hand.tracker:HandTracker htk.export:read_model_set io.htk.model_parser:read_model_file
recognizer:Recognizer report.tables:as_text synthetic:session synthetic:spell
synthetic:synthetic_corpus tracking:HandFollower tracking:open_networks workers:Workers
"""


@pytest.mark.parametrize("path", PATHS.split())
def test_it_still_leads_to_its_name(path):
    if path.startswith("air"):
        pytest.importorskip("torch")
    assert resolve_name(f"fsr.{path}")
