"""Models are passed on, so they hold nobody's hand and nobody's name."""

from dataclasses import replace

import numpy as np
import pytest

from fsr.prepare.opening import open_corpus
from fsr.recognizer import Recognizer
from fsr.synthetic import spell

LETTERS = "ALW"


@pytest.fixture(scope="module")
def stills(tmp_path_factory):
    folder = tmp_path_factory.mktemp("JoLetters")
    for letter in LETTERS:
        np.save(folder / f"{letter}.npy", spell(letter).as_landmarks().landmarks()[5:6])
    rows = "".join(f"{letter}.npy,Jo,{letter},train\n" for letter in LETTERS)
    (folder / "manifest.csv").write_text(f"path,signer,label,split\n{rows}")
    return open_corpus(folder)


def test_a_letter_s_only_still_is_not_in_the_file(stills, tmp_path):
    recognizer = Recognizer.train(stills, settings={"improved": {"steps": 10}})
    recognizer.save(tmp_path / "model.fsr")
    front_end = recognizer.input_for(stills.description).front_end
    shapes = np.vstack([front_end.store.extract(one.source)[:, :63] for one in stills.recordings])
    apart = np.linalg.norm(shapes - np.roll(shapes, 1, axis=0), axis=1).min()
    with np.load(tmp_path / "model.fsr") as arrays:
        kept = [one.reshape(-1, 63) for one in arrays.values() if one.shape[-1:] == (63,)]
        assert b"Jo" not in arrays["card"].tobytes()
    assert np.linalg.norm(np.vstack(kept)[:, None] - shapes, axis=2).min() > 0.2 * apart


@pytest.mark.parametrize(
    ("signer", "name", "is_kept"),
    [("Jo", "jo-2", False), ("李", "李的字母", False), ("s1", "letters", True)],
)
def test_the_card_names_no_signer(stills, signer, name, is_kept):
    recordings = tuple(replace(one, signer=signer) for one in stills.recordings)
    corpus = replace(stills, name=name, recordings=recordings)
    card = Recognizer.train(corpus, recipe="paper").card
    assert card.corpus == (name if is_kept else "recordings of 1 signer")
