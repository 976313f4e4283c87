"""Copies of colour, in which the tracker finds slightly other landmarks."""

from pathlib import Path
from zlib import crc32

import cv2
import numpy as np
import pytest
from PIL import Image

from fsr.prepare.opening import open_corpus
from tests.prepare.corpora import HEADER
from tests.tracking.stand_ins import SIZE, hand, picture, write_video

COPIES = {
    "mirrored": lambda pictures: [rgb[:, ::-1] for rgb in pictures],
    "smaller": lambda pictures: [
        cv2.resize(rgb, (240, 180), interpolation=cv2.INTER_AREA) for rgb in pictures
    ],
    "trimmed and darker": lambda pictures: [np.uint8(0.9 * rgb) for rgb in pictures[5:]],
}


@pytest.fixture(autouse=True)
def jitter(networks):
    """As with the real network, any change of the pixels moves the points a little."""
    exact = networks.landmarks.network

    def shaky(rgb):
        points, presence = exact(rgb)
        errors = np.random.default_rng(crc32(rgb.tobytes())).normal(0, 0.5, points.shape)
        return np.float32(points + errors), presence

    networks.landmarks.network = shaky


def filmed(take, frames=18):
    """The room stays. The signer sits a little differently in each take."""
    room = np.random.default_rng(0).integers(100, size=(6, 8, 1), dtype=np.uint8).repeat(3, axis=2)
    room = cv2.resize(room, SIZE)
    cv2.ellipse(room, (200 + 4 * take, 200), (50, 120), 0, 0, 360, (5, 5, 5), -1)
    hands = [picture(hand(100 + n / 4, 150, turn=4 * take, reach=0.5)) for n in range(frames)]
    return [np.where((rgb == 40).all(axis=2, keepdims=True), room, rgb) for rgb in hands]


def corpus_of(name, **splits):
    for split, pictures in splits.items():
        write_video(Path(name, f"{split}.mp4"), pictures)
    rows = [f"{split}.mp4,anna,A,{split}\n" for split in splits]
    Path(name, "manifest.csv").write_text(HEADER + "".join(rows))
    return name


@pytest.mark.parametrize("copy", COPIES)
def test_check_finds_a_copy_of_a_video(fsr, copy):
    outcome = fsr("check --corpus", corpus_of("c", train=filmed(0), test=COPIES[copy](filmed(0))))
    assert outcome.status == 1 and "in both splits" in outcome.out + outcome.err


def test_another_take_in_the_same_room_is_no_leak(fsr):
    outcome = fsr("check --corpus", corpus_of("c", train=filmed(0), test=filmed(1)))
    assert outcome.status == 0 and "leak" not in outcome.out + outcome.err


def test_a_model_knows_its_videos_when_mirrored_and_when_exported(fsr):
    first = corpus_of("first", train=filmed(0))
    assert fsr("train --recipe paper --out m.fsr --corpus", first).status == 0
    corpus_of("mirrored", test=COPIES["mirrored"](filmed(0)))
    assert fsr("landmarks --out exported", corpus_of("same", test=filmed(0))).status == 0
    for corpus in "mirrored", "exported":
        assert "has learnt from 1 test" in fsr("evaluate --model m.fsr --corpus", corpus).err


def test_index_keeps_photographs_of_one_take_on_one_side(fsr):
    Path("stills/A").mkdir(parents=True)
    for number, rgb in enumerate(rgb for take in (0, 3, 6) for rgb in filmed(take, frames=5)):
        Image.fromarray(rgb).save(f"stills/A/{number}.jpg", quality=95)
    assert fsr("index stills --train {label}/{take} --test-share 0.2").status == 0
    assert [int(Path(one.id).stem) for one in open_corpus("stills").split("test")] == [
        *range(10, 15)
    ]
