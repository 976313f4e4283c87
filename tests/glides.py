"""Made-up feature tracks: each letter is a point, and a transition glides between two."""

from itertools import pairwise, permutations

import numpy as np

from fsr.recognizer.examples import Example


class Glides:
    def __init__(self, alphabet="ABC", width=4, noise=0.08, seed=0):
        self.alphabet, self.noise = tuple(alphabet), noise
        self.random = np.random.default_rng(seed)
        self.points = {letter: self.random.random(width) for letter in self.alphabet}

    def track(self, word, frames=(10, 16)):
        parts = []
        for first, second in pairwise(word if len(word) > 1 else [*word, *word]):
            progress = np.linspace(-0.4, 1.4, self.random.integers(*frames)).clip(0, 1)[:, None]
            parts.append(self.points[first] * (1 - progress) + self.points[second] * progress)
        clean = np.concatenate(parts)
        return (clean + self.random.normal(0, self.noise, clean.shape)).astype(np.float32)

    def examples(self, words=None, takes=5, signer="I"):
        words = permutations(self.alphabet, 2) if words is None else words
        return [Example(signer, tuple(w), self.track(w)) for w in words for _ in range(takes)]
