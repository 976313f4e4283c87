"""A simulated signer and sensor that yield a corpus."""

from fsr.synthetic.protocol import synthetic_corpus
from fsr.synthetic.sources import session, spell

__all__ = ["session", "spell", "synthetic_corpus"]
