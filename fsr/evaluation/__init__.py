"""Metrics, intervals and result records."""
