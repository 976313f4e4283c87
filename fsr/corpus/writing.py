"""Write keys into `corpus.toml`, and leave all that a user has typed there as it is."""

from collections.abc import Mapping
from pathlib import Path

import tomlkit

from fsr.core.storage import write_atomically
from fsr.corpus.description import Keys


def write_description(
    path: Path, keys: Keys, comments: Mapping[str, str] | None = None, text: str = ""
) -> None:
    """Write `text`, which is TOML, with `keys` added."""
    document = tomlkit.parse(text)
    for key, value in keys.items():
        heading, _, name = key.rpartition(".")
        typed = next((table for table in document if table.lower() == heading), heading)
        item = tomlkit.item(list(value) if isinstance(value, tuple) else value)
        if isinstance(item, tomlkit.items.Array):
            item.multiline(len(item) > 2)
        table = document.setdefault(typed, tomlkit.table()) if heading else document
        # A comment would break a table that is written on one line.
        if comments and not isinstance(table, tomlkit.items.InlineTable):
            item.comment(comments[key])
        table[name] = item
    write_atomically(path, document.as_string().encode())
