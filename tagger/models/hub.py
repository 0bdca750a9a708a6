"""Choosing a pretrained encoder, and getting its files. Imports no torch."""

import io
from pathlib import Path
from typing import Any

import huggingface_hub as hub  # it loads each name when that is first used
from tqdm import tqdm

from tagger.errors import TaggerError
from tagger.models.recipes import QUICK, Recipe
from tagger.progress import Progress, unreported

_BY_LANGUAGE = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}
_SMALL_ENGLISH = "distilbert/distilroberta-base"
_MULTILINGUAL = "FacebookAI/xlm-roberta-base"
DEFAULT_ENCODERS = (*_BY_LANGUAGE.values(), _SMALL_ENGLISH, _MULTILINGUAL)

_DAY_SECONDS = 24 * 3600

# Safetensors only: other weight files are pickles, which can run code.
_WEIGHTS = "model.safetensors"
_SMALL_FILES = ["*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"]


def encoder_for(language: str, recipe: Recipe = QUICK) -> str:
    code = language.lower().replace("_", "-").split("-")[0]
    if len(code) > 3:
        raise TaggerError(
            '"{language}" is not a language code. Use one such as en or zh.', language=language
        )
    return (
        _SMALL_ENGLISH
        if recipe.encoder_depth and code == "en"
        else _BY_LANGUAGE.get(code, _MULTILINGUAL)
    )


def find_encoder(name: str) -> Path | None:
    """The encoder's folder, if it is a local one or has been downloaded."""
    if Path(name).is_dir():
        return Path(name)
    try:
        weights = hub.try_to_load_from_cache(name, _WEIGHTS)
    except ValueError:
        return None  # not a hub name, so a folder that is missing
    return Path(weights).parent if isinstance(weights, str) else None


def encoder_files(folder: Path) -> list[Path]:
    """The files that it takes to load the encoder in a folder."""
    patterns = [*_SMALL_FILES, "*.safetensors", "*.safetensors.index.json"]
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def fetch_encoder(name: str, progress: Progress = unreported) -> Path:
    """The encoder's folder, after a download if one is needed."""
    if folder := find_encoder(name):
        return folder

    def report(share: float) -> None:
        progress("Downloading the encoder", share)

    report(0.0)
    # People behind a mirror set it to years, which overflows as the hub's client connects.
    hub.constants.HF_HUB_ETAG_TIMEOUT = min(hub.constants.HF_HUB_ETAG_TIMEOUT, _DAY_SECONDS)

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            total, initial = options.get("total"), options.get("initial", 0)
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(min(self.n / self.total, 1.0) if self.total else 0.0)

    try:
        # The weights come last, so that finding them means that the rest is there.
        small = hub.snapshot_download(name, allow_patterns=_SMALL_FILES, ignore_patterns=["*/*"])
        weights = hub.hf_hub_download(
            name, _WEIGHTS, revision=Path(str(small)).name, tqdm_class=Bar
        )
    except Exception as error:  # the hub's client has no one base class for its failures
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise TaggerError(
            "The encoder {name} is not a folder here and could not be downloaded: {reason}",
            name=name,
            reason=reason,
        ) from error
    return Path(weights).parent
