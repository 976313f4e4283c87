"""Manifests, descriptions and the sources that they describe. Nothing is guessed here."""

from fsr.text.lexicon import read_lexicon

__all__ = ["read_lexicon"]
