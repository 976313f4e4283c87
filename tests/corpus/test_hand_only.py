import numpy as np
import pytest

from fsr.corpus.camera import KINECT2
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.depth.hand.tracker import HandTracker
from fsr.prepare.opening import open_corpus
from fsr.synthetic import spell
from tests import writers as w
from tests.corpus import scenes as s
from tests.corpus.scenes import open_source


@pytest.fixture(scope="module")
def frames():
    """In millimetres: a scene, its hand alone, and all that is nearly as near."""
    scene = np.rint(next(spell("LA").frames()) * 1000).astype(np.uint16)
    found = HandTracker(KINECT2, HandSettings()).segment(s.metres(scene))
    rows, columns = np.nonzero(found.hand & (found.depth > 0))
    mask = np.zeros(scene.shape, bool)
    mask[rows + found.offset[0], columns + found.offset[1]] = True
    hand = scene * mask
    return {"scene": scene, "hand": hand, "arm": hand | np.roll(hand, np.ptp(rows), axis=0)}


def points_of(source):
    *_, frame = source.frames()
    return HandTracker(source.camera, HandSettings(), source.segmented).points(frame)


def test_depth_of_the_hand_alone_keeps_all_its_pixels(tmp_path, frames):
    hand = frames["hand"]
    np.save(tmp_path / "a.npy", [0 * hand] * 9 + [hand] * 3)
    for path in tmp_path / "a.npy", w.pngs(tmp_path / "b", [hand] * 2):
        assert len(points_of(open_source(path))) == np.count_nonzero(hand)
    cut = points_of(open_source(path, s.described(segmented=False)))
    assert len(cut) < np.count_nonzero(hand)


def test_anything_more_than_a_hand_is_segmented(tmp_path, frames):
    speck = frames["hand"].copy()
    speck[0, 0] = 3000
    wall = np.full((40, 40), 800, np.uint16)
    for number, frame in enumerate([frames["scene"], frames["arm"], speck, wall]):
        assert not s.open_crops(w.pngs(tmp_path / str(number), [frame])).segmented


def test_a_corpus_is_read_alike_and_tells_its_models(tmp_path, frames):
    for name, frame in frames.items():
        w.pngs(tmp_path / name, [frame])
    manifest = "path,signer,label,split\nhand,I,AB,train\n"
    for text, segmented in {manifest: True, f"{manifest}arm,I,AB,test": False}.items():
        (tmp_path / "manifest.csv").write_text(text)
        corpus = open_corpus(tmp_path)
        assert {one.source.segmented for one in corpus.recordings} == {segmented}
        assert corpus.description.segmented == segmented
