"""The error that users see."""


class FsrError(Exception):
    """Bad input or a missing tool. The message names it, what was found, and what to do."""


class QuestionError(FsrError):
    """The files leave a doubt. The message names the key of `corpus.toml` that settles it."""
