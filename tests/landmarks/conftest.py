import pytest

from fsr.corpus.records import Corpus, Recording
from fsr.models.settings import ImprovedSettings, Settings
from fsr.recognizer import Recognizer
from fsr.synthetic import spell, varied_corpus
from tests.brief import BRIEF

WORDS = ["ALB", "BAW", "WAL", "LAB", "BWA", "ABL", "WBA"]


@pytest.fixture(scope="session")
def landmark_recognizer():
    recordings = (
        Recording(signer + word, signer, tuple(word), "train", spell(word, signer).as_landmarks())
        for signer in ("I", "III")
        for word in WORDS
    )
    return Recognizer.train(Corpus("synthetic", tuple(recordings), synthetic=True), settings=BRIEF)


@pytest.fixture(scope="session")
def of_single_letters():
    """It knows A, L, N, O, P and S, and the moving Ą, Ł and Ó."""
    settings = Settings(improved=ImprovedSettings(steps=1500, hidden_layers=(128, 64)))
    return Recognizer.train(varied_corpus(quick=True, landmarks=True), settings=settings)


@pytest.fixture
def model(landmark_recognizer, tmp_path):
    landmark_recognizer.save(tmp_path / "landmarks.fsr")
    return tmp_path / "landmarks.fsr"
