import pytest

from fsr.corpus.records import Corpus, Recording
from fsr.recognizer import Recognizer
from fsr.synthetic import spell
from tests.brief import BRIEF


@pytest.fixture(scope="package")
def corpus():
    """Whole words only, by two synthetic signers. Nobody spells L-W, W-L or a doubled letter."""
    words = ["ALB", "BAW", "WAL", "LAB", "BWA", "ABL", "WBA"]
    recordings = (
        Recording(f"{signer}/{word}", signer, tuple(word), "train", spell(tuple(word), signer))
        for signer in ("I", "III")
        for word in words
    )
    return Corpus("synthetic words", tuple(recordings), synthetic=True)


@pytest.fixture(scope="package")
def recognizer(corpus):
    return Recognizer.train(corpus, settings=BRIEF)


@pytest.fixture(scope="package")
def model_path(recognizer, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.fsr"
    recognizer.save(path)
    return path
