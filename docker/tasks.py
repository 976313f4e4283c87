"""What `invoke` finds in the image."""

from fsr.cli import namespace

__all__ = ["namespace"]
