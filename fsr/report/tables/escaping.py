"""Any text as LaTeX that prints it, with no package loaded."""

import re
import unicodedata


def _in_t1(command: str) -> str:
    """For signs that LaTeX's default font encoding lacks."""
    return rf"{{\fontencoding{{T1}}\selectfont{command}}}"


_COMMANDS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After the line break that ends a row, these would be read as its arguments.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': _in_t1(r"\textquotedbl"),
    "−": "$-$",
    "γ": r"$\gamma$",
    **{
        letter: _in_t1(rf"\k{{{base}}}")
        for letter, base in zip("ĄąĘęĮįŲų", "AaEeIiUu", strict=True)
    },
    **{
        letter: _in_t1(f"\\{name}")
        for letter, name in zip(
            "ÐðÞþĐđŊŋ", ["DH", "dh", "TH", "th", "DJ", "dj", "NG", "ng"], strict=True
        )
    },
}
# What pdfLaTeX reads as UTF-8 by itself: most Latin letters, and common punctuation.
_KNOWN = re.compile(r"(?![ĦħĸĿŀŉŦŧ])[ -~À-žȘ-ț–—‘’“”…°±§·]")


def escape_latex(text: str) -> str:
    r"""Other scripts print under XeLaTeX and LuaLaTeX; pdfLaTeX shows their code points.

    >>> print(escape_latex("R&D_1: 95%"))
    R\&D\_1: 95\%
    """
    one_line = " ".join(unicodedata.normalize("NFC", text).split())
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(map(_escape_character, one_line)))


def _escape_character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if _KNOWN.match(character):
        return character
    code_point = f"(U+{ord(character):04X})"
    if not character.isprintable():
        return code_point
    return rf"\ifdefined\Umathchar {character}\else{code_point}\fi{{}}"
