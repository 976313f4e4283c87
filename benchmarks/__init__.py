"""Measure fsr beside its peers."""
