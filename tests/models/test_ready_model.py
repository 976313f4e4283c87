"""The synthetic signers' I, L and W are also ASL's."""

import numpy as np
import pytest

from fsr.models.model_file import READY_MODELS
from fsr.recognizer import Recognizer
from tests.landmarks.takes import points


def test_the_ready_model_is_small_and_reads_with_no_training(fsr):
    assert READY_MODELS["asl"].stat().st_size < 3e6
    np.save("clip.npy", points("ILW"))
    assert fsr("recognize clip.npy --model asl").out.split()[0] == "ILW"
    assert "--model is required" in fsr("recognize clip.npy").err


def test_it_knows_26_letters_and_adapts():
    ready = Recognizer.load("asl")
    assert "".join(sorted(ready.model.alphabet)) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    # This signer's M lies on its side, as the Polish one does.
    assert ready.recognize(points("MAL", take=1), fps=30).text != "MAL"
    adapted = ready.adapt([points(letter) for letter in "ALM"], [*"ALM"])
    assert adapted.recognize(points("MAL", take=1), fps=30).text == "MAL"


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_user_s_own_file_of_that_name_comes_first(tmp_path, monkeypatch, is_folder):
    monkeypatch.chdir(tmp_path)
    if is_folder:
        (tmp_path / "asl").mkdir()
    else:
        Recognizer.load("asl").with_dictionary(["AB"]).save("asl")
    assert hasattr(Recognizer.load("asl").grammar, "words") != is_folder
