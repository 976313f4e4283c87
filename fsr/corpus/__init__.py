"""Files to recordings. Depth leaves here in metres."""

from fsr.corpus.description import CorpusDescription
from fsr.corpus.files import open_source
from fsr.corpus.governing import describe
from fsr.corpus.manifest import open_corpus
from fsr.text.lexicon import read_lexicon

__all__ = ["CorpusDescription", "describe", "open_corpus", "open_source", "read_lexicon"]
