"""Tasks that train and use a recogniser."""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from annotated_types import Ge, Gt, Le

from fsr.cli.command import command
from fsr.cli.engines import EngineOptions, TemplatesFolder
from fsr.cli.hand_model import HandModelOption
from fsr.cli.options import (
    CorpusOptions,
    ModelOutput,
    SettingsFile,
    WorkerOptions,
    open_settings,
)
from fsr.core.errors import FsrError
from fsr.core.locks import reserved
from fsr.core.phrases import counted
from fsr.text.letters import SPACE

if TYPE_CHECKING:
    from fsr.models.recognizer import Recognizer
    from fsr.text.letters import Letters

ModelFile = Annotated[Path, "Model file, from train or adapt; or asl, the ready model."]
ModelCode = Annotated[str | None, "For a model of your own class: that class, as FILE.py:NAME."]
Mirrored = Annotated[bool, "Flip the frames, for a paper-recipe model and a left hand."]
SideOption = Annotated[
    Literal["left", "right"] | None, "Follow the hand on this side of the picture: left or right."
]
Pause = Annotated[
    float | None, "Seconds of holding a letter that end a word (default: by the pace).", Gt(0)
]


@dataclass(frozen=True, kw_only=True)
class LanguageOptions:
    lexicon: Annotated[Path | None, "Word list, one a line: answer only with these words."] = None
    ngram: Annotated[Path | None, "Word list: spell freely, favouring its runs of letters."] = None
    order: Annotated[int, "Letters in a run of --ngram (default: 3).", Ge(2), Le(5)] = 3
    free: Annotated[bool, "Spell freely, whatever word list the model holds."] = False

    def words(self, is_text: bool) -> "list[Letters]":
        from fsr.text.lexicon import read_lexicon

        if sum(map(bool, (self.lexicon, self.ngram, self.free))) > 1:
            raise FsrError("Give only one of --lexicon, --ngram and --free.")
        path = self.lexicon or self.ngram
        return read_lexicon(path, is_text) if path else []

    def require_known_letters(self, words: "list[Letters]", alphabet: set[str]) -> None:
        if words and not any(map({*alphabet, SPACE}.issuperset, words)):
            raise FsrError(
                f"No word in {self.lexicon or self.ngram} is made of the trained letters "
                f"({' '.join(sorted(alphabet))}). Give words in that alphabet."
            )

    def load(self, model: Path, recipe: str | None = None) -> "Recognizer":
        from fsr.models.recognizer import Recognizer

        recognizer = Recognizer.load(model, recipe)
        return self.apply(recognizer, self.words(recognizer.card.description.has_text))

    def apply(self, recognizer: "Recognizer", words: "list[Letters]") -> "Recognizer":
        from fsr.text.letters import format_label

        self.require_known_letters(words, recognizer.model.alphabet)
        if self.ngram:
            return recognizer.with_ngram(words, self.order)
        if not self.lexicon:
            return recognizer.with_free_spelling() if self.free else recognizer
        if missing := recognizer.model.unspellable(words):
            print(
                f"warning: {len(missing):,} of the {len(words):,} words in {self.lexicon}, such as "
                f"{format_label(missing[0])}, need letters or transitions that were not trained. "
                "They are never the answer.",
                file=sys.stderr,
            )
        return recognizer.with_dictionary(words)


@command()
def train(
    *,
    source: CorpusOptions,
    output: ModelOutput,
    recipe: Annotated[
        str, "improved (default), paper, or your class as FILE.py:NAME."
    ] = "improved",
    language: LanguageOptions,
    settings: SettingsFile = None,
    engine: EngineOptions,
    workers: WorkerOptions,
) -> None:
    """Train a recogniser on a corpus's train split, and write it to one file."""
    from fsr.models.recognizer import Recognizer

    opened, chosen = engine.open(), open_settings(settings)
    corpus = source.open(workers=workers)
    words = language.words(corpus.description.has_text)
    language.require_known_letters(words, set().union(*corpus.words("train")))
    with output.claim(), workers.open() as pool:
        recognizer = Recognizer.train(
            corpus, recipe=recipe, settings=chosen, engine=opened, workers=pool
        )
        language.apply(recognizer, words).save(output.out)
    cases = Counter((warning.signer, warning.case.value) for warning in recognizer.model.warnings)
    for (signer, what), count in cases.items():
        print(f"note: Signer {signer} has {counted(count, 'recording')} {what}.", file=sys.stderr)
    name = recognizer.card.recipe
    data = f"{len(corpus.split('train')):,} {'synthetic ' if corpus.synthetic else ''}recordings"
    print(f"Wrote {output.out}: the {name} recipe, trained on {data} (corpus: {corpus.name}).")
    if remark := recognizer.input_for(corpus.description).front_end.remark:
        print(remark)


@command()
def adapt(
    *,
    model: ModelFile,
    corpus: Annotated[Path | None, "Corpus whose train split holds the signer's words."] = None,
    signer: Annotated[str | None, "Whose recordings to take, if the corpus has several."] = None,
    unlabelled: Annotated[Path | None, "Folder of recordings without labels, a word each."] = None,
    mirrored: Mirrored = False,
    weights: HandModelOption,
    output: ModelOutput,
) -> None:
    """Fit an improved model to a new signer from a few of their words, with labels or without."""
    from fsr.core.workers import Workers
    from fsr.models.recognizer import Recognizer
    from fsr.prepare.checks import require_usable
    from fsr.prepare.opening import open_corpus

    recognizer = Recognizer.load(model)
    if corpus and not (unlabelled or mirrored):
        opened = open_corpus(corpus, recognizer.card.description)
        signers = opened.signers("train")
        if signer not in signers and (signer or len(signers) != 1):
            listed = ", ".join(signers) or "nobody"
            raise FsrError(f"The train split of {corpus} is by {listed}. Choose one with --signer.")
        require_usable(opened, recognizer.card.settings, Workers(1))
        own = [r for r in opened.split("train") if r.signer == (signer or signers[0])]
        sources, words = [r.source for r in own], [r.letters for r in own]
    elif unlabelled and not (corpus or signer):
        paths = _recordings_in(unlabelled)
        sources, words = [recognizer.open(p, mirrored=mirrored or None) for p in paths], None
    else:
        raise FsrError(
            "Give either --corpus or --unlabelled. --signer goes with the first, and --mirrored "
            "with the second."
        )
    with output.claim():
        recognizer.adapt(sources, words).save(output.out)
    print(f"Wrote {output.out}: {model}, adapted to the new signer.")


@command()
def export_htk(
    *,
    model: ModelFile,
    out: Annotated[Path, "New folder for HVite's files."],
    language: LanguageOptions,
    recording: Annotated[Path | None, "Also write this recording's input to HVite."] = None,
    templates: TemplatesFolder = None,
    weights: HandModelOption,
) -> None:
    """Write a model as HTK files: models, dictionary and grammar."""
    recognizer = language.load(model)
    with reserved(out / "models.mmf"):
        if any(not file.name.startswith(".") for file in out.iterdir()):
            raise FsrError(f"{out} is not empty. Choose a new folder.")
        recognizer.export_htk(out, recording, templates)
    use = "`sh decode.sh` there decodes it" if recording else "add --recording for HVite's input"
    print(f"Wrote HTK's files to {out}; {use}.")


def _recordings_in(folder: Path) -> list[Path]:
    """Its subfolders or, if it has none, its files."""
    hidden = (".", "__", "manifest.")
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith(hidden))
    files = [path for path in visible if path.suffix.lower() not in (".toml", ".db", ".ini")]
    return [path for path in visible if path.is_dir()] or files
