"""Remarks that the user should see, though the work goes on."""

import logging
from functools import cache


@cache
def say_once(message: str) -> None:
    logging.getLogger(__name__).warning("%s", message)
