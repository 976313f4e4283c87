"""The public face of training and recognition."""

from fsr.models.recognizer import Recognizer

__all__ = ["Recognizer"]
