"""Errors, settings, limits, files, the cache and compiled kernels."""
