"""What a model's folder holds, read without torch."""

from hashlib import file_digest, sha256
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tagger.errors import TaggerError
from tagger.scoring.calibration import Calibration
from tagger.text.tasks import Task

FORMAT_VERSION = 1

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
CARD = "README.md"
OWN_ENCODER = "encoder"
LEXICON = "lexicon.json"
VECTOR_WORDS = "vector_words.json"
OWN_FILES = (CONFIG, WEIGHTS, LEXICON, VECTOR_WORDS)


class _Versioned(BaseModel):
    format_version: int = FORMAT_VERSION


class Config(_Versioned):
    recipe: str
    task: Task
    labels: list[str]
    columns: tuple[str, ...]
    language: str
    encoder: str | None
    """A hub name or a folder. One that starts with a dot is relative to the model's folder."""
    encoder_depth: int | None
    calibration: Calibration
    trained_on: int
    afresh_on: int
    checksums: dict[str, str] = {}
    """Of the weights, by file: with a few bytes changed they would load, and tag wrongly."""


class DamagedModel(TaggerError):
    """Its files are there, but are not what was saved."""


def read_config(folder: Path) -> Config:
    if not (folder / CONFIG).is_file():
        raise TaggerError("{folder} is not a model: it has no {file}.", folder=folder, file=CONFIG)
    content = (folder / CONFIG).read_bytes()
    try:
        if _Versioned.model_validate_json(content).format_version > FORMAT_VERSION:
            raise TaggerError(
                "The model in {folder} needs a newer Spanloop. Upgrade it.", folder=folder
            )
        return Config.model_validate_json(content)
    except ValidationError as error:
        raise damaged(folder, error) from error


def encoder_of(folder: Path, config: Config) -> str | None:
    """The encoder to load: a copy inside the folder wins over the one that is named."""
    if (folder / OWN_ENCODER).is_dir():
        return str(folder / OWN_ENCODER)
    relative = config.encoder and config.encoder.startswith(".")
    return str(folder / str(config.encoder)) if relative else config.encoder


def checksums_of(folder: Path) -> dict[str, str]:
    sums = {}
    for name in (WEIGHTS, f"{OWN_ENCODER}/{WEIGHTS}"):
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                sums[name] = file_digest(file, sha256).hexdigest()
    return sums


def check_weights(folder: Path, config: Config) -> None:
    if changed := config.checksums.items() - checksums_of(folder).items():
        raise damaged(folder, f"{min(changed)[0]} has changed")


def damaged(folder: Path, error: Exception | str) -> DamagedModel:
    reason = str(error).partition("\n")[0]
    return DamagedModel(
        "The model in {folder} is damaged ({reason}). Train it again.", folder=folder, reason=reason
    )


def signed(card: str) -> str:
    """With a last line that tells later whether someone has written in it."""
    return f"{card}\n<!-- {sha256(card.encode()).hexdigest()[:16]} -->\n"


def check_destination(folder: Path) -> None:
    """A model may replace an earlier model, and nothing else."""
    if folder.exists():
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
        only_model_files = names - {CARD, OWN_ENCODER, LEXICON, VECTOR_WORDS} == {CONFIG, WEIGHTS}
        if names and not (only_model_files and b'"recipe"' in (folder / CONFIG).read_bytes()):
            raise TaggerError(
                "{folder} holds something other than a model. Name a new folder.", folder=folder
            )
        if CARD in names:
            card = (folder / CARD).read_text(encoding="utf-8", errors="replace")
            if card != signed(card.rpartition("\n<!--")[0]):
                raise TaggerError(
                    "{card} has been edited. Move it, or name a new folder.", card=folder / CARD
                )
