import pickle
import subprocess
import sys
from collections import Counter
from itertools import pairwise

from fsr.synthetic import spell, synthetic_corpus


def takes(corpus, split):
    return Counter((recording.signer, recording.letters) for recording in corpus.split(split))


def test_the_corpus_follows_the_papers_protocol():
    corpus = synthetic_corpus()
    assert corpus.synthetic and "synthetic" in corpus.name
    assert "".join(corpus.alphabet) == "ABCEILMNOPRSTUWY"
    assert corpus.recordings[0].id == "train/I/AB/0"
    assert corpus.signers("train") == ["I", "II", "III"]
    assert corpus.signers("test") == ["I", "II", "III", "IV"]
    assert Counter(takes(corpus, "train").values()) == {5: 240 * 3}
    assert Counter(takes(corpus, "test").values()) == {10: 20 * 4}


def test_dev_has_other_signers_and_other_words_with_every_letter():
    corpus = synthetic_corpus()
    words = corpus.words("dev")
    assert not set(corpus.signers("dev")) & set(corpus.signers("test"))
    assert not set(words) & set(corpus.words("test"))
    assert {letter for word in words for letter in word} == set(corpus.alphabet)
    assert all(first != second for word in words for first, second in pairwise(word))


def test_the_quick_corpus_is_a_coherent_part_of_the_full_one():
    quick, full = synthetic_corpus(quick=True), synthetic_corpus()
    assert "synthetic" in quick.name and quick.name != full.name
    assert {(r.id, r.source) for r in quick.recordings} < {
        (r.id, r.source) for r in full.recordings
    }
    trained = takes(quick, "train")
    for split in ("test", "dev"):
        assert quick.signers(split) == full.signers(split)
        assert len(quick.words(split)) >= 5
        needed = {pair for word in quick.words(split) for pair in pairwise(word)}
        assert all(trained[signer, pair] >= 3 for signer in ("I", "II", "III") for pair in needed)


def test_no_two_recordings_share_a_digest():
    sources = [r.source for seed in (0, 1) for r in synthetic_corpus(seed=seed).recordings]
    sources += [spell("PO"), spell("PO", take=1), spell("PO", "II"), spell("PO", seed=1)]
    assert len({source.digest() for source in sources}) == len(sources)


def test_sources_are_small_when_pickled():
    source = synthetic_corpus(quick=True).recordings[0].source
    next(source.frames())
    pickled = pickle.dumps(source)
    assert len(pickled) < 500
    assert pickle.loads(pickled) == source


def test_building_the_corpus_does_not_import_numba():
    script = "import sys, fsr.synthetic as s; s.synthetic_corpus(); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
