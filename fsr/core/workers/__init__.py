"""Parallel work, on threads or on a cluster."""

from fsr.core.workers.pool import Workers

__all__ = ["Workers"]
