"""What a release's models answer to hard synthetic inputs, through the documented interface alone.

With a release's own code, `python tests/stored/answers.py FOLDER` writes its `answers.json`.
"""

import json
import sys
from pathlib import Path

from fsr.recognizer import Recognizer
from fsr.synthetic import spell

_INPUTS = Path(__file__).with_name("inputs")
_OF_DEPTH = "WAL/I AL/II LL/IV A/V LAW/V AWA/IV L/II WW/VI"


def inputs_of(model):
    """Each recording by its name, and the words of a dictionary."""
    if "landmarks" in model:
        return {p.name: p for p in sorted(_INPUTS.glob("*.npy"))}, ["ŁAN", "LAN", "SĄ", "ALA", "PO"]
    if "depth" in model:
        takes = {name: spell(*name.split("/"), take=1) for name in _OF_DEPTH.split()}
        return takes, ["WAL", "LAW", "ALL", "AW"]
    return {p.name: p for p in sorted(_INPUTS.glob("*.htk"))}, ["ABŁA", "ŁAB", "ABA", "BŁ"]


def answers_of(file):
    free, (recordings, words) = Recognizer.load(file), inputs_of(file.stem)
    languages = {"free": free, "listed": free.with_dictionary(words)}
    if "depth" not in file.stem:  # Each reading of depth takes a while.
        languages["ngram"] = free.with_ngram(words, 2)
    return {
        f"{name} {language}": _described(recognizer.recognize(recording))
        for name, recording in recordings.items()
        for language, recognizer in languages.items()
    }


def _described(word):
    starts = " ".join(str(letter.first_frame) for letter in word.letters)
    return {"text": word.text, "starts": starts, "confidence": round(word.confidence, 4)}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    answers = {file.name: answers_of(file) for file in sorted(folder.glob("*.fsr"))}
    with (folder / "answers.json").open("x", encoding="utf-8") as out:
        print(json.dumps(answers, ensure_ascii=False, indent=1), file=out)
