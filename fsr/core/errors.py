"""The error that users see."""


class FsrError(Exception):
    """Bad input or a missing tool. The message names it, what was found, and what to do."""
