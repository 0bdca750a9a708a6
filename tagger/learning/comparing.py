"""Several recipes on one split: how good each is, how quick, and how large."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from tagger.errors import TaggerError
from tagger.learning.training import train
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.folder import OWN_ENCODER
from tagger.models.hub import encoder_for
from tagger.models.recipes import Recipe
from tagger.models.tagger import Tagger
from tagger.progress import Progress, unreported
from tagger.scoring.bootstrap import f1_interval, sentence_counts
from tagger.scoring.comparison import Outcome
from tagger.scoring.scores import score
from tagger.text.documents import Sentence
from tagger.text.language import detect_language
from tagger.text.spans import Span


def warm_up() -> None:
    """Compile the CRF and load torch's optimiser, which the first model would wait for."""
    train([Sentence("a b", [Span(0, 1, "A")])], "features", language="en").tag(["a b"])


def measure(
    recipe: Recipe,
    training: Sequence[Sentence],
    test: Sequence[Sentence],
    progress: Progress = unreported,
    **options: Any,
) -> Outcome:
    """`options` are those of `train`. Tagging is timed with no cached vectors, as on new text."""
    try:
        options = _prepared(recipe, training, progress, options)
        began = perf_counter()
        tagger = train(training, recipe, progress=progress, **options)
        trained = perf_counter()
        tagger.predict(test[:1], remember=False)
        warm = perf_counter()
        found = [one.spans for one in tagger.predict(test, progress, remember=False)]
        tagged = perf_counter()
    except TaggerError as error:  # the other recipes may still do
        return Outcome(recipe.name, failure=error.message)
    return Outcome(
        recipe.name,
        score(test, found).overall.f1,
        f1_interval(sentence_counts(test, found)),
        trained - began,
        len(test) / (tagged - warm),
        _size(tagger) / 1e6,
    )


def _prepared(
    recipe: Recipe, training: Sequence[Sentence], progress: Progress, options: dict[str, Any]
) -> dict[str, Any]:
    """What is paid once, and not for each model, is paid before the clock starts."""
    warm_up()
    language = options.get("language") or detect_language([one.text for one in training])
    if recipe.uses_encoder:
        name = options.get("encoder") or encoder_for(language, recipe)
        device = choose_device(options.get("device", "auto"))
        load_encoder(name, device, recipe.encoder_depth, progress)
    vectors = options.get("vectors") if recipe.inputs == "embeddings" else None
    return options | {"language": language, "vectors": vectors}


def _size(tagger: Tagger) -> int:
    """The bytes that it takes to deploy, its encoder's included."""
    with TemporaryDirectory() as folder:
        tagger.save(model := Path(folder, "model"))
        own = sum(path.stat().st_size for path in model.iterdir() if path.name != OWN_ENCODER)
    weights = tagger.encoder.model.parameters() if tagger.encoder else ()
    return own + 4 * sum(weight.numel() for weight in weights)
