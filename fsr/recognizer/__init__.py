"""The Python API for training and recognition, with streams."""

from fsr.recognizer.recognizer import Recognizer

__all__ = ["Recognizer"]
