"""The files with which HVite decodes: models, their list, a dictionary and a grammar."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fsr.hmm.grammar import Dictionary, FreeSpelling, Grammar, LetterNgram, can_spell
from fsr.hmm.models import IMPOSSIBLE, ModelSet
from fsr.hmm.network import Network, build_network
from fsr.htk.templates import render
from fsr.io.htk.models import format_models, read_models
from fsr.text.letters import Letters, transitions_of

_LETTER = re.compile(r"x([0-9a-f]+)x|([A-Z])")
# HParse cuts names at 80 bytes.
_LONGEST_WORD_NAME = 79


def htk_name(letters: Letters) -> str:
    """A to Z stand for themselves; any other letter is its UTF-8 bytes in hex between two x.

    >>> htk_name(("N", "A")), htk_name(("Ł", "SZ"))
    ('NA', 'xc581xx535ax')
    """
    return "".join(
        letter if re.fullmatch("[A-Z]", letter) else f"x{letter.encode().hex()}x"
        for letter in letters
    )


def letters_of(name: str) -> Letters:
    """The inverse of `htk_name`.

    >>> letters_of("xc581xA")
    ('Ł', 'A')
    """
    return tuple(plain or bytes.fromhex(code).decode() for code, plain in _LETTER.findall(name))


def decoding_files(models: ModelSet, grammar: Grammar) -> dict[str, str]:
    """The text of each file, by name. `decode.sh` holds the commands, which read `test.scp`."""
    named = {htk_name(unit): model for unit, model in models.separate().items()}
    files = _grammar_files(grammar, models.units)
    commands = ["HParse grammar network.slf"] if "grammar" in files else []
    commands.append(
        "HVite -m -H models.mmf -w network.slf -S test.scp -i result.mlf dictionary models.list"
    )
    return files | {
        "models.mmf": format_models(named),
        "models.list": "\n".join(named) + "\n",
        "decode.sh": "\n".join(commands) + "\n",
    }


def read_model_set(path: Path) -> ModelSet:
    """The models in an HTK model file, whose names spell their letters as `htk_name` does."""
    return ModelSet.of({letters_of(name): model for name, model in read_models(path).items()})


def _grammar_files(grammar: Grammar, units: Sequence[Letters]) -> dict[str, str]:
    """The text of `dictionary`, and of `grammar` for HParse or else of a ready `network.slf`."""
    network = build_network(grammar, units)  # Also refuses a grammar with nothing to spell.
    names = [htk_name(unit) for unit in units]
    match grammar:
        case FreeSpelling():
            singles = [htk_name(unit) for unit in units if len(unit) == 1]
            pairs = [unit for unit in units if len(unit) == 2]
            transitions = [(htk_name(p), htk_name(p[:1]), htk_name(p[1:])) for p in pairs]
            return _parsed("free", singles=singles, transitions=transitions)
        case Dictionary():
            known = set(units)
            words = {}
            for number, word in enumerate(grammar.words):
                if can_spell(word, known):
                    name = htk_name(word)
                    name = name if len(name) <= _LONGEST_WORD_NAME else f"word{number}"
                    words[name] = [htk_name(unit) for unit in transitions_of(word)]
            return _parsed("acronyms", words=words)
        case LetterNgram():
            dictionary = render("acronyms.dict", words={name: [name] for name in names})
            return {"network.slf": _weighted(network, names), "dictionary": dictionary}


def _parsed(network: str, **values: object) -> dict[str, str]:
    grammar, dictionary = (render(f"{network}.{part}", **values) for part in ("gram", "dict"))
    return {"grammar": grammar, "dictionary": dictionary}


def _weighted(network: Network, names: Sequence[str]) -> str:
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
    return render("weighted.slf", nodes=nodes, links=links)
