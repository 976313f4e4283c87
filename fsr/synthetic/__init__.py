"""A simulated signer and sensor that yield a corpus."""

from fsr.synthetic.protocol import synthetic_corpus, varied_corpus
from fsr.synthetic.sources import idle, session, spell

__all__ = ["idle", "session", "spell", "synthetic_corpus", "varied_corpus"]
