"""Score a saved model on a corpus."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from fsr.core.cache import digest
from fsr.core.errors import FsrError
from fsr.core.phrases import shown_name, some_of
from fsr.core.workers import Workers
from fsr.corpus.fingerprint import of_features
from fsr.corpus.records import Corpus, Recording
from fsr.evaluation.predictions import Predictions
from fsr.evaluation.provenance import Provenance, qualified
from fsr.evaluation.results import (
    Comparison,
    HardCases,
    Heading,
    Name,
    Point,
    Vocabulary,
    unanswered,
)
from fsr.experiments.experiment import dictionary_notes
from fsr.experiments.output import Output
from fsr.experiments.provenance import provenance_of
from fsr.experiments.result import Result
from fsr.experiments.runner import predict
from fsr.experiments.saved import write_sheet
from fsr.hmm.engine import Engine
from fsr.hmm.grammar import Dictionary, LetterNgram
from fsr.models.engines import open_engine
from fsr.models.examples import fingerprints_of, load_examples
from fsr.models.recipe import changed_settings
from fsr.models.recognizer import Recognizer
from fsr.models.registry import RECIPES
from fsr.models.training_frames import refuse_learnt
from fsr.models.user.recipe import network_reads
from fsr.prepare.checks import require_usable
from fsr.prepare.leaks import require_apart
from fsr.prepare.opening import open_corpus
from fsr.report.page import Section

_NAME = Name("evaluation", "Evaluation")


def evaluate(
    model: Recognizer | Path | str,
    corpus: Corpus | Path | str,
    *,
    engine: Engine | str | None = None,
    output: Output = Output(),
    workers: Workers | None = None,
) -> Section:
    """Decode the `test` split with the model's own language, and write `evaluation.*`."""
    with ExitStack() as stack:
        workers, folders = workers or stack.enter_context(Workers()), []

        def claim(run: Provenance) -> None:
            folders.append(stack.enter_context(output.draft()).claim([_NAME.stem], run))

        result = score(model, corpus, open_engine(engine), workers, claim)
        return write_sheet(result.sheet, replace(folders[0], provenance=result.provenance))


def score(
    model: Recognizer | Path | str,
    corpus: Corpus | Path | str,
    engine: Engine,
    workers: Workers,
    claim: Callable[[Provenance], None] = lambda _: None,
) -> Result:
    """`claim` is called before the slow work."""
    recognizer = model if isinstance(model, Recognizer) else Recognizer.load(model)
    card, grammar = recognizer.card, recognizer.grammar
    corpus = open_corpus(corpus, card.description)
    if not (tested := corpus.split("test")):
        raise FsrError(
            f"{corpus.name} has no recording whose split is test. Mark some in the manifest, or "
            "run `fsr index` with --test-share or --test-signers."
        )
    model_input, learnt = recognizer.input_for(corpus.description), set(card.fingerprints)
    model_input.require_suitable()
    require_usable(corpus, card.settings, workers)
    known = [one for one in corpus.recordings if one.source.digest() in learnt]
    refuse_learnt([one.id for one in known if one.split == "test"])
    model_input.require_true_scale(
        model_input.front_end.sample_hands([one.source for one in tested])
    )
    weights = digest(b"".join(array.tobytes() for array in recognizer.model.arrays().values()))
    about = card.model_dump(mode="json", include={"recipe", "settings", "corpus", "synthetic"})
    about |= {"model": weights.hex(), "ngram_order": getattr(grammar, "order", None)}
    about |= {**engine.templates.record(), "trained_with": card.record or None}
    words = getattr(grammar, "words", None)
    caveats = [model_input.front_end.remark, *card.caveats, *engine.templates.caveats()]
    if card.synthetic and not corpus.synthetic:
        caveats.append("The model was trained on synthetic data.")
    reads = network_reads if card.code else RECIPES[card.recipe].reads
    caveats += changed_settings(card.settings, reads)
    run = provenance_of(corpus, caveats, about, engine, words)
    claim(run)
    # What it has learnt from is loaded too, since a test recording may be an excerpt of that.
    needed = [*tested, *known]
    examples = load_examples(needed, model_input.front_end, card.fps, workers, model_input.select)
    overlaps = require_apart(fingerprints_of(needed, examples))
    examples, seen = examples[: len(tested)], card.training_frames
    if corpus.description.input != card.description.input:  # One may be an export of the other.
        seen.require_unseen({one.id: of_features(np.asarray(one.values)) for one in examples})
    learnt_from = seen.require_unseen({one.id: one.fingerprint for one in examples})
    run = qualified(run, overlaps or learnt_from)
    predictions = predict(recognizer.decoder, examples, grammar, engine, workers)
    return Result(_comparison(recognizer, corpus, known, predictions), run)


def _comparison(
    recognizer: Recognizer, corpus: Corpus, known: Sequence[Recording], predictions: Predictions
) -> Comparison:
    card, grammar, caveats = recognizer.card, recognizer.grammar, list[str]()
    vocabulary = Vocabulary.DICTIONARY if isinstance(grammar, Dictionary) else Vocabulary.FREE
    seen = sorted({one.signer for one in known} & predictions.by_signer.keys())
    if not seen and set(corpus.unseen_signers()).issuperset(predictions.by_signer):
        predictions = predictions.as_unseen()
    pooled = predictions.letter_accuracy
    accuracy = f"{pooled.value:.1f} [{pooled.low:.1f}, {pooled.high:.1f}]".replace("-", "−")
    notes = [
        f"Letter accuracy, pooled over all recordings: {accuracy}.",
        f"The model was trained on {shown_name(card.corpus, card.synthetic)}.",
    ]
    if seen:
        notes.append(f"It has learnt from other recordings of {some_of(seen, 8)}.")
    if isinstance(grammar, Dictionary):
        size, *caveats = dictionary_notes(corpus, grammar.words)
        notes.append(size)
    elif isinstance(grammar, LetterNgram):
        notes.append(f"A letter {grammar.order}-gram favours some spellings.")
    unspellable = recognizer.model.unspellable(corpus.words("test"))
    cases = HardCases({card.recipe: unanswered([predictions])}, unspellable)
    heading = Heading(_NAME, vocabulary.phrase, vocabulary.metric, notes, caveats)
    return Comparison(heading, {Point(card.recipe): predictions}, cases)
