"""Each air model was trained on synthetic strokes by the release that its folder is named after.

To keep the file small, its weights were rounded and the archive deflated. That release then gave
the answer.
"""

import json
from pathlib import Path

import pytest

pytest.importorskip("torch")


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("*.*.*/air")), ids=lambda folder: folder.parent.name
)
def test_a_stored_air_model_gives_the_answer_that_it_gave(fsr, folder):
    now = fsr("air-recognize --json --model", folder / "model.npz", folder / "stroke.csv").out
    then = (folder / "answer.json").read_text("utf-8")
    assert json.loads(now)["text"] == "2"
    assert json.loads(now) == json.loads(
        then, parse_float=lambda x: pytest.approx(float(x), abs=1e-3)
    )
