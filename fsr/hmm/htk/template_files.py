"""The files of `htk_templates/` and `grammars/`: ours, and any of a user's in their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path

import fsr
from fsr.core.errors import FsrError
from fsr.core.limits import require_size
from fsr.core.phrases import some_of
from fsr.core.storage import write_atomically

PROTOTYPES, GRAMMARS = "htk_templates", "grammars"
_MOST_BYTES = 16 * 2**20
_BYSTANDERS = re.compile(r"[.#].*|.*(~|\.(bak|orig|swp|md|db|ini))|readme.*", re.IGNORECASE)
# Each file's `gist` as it is released. The files cannot vouch for themselves, since those in a
# checkout or an installation can be edited too.
_RELEASED = {
    "acronyms.dict": "abbeff5e03ba0f45",
    "acronyms.gram": "f59bfa13f764cf96",
    "free.dict": "c100deaf8b2c6f6e",
    "free.gram": "7a3cee92ab5550d6",
    "letter_words.dict": "66fa112fffa5a2fe",
    "letter_words.gram": "a3972ec9a5ef322c",
    "letters.dict": "808aeb30f6c0d780",
    "letters.gram": "638a4a10f293e889",
    "weighted.slf": "4e296d211e7c6fe4",
    "B1": "4c3ced7bc43997bb",
    "B2": "1ed1c559e4c4a191",
    "B3": "1d172d4b01c85156",
    "left_to_right": "d00e525c96918cb2",
}


@dataclass(frozen=True)
class Template:
    name: str
    """The file's, without `.j2`."""
    text: str = field(repr=False)
    path: Path = field(compare=False)

    @property
    def is_grammar(self) -> bool:
        return self.name in _RELEASED and "." in self.name

    @property
    def place(self) -> str:
        """Within a folder of templates."""
        return f"{GRAMMARS if self.is_grammar else PROTOTYPES}/{self.name}.j2"

    @property
    def gist(self) -> str:
        """A digest that comments, indents and empty lines leave as it is."""
        lines = re.sub(r"(?s)\{#.*?#\}", "", self.text).splitlines()
        return _digest("\n".join(" ".join(words) for words in map(str.split, lines) if words))[:16]

    @property
    def is_released(self) -> bool:
        return self.gist == _RELEASED.get(self.name)


@dataclass(frozen=True)
class Templates:
    """It holds the texts, so that a worker on another machine needs no files."""

    files: tuple[Template, ...]

    @property
    def topologies(self) -> list[str]:
        """A file whose name starts with `_` is only a part of others."""
        names = (file.name for file in self.files if not file.is_grammar)
        return [name for name in names if name != "left_to_right" and not name.startswith("_")]

    @property
    def edited_grammars(self) -> list[Path]:
        return [file.path for file in self.files if file.is_grammar and not file.is_released]

    def path_of(self, name: str) -> Path:
        return next(file.path for file in self.files if file.name == name)

    def caveats(self) -> list[str]:
        """For results, if any file is edited or new."""
        others = [file.place for file in self.files if not file.is_released]
        return [f"The templates are not the paper's: {', '.join(others)}."] if others else []

    def record(self) -> dict[str, object]:
        """Each file's SHA-256, with Unix line ends."""
        return {"templates": {file.place: _digest(file.text) for file in self.files}}

    def write(self, folder: Path) -> None:
        for file in self.files:
            write_atomically(folder / file.place, file.text.encode())


def read_templates(folder: Path | str | None = None) -> Templates:
    """Ours, where `folder` has no file of the same name."""
    if folder is None:
        return _ours()
    files = {file.name: file for file in _ours().files}
    known, given = {name.casefold(): name for name in files}, dict[str, Path]()
    for path in _paths_in(Path(folder)):
        name = known.get(path.stem.casefold(), path.stem)
        if name in given:
            raise FsrError(f"{given[name]} and {path} are the same template. Keep one of them.")
        is_new = name not in files and not name.startswith("_")
        if is_new and ("." in name or path.parent.name == GRAMMARS):
            grammars = [f"{file.name}.j2" for file in files.values() if file.is_grammar]
            raise FsrError(
                f"{path} would never be used. The grammars are {some_of(grammars)}, and a new "
                f"topology is {PROTOTYPES}/NAME.j2, with no dot in NAME. Rename or remove it."
            )
        given[name], files[name] = path, _read(name, path)
    if not given:
        raise FsrError(
            f"{folder} is not a folder with .j2 files in {PROTOTYPES}/ or {GRAMMARS}/. "
            "`fsr copy-templates --out FOLDER` makes one."
        )
    return Templates(tuple(files.values()))


@cache
def _ours() -> Templates:
    # A wheel holds the two folders inside the package; a checkout has them beside it.
    package = Path(fsr.__file__).parent
    root = package if (package / PROTOTYPES).is_dir() else package.parent
    paths = [path for name in (PROTOTYPES, GRAMMARS) for path in (root / name).glob("[!.]*.j2")]
    return Templates(tuple(_read(path.stem, path) for path in sorted(paths)))


def _paths_in(folder: Path) -> Iterator[Path]:
    for place in folder, folder / PROTOTYPES, folder / GRAMMARS:
        for path in sorted(place.glob("*")):
            if path.is_dir() or _BYSTANDERS.fullmatch(path.name):
                continue
            if path.suffix.lower() == ".j2":
                yield path
            elif place.name in (PROTOTYPES, GRAMMARS):
                raise FsrError(f"{path} would never be used. End its name in .j2, or move it away.")


def _read(name: str, path: Path) -> Template:
    require_size(path, path.stat().st_size, _MOST_BYTES)
    try:
        return Template(name, path.read_text(encoding="utf-8-sig"), path)
    except UnicodeDecodeError as error:
        raise FsrError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
