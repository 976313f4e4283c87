"""The examples in the manual."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def examples(page, language):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def tasks(page):
    """What follows `fsr` on each of the page's command lines."""
    return re.findall(r"^fsr (.*)", "".join(examples(page, "sh")), re.MULTILINE)


def latex_inputs(page):
    return re.findall(r"input{(.*)}", *examples(page, "latex"))
