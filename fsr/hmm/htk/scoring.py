"""The files with which HResults scores the letters that were read."""

from collections.abc import Sequence

from fsr.hmm.htk.names import SILENCE_NAME, htk_name
from fsr.hmm.htk.scripts import script_opening
from fsr.io.htk.label_writer import format_labels
from fsr.text.letters import Letters

# HResults would leave an empty answer out of its counts, but not one whose only label it ignores.
HRESULTS = f"HResults -z {SILENCE_NAME} -I reference.mlf letters.list letters.mlf"


def scoring_files(
    references: Sequence[tuple[str, Letters]], hypotheses: Sequence[Letters]
) -> dict[str, str]:
    """Each file's text by name. `references` are each recording's id and letters."""
    ids, words = zip(*references, strict=True)

    def spelled(words: Sequence[Letters]) -> dict[str, list[str]]:
        labels = ([htk_name((letter,)) for letter in word] for word in words)
        return {f"r{number}": own or [SILENCE_NAME] for number, own in enumerate(labels)}

    letters = sorted({letter for word in (*words, *hypotheses) for letter in word})
    return {
        "reference.mlf": format_labels(spelled(words)),
        "letters.mlf": format_labels(spelled(hypotheses), "rec"),
        "letters.list": "".join(f"{htk_name((letter,))}\n" for letter in letters),
        "recordings.txt": "".join(f"r{number}\t{own}\n" for number, own in enumerate(ids)),
        "commands.sh": f"{script_opening()}{HRESULTS}\n",
    }
