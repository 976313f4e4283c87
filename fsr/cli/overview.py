"""The list of tasks, grouped by what they are for, and the answer to a mistyped one."""

import re
import textwrap
from difflib import get_close_matches
from fnmatch import filter as matching
from inspect import getdoc
from pathlib import Path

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

    def print_help(self) -> None:
        """invoke's own options are for shell commands, and fsr's tasks run none through it."""
        print(f"Usage: {self.binary} TASK [OPTIONS], or {self.binary} --version\n")
        self.list_flat()

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            task = error.context.name if error.context else None
            advice = f"See `{self.binary} {f'{task} --help' if task else '--list'}`."
            if unknown := re.fullmatch("No idea what '(.*)' is!", str(error)):
                found, advice = self._unknown(unknown[1], task, advice)
            elif bare := re.match(r"Flag <Argument: ([\w-]+).* needed value", str(error)):
                found = f"--{bare[1].replace('_', '-')} needs a value."
            elif absent := re.search(r"required positional arguments: '(\w+)'", str(error)):
                found = f"{absent[1].upper()} is required."
            else:
                raise
            raise Exit(f"error: {found} {advice}") from error

    def _unknown(self, word: str, task: str | None, advice: str) -> tuple[str, str]:
        if task:
            found, options = f"{task} takes no {word}.", self.parser.contexts[task].flag_names()
        else:
            found, options = f"There is no task {word}.", tuple(self.collection.task_names)
        if "--corpus" in options and Path(word).is_dir():
            return f"{task} takes a folder only after an option.", f"Did you mean --corpus {word}?"
        near = [one for one in options if word in one] or get_close_matches(word, options, 1)
        return found, f"Did you mean {near[0]}?" if near else advice


def _entry(collection: Collection, name: str) -> str:
    summary = (getdoc(collection[name].body) or "").partition("\n")[0]
    aliases = "".join(f" Also: {alias}." for alias in collection.task_names[name])
    first, margin = f"  {name} ".ljust(_NAMES), " " * _NAMES
    return textwrap.fill(
        summary + aliases, help_width(), initial_indent=first, subsequent_indent=margin
    )
