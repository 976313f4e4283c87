"""Fingerspelling recognition from depth frames, and air-written numerals."""

__version__ = "0.1.0"
