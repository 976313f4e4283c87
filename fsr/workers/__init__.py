"""Parallel work, on threads or on a cluster."""

from fsr.workers.pool import Workers

__all__ = ["Workers"]
