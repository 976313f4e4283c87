"""The public face of training and recognition."""

from fsr.models.annotating import save_words
from fsr.models.recognizer import Recognizer

__all__ = ["Recognizer", "save_words"]
