"""The examples in the manual."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def examples(page, language):
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
