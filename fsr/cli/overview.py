"""The list of tasks, grouped by what they are for, and the answer to a mistyped one."""

import re
import textwrap
from difflib import get_close_matches
from fnmatch import filter as matching
from inspect import getdoc

from invoke import Collection, Exit, ParseError, Program

from fsr.cli.help import help_width

_GROUPS = {
    "Read recordings": "recognize align live get-hand-model train adapt inspect",
    "The paper's tables": "reproduce-table4 leave-one-out reproduce-all reproduce-* *-states",
    "Test a method": "cross-validate evaluate compare learning-curve ablate sweep redraw",
    "Prepare a corpus": "index check audit landmarks features synthesize",
    "HTK": "*-htk* copy-templates",
    "Air-writing": "air-*",
}
_NAMES = 23


class Overview(Program):
    def list_flat(self) -> None:
        left = sorted(self.collection.task_names)
        for title, patterns in (_GROUPS | {"Others": "*"}).items():
            names = dict.fromkeys(name for one in patterns.split() for name in matching(left, one))
            left = [name for name in left if name not in names]
            if names:
                print(f"{title}:", *(_entry(self.collection, name) for name in names), "", sep="\n")
        print(f"`{self.binary} TASK --help` explains one.")

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            if not (unknown := re.fullmatch("No idea what '(.*)' is!", str(error))):
                raise
            word, task = unknown[1], error.context and error.context.name
            if task:
                options = self.parser.contexts[task].flag_names()
                found, advice = f"{task} takes no {word}.", f"See `{self.binary} {task} --help`."
            else:
                options = tuple(self.collection.task_names)
                found, advice = f"There is no task {word}.", f"See `{self.binary} --list`."
            near = [one for one in options if word in one] or get_close_matches(word, options, 1)
            raise Exit(
                f"error: {found} {f'Did you mean {near[0]}?' if near else advice}"
            ) from error


def _entry(collection: Collection, name: str) -> str:
    summary = (getdoc(collection[name].body) or "").partition("\n")[0]
    aliases = "".join(f" Also: {alias}." for alias in collection.task_names[name])
    first, margin = f"  {name} ".ljust(_NAMES), " " * _NAMES
    return textwrap.fill(
        summary + aliases, help_width(), initial_indent=first, subsequent_indent=margin
    )
