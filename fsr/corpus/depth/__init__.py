"""Stored depth and clouds to metres, as the description says."""
