"""Write the method's figures that a corpus can serve, and say why it cannot serve the others."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fsr.core.phrases import some_of
from fsr.corpus.records import Corpus
from fsr.evaluation.published import FREE_STATES
from fsr.frontends.depth.descriptors.paper import PaperExtractor
from fsr.frontends.depth.hand.settings import HandSettings
from fsr.frontends.opening import paper_front_end
from fsr.hmm.grammar import can_spell
from fsr.inspection.method import diagrams, panels
from fsr.inspection.method.views import letter_specimens, transition_specimen, views_at
from fsr.models.settings import Settings
from fsr.report.folder import ResultsFolder
from fsr.report.labels import alphabetically, shorten, shorten_apart
from fsr.report.page import Section
from fsr.report.style import ONE_COLUMN, TWO_COLUMNS, Picture
from fsr.text.letters import Letters, format_label, transitions_of

_OF_HANDS = ("alphabet", "transition", "segmentation")
_OF_MODELS = ("topologies", "free-network", "dictionary-network")
FIGURE_NAMES = tuple(f"method-{subject}" for subject in (*_OF_HANDS, *_OF_MODELS))

_MOST_ROWS = 8
_ALPHABET = (
    "The letters at one scale, each from the first or last frame of a recording, with the "
    "forearm cut off across the wrist."
)
_FROM_A_SCENE = (
    "From a depth frame to three cells of equal height. The palm circle decides where the "
    "forearm, in light grey, is cut off."
)
_CAME_SEGMENTED = "The hand, which came segmented, and its three cells of equal height."
_TOPOLOGIES = (
    f"The topologies, here with {diagrams.EXAMPLE_STATES} emitting states. The small circles "
    "are the entry and the exit, which emit nothing."
)
_FREE_NETWORK = (
    "The free network. Each block is a model, and begins with the letter at which the "
    "last one ended. A path may start and stop at any circle."
)
_DICTIONARY = "The dictionary network: one chain of models for each word, such as {}."

_Start = Callable[[str, str, str], Picture]
"""Records a figure's subject, its caption and which part of the corpus it shows."""


def write_method(
    corpus: Corpus, settings: Settings, dictionary: Sequence[Letters], folder: ResultsFolder
) -> Section:
    pictures = []

    def start(width: float, subject: str, caption: str, shown: str) -> Picture:
        name = f"method-{subject}"
        folder.write_record(name, {"caption": caption, "shown": shown})
        pictures.append(folder.picture(name, width, f"{caption} {shown}".strip(), ()))
        return pictures[-1]

    wide, narrow = folder.look.width or TWO_COLUMNS, folder.look.width or ONE_COLUMN
    remarks = [*_draw_hands(corpus, settings.hand, panels.tiles_across(wide), partial(start, wide))]
    remarks += _draw_models(corpus, settings, dictionary, partial(start, narrow))
    return Section("The method", pictures=pictures, remark=" ".join(remarks))


def _draw_hands(corpus: Corpus, hand: HandSettings, across: int, start: _Start) -> Iterator[str]:
    """Yields the reason for each figure that cannot be drawn."""
    none = "The alphabet, a transition and the segmentation cannot be drawn"
    if corpus.description.input != "depth":
        noun = paper_front_end(corpus.description, PaperExtractor()).noun
        yield f"{none}: the corpus holds {noun}, not depth frames."
        return
    alphabet = sorted(corpus.alphabet, key=alphabetically)
    # The paper's cut would take the fingers from a letter that points down.
    whole_hand = hand.model_copy(update={"forearm_cut": "arm"})
    letters = letter_specimens(corpus, alphabet[: _MOST_ROWS * across], whole_hand)
    # The tallest letter, segmented again with the user's settings, shows the stages.
    for tallest, example in sorted(letters.items(), key=lambda item: -item[1].view.height):
        (segmented,) = views_at(example.recording.source, hand, [example.view.number])
        if segmented.cloud:
            whose = f"Letter {shorten(tallest)}, signer {shorten(example.recording.signer)}."
            break
    else:
        yield f"{none}: no hand was found."
        return

    signers = shorten_apart(list(dict.fromkeys(one.recording.signer for one in letters.values())))
    shown = f"Signer{'s' * (len(signers) > 1)} {some_of(signers, 8)}."
    if absent := [shorten(letter) for letter in alphabet if letter not in letters]:
        shown += f" Not shown: {some_of(absent, 8)}."
    titles, views = shorten_apart(list(letters), 8), [one.view for one in letters.values()]
    panels.draw_tiles(titles, views, start("alphabet", _ALPHABET, shown))
    if transition := transition_specimen(corpus, letters, whole_hand, across):
        recording, views = transition
        way, fps = " to ".join(map(shorten, recording.letters)), recording.source.fps
        times = [f"{1000 * (view.number - views[0].number) / fps:.0f} ms" for view in views]
        caption = f"Evenly spaced frames of the way from {shorten(way, 40)}."
        shown = f"Signer {shorten(recording.signer)}."
        panels.draw_tiles(times, views, start("transition", caption, shown))
    else:
        yield "A transition cannot be drawn: no recording of two or more letters shows a hand."
    caption = _FROM_A_SCENE if segmented.has_palm else _CAME_SEGMENTED
    panels.draw_segmentation(segmented, start("segmentation", caption, whose))


def _draw_models(
    corpus: Corpus, settings: Settings, dictionary: Sequence[Letters], start: _Start
) -> Iterator[str]:
    picture = start("topologies", _TOPOLOGIES, "")
    diagrams.draw_topologies(list(FREE_STATES), settings.paper.edge_skips, picture)
    units: set[Letters] = {unit for word in corpus.words("train") for unit in transitions_of(word)}
    if excerpt := diagrams.connected_transitions(units):
        shown = f"Models shown: {len(excerpt)} of {len(units):,}."
        diagrams.draw_free_network(excerpt, start("free-network", _FREE_NETWORK, shown))
    else:
        yield "The free network cannot be drawn: no training recording joins two letters."
    if words := [word for word in dictionary if can_spell(word, units)]:
        some = diagrams.varied_words(words)
        picture = start("dictionary-network", _DICTIONARY.format(format_label(some[-1])), "")
        diagrams.draw_dictionary_network(some, len(words) - len(some), picture)
    else:
        yield "The dictionary network cannot be drawn: no word has all of its models."
