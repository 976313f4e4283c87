"""Users' names, wherever they are shown."""

import unicodedata


def one_line(text: str) -> str:
    """With no line break, and no control code for a terminal to obey."""
    return "".join(sign if sign.isprintable() else " " for sign in text).strip()


def alphabetically(symbol: str) -> str:
    """A letter with a mark follows its plain form. Unicode does not decompose Ł."""
    return unicodedata.normalize("NFD", symbol).replace("Ł", "L\N{COMBINING SHORT SOLIDUS OVERLAY}")
