"""Fingerspelling recognition from depth frames or hand landmarks, and air-written numerals."""

__version__ = "0.3.0.dev0"
