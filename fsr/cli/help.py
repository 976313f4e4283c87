"""A task's help. invoke's own shows no positional arguments, and calls every value a string."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from inspect import Parameter, getdoc
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from invoke import Argument, Program, Task

_TYPES = {Path: "PATH", int: "INTEGER", float: "NUMBER", str: "TEXT"}
_INDENT, _WIDEST = 26, 100


class TypedTask(Task):
    options: Sequence[Parameter] = ()

    def get_arguments(self, *args: Any, **kwargs: Any) -> list[Argument]:
        arguments = super().get_arguments(*args, **kwargs)
        several = [one.name for one in self.options if is_positional(one) and is_repeated(one)]
        count = _count_positional(self.name.replace("_", "-"), arguments) if several else 0
        return [_Several(one, count) if one.name in several else one for one in arguments]


class _Several(Argument):
    """invoke gives a word to a positional argument for as long as that has no value."""

    def __init__(self, single: Argument, count: int) -> None:
        super().__init__(names=single.names, help=single.help, positional=True)
        self._count, self._words = count, list[str]()

    @property
    def value(self) -> list[str] | None:
        return self._words if len(self._words) >= self._count else None

    @value.setter
    def value(self, word: str) -> None:
        self.raw_value = word
        self._words.append(word)


def _count_positional(task: str, arguments: Sequence[Argument]) -> int:
    """The words after the task's name that are neither an option nor an option's value."""
    takers = {f"--{name}" for one in arguments if one.takes_value for name in one.names}
    words, count = iter(sys.argv[sys.argv.index(task) + 1 :] if task in sys.argv else ()), 0
    for word in words:
        if word in takers:
            next(words, None)
        count += not word.startswith("-")
    return count


def use_typed_help() -> None:
    """`invoke` makes its own Program, so the class is the only place to reach."""
    theirs = Program.print_task_help

    def print_task_help(program: Program, name: str) -> None:
        if isinstance(task := program.collection[name], TypedTask):
            print_help(program.called_as, task)
        else:
            theirs(program, name)

    Program.print_task_help = print_task_help  # type: ignore[assignment, method-assign]


def help_width() -> int:
    return min(max(shutil.get_terminal_size().columns, 60), _WIDEST)


def print_help(program: str, task: TypedTask) -> None:
    width = help_width()
    needed = [one for one in task.options if one.default is Parameter.empty or is_positional(one)]
    usage = [flag_of(one) if is_positional(one) else _with_value(one) for one in needed]
    print("Usage:", program, task.name.replace("_", "-"), *usage, "[OPTIONS]\n")
    print(textwrap.fill(getdoc(task.body) or "", width))
    for title, is_argument in (("Arguments", True), ("Options", False)):
        if own := [one for one in task.options if is_positional(one) == is_argument]:
            print(f"\n{title}:")
            for option in own:
                print(_entry(option, width))


def is_positional(option: Parameter) -> bool:
    return option.kind is not Parameter.KEYWORD_ONLY and (
        option.default is Parameter.empty or is_repeated(option)
    )


def is_repeated(option: Parameter) -> bool:
    return any(get_origin(part) is tuple for part in _parts(option.annotation))


def is_listed(option: Parameter) -> bool:
    return any(get_origin(part) is list for part in _parts(option.annotation))


def flag_of(option: Parameter) -> str:
    return option.name.upper() if is_positional(option) else f"--{option.name.replace('_', '-')}"


def _entry(option: Parameter, width: int) -> str:
    may_repeat = is_repeated(option) and not is_positional(option)
    text = option.annotation.__metadata__[0] + " May be repeated." * may_repeat
    left, margin = (
        f"  {flag_of(option) if is_positional(option) else _with_value(option)}",
        " " * _INDENT,
    )
    lines = textwrap.fill(text, width, initial_indent=margin, subsequent_indent=margin)
    return left + lines[len(left) :] if len(left) < _INDENT - 1 else f"{left}\n{lines}"


def _with_value(option: Parameter) -> str:
    parts = list(_parts(option.annotation))
    choices = [str(x) for part in parts if get_origin(part) is Literal for x in get_args(part)]
    value = "|".join(choices) or next((_TYPES[part] for part in parts if part in list(_TYPES)), "")
    return f"{flag_of(option)} {value}{',...' * is_listed(option)}".rstrip()


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
