"""Synthetic landmarks."""

import numpy as np

from fsr.synthetic import spell


def points(word, signer="VI", take=0):
    return spell(word, signer, take).as_landmarks().landmarks()


def write_takes(folder, save=np.save, suffix=".npy", signers=("I", "III"), takes=4):
    """Synthetic transitions as SIGNER/LABEL_TAKE."""
    for signer in signers:
        (folder / signer).mkdir(parents=True)
        for label in "AW", "WA":
            for take in range(takes):
                save(folder / signer / f"{label}_{take}{suffix}", points(label, signer, take))
    return folder
