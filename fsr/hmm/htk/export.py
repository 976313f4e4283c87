"""The files with which HVite decodes: models, their list, a dictionary and a grammar."""

import os
from collections.abc import Sequence
from functools import partial

import numpy as np

from fsr.core.errors import FsrError
from fsr.hmm.grammar import (
    SILENCE,
    Dictionary,
    FreeSpelling,
    Grammar,
    LetterNgram,
    can_spell,
    speller,
)
from fsr.hmm.htk.names import SILENCE_NAME, htk_name
from fsr.hmm.htk.scripts import script_opening
from fsr.hmm.htk.template_files import Templates, read_templates
from fsr.hmm.htk.templates import render
from fsr.hmm.models import ModelSet
from fsr.hmm.network import IMPOSSIBLE, Network, build_network
from fsr.io.htk.models import format_models
from fsr.text.letters import Letters

HPARSE = "HParse grammar network.slf"
_MOST_FEATURES = 1250
# HParse crashes sooner on a name with a context, TRANSITION+after_LETTER: at 72 bytes.
_free_name = partial(htk_name, longest=24)


def require_readable_width(width: int) -> None:
    if width > _MOST_FEATURES:
        raise FsrError(
            f"There are {width:,} features a frame, but HTK reads at most {_MOST_FEATURES:,}. "
            "Choose fewer, or use --engine builtin, which has no such limit."
        )


def hvite_command(models: ModelSet) -> str:
    # Only with -T 1 does HVite tell of a recording that no path fits.
    penalty = f" -p {models.insertion_penalty:f}" if models.insertion_penalty else ""
    files = "-H models.mmf -w network.slf -S test.scp -i result.mlf dictionary models.list"
    return f"HVite -T 1 -m{penalty} {files}"


def model_files(models: ModelSet) -> dict[str, str]:
    require_readable_width(models.means.shape[1])
    named = {htk_name(unit): model for unit, model in models.separate().items()}
    return {"models.mmf": format_models(named), "models.list": "\n".join(named) + "\n"}


def decoding_files(
    models: ModelSet, grammar: Grammar, templates: Templates | None = None
) -> dict[str, bytes]:
    """Each file by name. `decode.sh` holds the commands, which read `test.scp`."""
    texts = model_files(models) | _grammar_files(grammar, models.units, templates)
    parsing = f"{HPARSE}\n" if "grammar" in texts else ""
    texts["decode.sh"] = f"{script_opening()}{parsing}{hvite_command(models)}\n"
    return {name: os.fsencode(text) for name, text in texts.items()}


def _grammar_files(
    grammar: Grammar, units: Sequence[Letters], templates: Templates | None
) -> dict[str, str]:
    """The text of `dictionary`, and of `grammar` for HParse or else of a ready `network.slf`."""

    def parsed(name: str, **values: object) -> dict[str, str]:
        text, dictionary = (
            render(f"{name}.{end}", templates, **values) for end in ("gram", "dict")
        )
        # HParse would never stop in an open comment, or in a last line without an end.
        if text.rfind("/*") > text.rfind("*/"):
            path = (templates or read_templates()).path_of(f"{name}.gram")
            raise FsrError(f"{path} has a comment that does not end. Close it with */.")
        return {"grammar": text.rstrip() + "\n", "dictionary": dictionary}

    network = build_network(grammar, units)  # Also refuses a grammar with nothing to spell.
    singles = [htk_name(unit) for unit in units if len(unit) == 1]
    match grammar:
        case FreeSpelling() if SILENCE in units:
            return parsed("letters", letters=singles, silence=SILENCE_NAME)
        case FreeSpelling():
            pairs = [unit for unit in units if len(unit) == 2]
            transitions = [(_free_name(p), _free_name(p[:1]), _free_name(p[1:])) for p in pairs]
            models = {_free_name(pair): htk_name(pair) for pair in pairs}
            return parsed("free", singles=singles, transitions=transitions, models=models)
        case Dictionary():
            known, spell = set(units), speller(units)
            spellable = [word for word in grammar.words if can_spell(word, known)]
            words = {htk_name(word): list(map(htk_name, spell(word))) for word in spellable}
            if SILENCE in units:
                return parsed("letter_words", words=words, silence=SILENCE_NAME)
            return parsed("acronyms", words=words)
        case LetterNgram():
            names = [htk_name(unit) for unit in units]
            dictionary = render("acronyms.dict", templates, words={name: [name] for name in names})
            return {"network.slf": _weighted(network, names, templates), "dictionary": dictionary}


def _weighted(network: Network, names: Sequence[str], templates: Templates | None) -> str:
    """HTK puts words on nodes, so each edge becomes a word node between two null nodes."""
    null_nodes = len(network.start)
    entry, exit_ = null_nodes, null_nodes + 1
    starts = np.flatnonzero(network.start > IMPOSSIBLE)
    finals = np.flatnonzero(network.final > IMPOSSIBLE)
    links = [(entry, int(null), float(network.start[null])) for null in starts]
    links += [(int(null), exit_, float(network.final[null])) for null in finals]
    edges = zip(network.source, network.target, network.weight, strict=True)
    for node, (source, target, weight) in enumerate(edges, start=exit_ + 1):
        links += [(int(source), node, float(weight)), (node, int(target), 0.0)]
    nodes = ["!NULL"] * (null_nodes + 2) + [names[model] for model in network.model]
    return render("weighted.slf", templates, nodes=nodes, links=links)
