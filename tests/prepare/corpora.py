"""Small corpora of a ball before a wall, which passes for a fist."""

import numpy as np

from tests.writers import pngs

HEADER = "path,signer,label,split\n"
KINECT2 = '[camera]\npreset = "kinect2"\n'


def ball(seed, count=6):
    """(count, 80, 80) millimetres, with noise that no other seed has."""
    rows, columns = np.indices((80, 80)) - 40
    bulge = 2 * np.sqrt(np.maximum(22**2 - rows**2 - columns**2, 0))
    noise = np.random.default_rng(seed).integers(0, 3, (count, 80, 80))
    return (np.where(bulge > 0, 800 - bulge, 3000) + noise).astype(np.uint16)


def small_corpus(folder):
    """Three takes each of AB and BA for training, and of ABA for testing."""
    rows = [
        (f"{split}/{label}/{take}", "I", label, split)
        for split, label in [("train", "AB"), ("train", "BA"), ("test", "ABA")]
        for take in range(3)
    ]
    for seed, (path, *_) in enumerate(rows):
        pngs(folder / path, ball(seed))
    (folder / "manifest.csv").write_text(HEADER + "".join(",".join(r) + "\n" for r in rows))
    (folder / "corpus.toml").write_text(KINECT2)
    return folder


def add_row(folder, row):
    with (folder / "manifest.csv").open("a") as manifest:
        manifest.write(row + "\n")
