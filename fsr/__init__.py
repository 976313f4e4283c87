"""Fingerspelling recognition from depth frames, and air-written numerals."""

__version__ = "0.2.0"
