"""Write the method's figures that a corpus can serve, and say why it cannot serve the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fsr.core.phrases import some_of
from fsr.corpus.records import Corpus
from fsr.evaluation.published import FREE_STATES
from fsr.features.paper import PaperExtractor
from fsr.frontends import open_front_end
from fsr.hand.settings import HandSettings
from fsr.hmm.grammar import can_spell
from fsr.inspection.method import diagrams, hands
from fsr.inspection.method.excerpts import connected_transitions, varied_words
from fsr.inspection.method.specimens import (
    Specimen,
    letter_specimens,
    segmentation_specimen,
    transition_specimen,
)
from fsr.models.settings import Settings
from fsr.report.folder import ResultsFolder
from fsr.report.names import alphabetically
from fsr.report.page import Section
from fsr.report.style import ONE_COLUMN, TWO_COLUMNS, Picture, shorten, shorten_apart
from fsr.text.letters import Letters, format_label, transitions_of

_SUBJECTS = (
    "alphabet",
    "transition",
    "segmentation",
    "topologies",
    "free-network",
    "dictionary-network",
)
FIGURE_NAMES = tuple(f"method-{subject}" for subject in _SUBJECTS)

_MOST_ROWS = 8


@dataclass(frozen=True, slots=True)
class _Drawing:
    subject: str
    draw: Callable[[Path, float, str], None]
    """Takes the files' stem, the width and the note."""
    width: float
    caption: str
    shown: str = ""
    """Which part of the corpus it shows, for the note inside the figure."""


def write_method(
    corpus: Corpus, settings: Settings, dictionary: Sequence[Letters], folder: ResultsFolder
) -> Section:
    pictures, remarks = [], []
    of_hands = _of_hands(corpus, settings.hand, folder.figure_width or TWO_COLUMNS)
    for drawing in (*of_hands, *_of_models(corpus, settings, dictionary)):
        if isinstance(drawing, str):
            remarks.append(drawing)
            continue
        stem = folder.path / f"method-{drawing.subject}"
        folder.write_record(stem.name, {"caption": drawing.caption, "shown": drawing.shown})
        note = f"{folder.source_note} {drawing.shown}".strip()
        drawing.draw(stem, folder.figure_width or drawing.width, note)
        pictures.append(Picture(stem, drawing.caption))
    return Section("The method", pictures=pictures, remark=" ".join(remarks))


def _of_hands(corpus: Corpus, settings: HandSettings, width: float) -> Iterator[_Drawing | str]:
    """Each drawing, or the reason why there is none."""
    none = "The alphabet, a transition and the segmentation cannot be drawn"
    if corpus.description.input != "depth":
        noun = open_front_end(corpus.description, PaperExtractor()).noun
        yield f"{none}: the corpus holds {noun}, not depth frames."
        return
    across, alphabet = hands.tiles_across(width), sorted(corpus.alphabet, key=alphabetically)
    # The paper's cut would take the fingers from a letter that points down.
    whole_hand = settings.model_copy(update={"forearm_cut": "arm"})
    letters = letter_specimens(corpus, alphabet[: _MOST_ROWS * across], whole_hand)
    if not (example := segmentation_specimen(letters, settings)):
        yield f"{none}: no hand was found."
        return

    signers = shorten_apart(list(dict.fromkeys(one.recording.signer for one in letters.values())))
    absent = [shorten(letter) for letter in alphabet if letter not in letters]
    yield _Drawing(
        "alphabet",
        partial(hands.draw_alphabet, {letter: one.view for letter, one in letters.items()}),
        width,
        "The letters at one scale, each from the first or last frame of a recording, with the "
        "forearm cut off across the wrist.",
        f"Signer{'s' * (len(signers) > 1)} {some_of(signers, 8)}."
        + (f" Not shown: {some_of(absent, 8)}." if absent else ""),
    )
    if transition := transition_specimen(corpus, letters, whole_hand, across):
        recording, views = transition
        way = " to ".join(map(shorten, recording.letters))
        yield _Drawing(
            "transition",
            partial(hands.draw_transition, views, recording.source.fps),
            width,
            f"Evenly spaced frames of the way from {way}.",
            f"From {shorten(way, 40)}, signer {shorten(recording.signer)}.",
        )
    else:
        yield "A transition cannot be drawn: no recording of two or more letters shows a hand."
    yield _segmentation(*example, width)


def _segmentation(letter: str, specimen: Specimen, width: float) -> _Drawing:
    found = specimen.view.found
    return _Drawing(
        "segmentation",
        partial(hands.draw_segmentation, specimen.view),
        width,
        "From a depth frame to three cells of equal height. The palm circle decides where the "
        "forearm, in light grey, is cut off."
        if found and found.palm_radius
        else "The hand, which came segmented, and its three cells of equal height.",
        f"Letter {shorten(letter)}, signer {shorten(specimen.recording.signer)}.",
    )


def _of_models(
    corpus: Corpus, settings: Settings, dictionary: Sequence[Letters]
) -> Iterator[_Drawing | str]:
    topologies = list(FREE_STATES)
    yield _Drawing(
        "topologies",
        partial(diagrams.draw_topologies, topologies, settings.paper.edge_skips),
        ONE_COLUMN,
        f"The topologies, here with {diagrams.EXAMPLE_STATES} emitting states. The small circles "
        "are the entry and the exit, which emit nothing.",
    )
    units: set[Letters] = {unit for word in corpus.words("train") for unit in transitions_of(word)}
    if excerpt := connected_transitions(units):
        yield _Drawing(
            "free-network",
            partial(diagrams.draw_free_network, excerpt),
            ONE_COLUMN,
            "The free network. Each block is a model, and begins with the letter at which the "
            "last one ended. A path may start and stop at any circle.",
            f"Models shown: {len(excerpt)} of {len(units):,}.",
        )
    else:
        yield "The free network cannot be drawn: no training recording joins two letters."
    if words := [word for word in dictionary if can_spell(word, units)]:
        shown = varied_words(words)
        yield _Drawing(
            "dictionary-network",
            partial(diagrams.draw_dictionary_network, shown, len(words) - len(shown)),
            ONE_COLUMN,
            "The dictionary network: one chain of models for each word, such as "
            f"{format_label(shown[-1])}.",
        )
    else:
        yield "The dictionary network cannot be drawn: no word has all of its models."
