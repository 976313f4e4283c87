"""The public face of parallel work, on threads or on a cluster."""

from fsr.core.workers import Workers

__all__ = ["Workers"]
