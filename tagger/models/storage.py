"""A model is a folder: config.json and model.safetensors. No pickle."""

import json
import shutil
from os import PathLike
from pathlib import Path
from uuid import uuid4

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from tagger.errors import TaggerError
from tagger.models.devices import choose_device
from tagger.models.encoder import load_encoder
from tagger.models.network import Network
from tagger.models.recipes import recipe_named
from tagger.models.tagger import Tagger
from tagger.progress import Progress, unreported
from tagger.text.schemes import bio_tags

FORMAT_VERSION = 1

_CONFIG = "config.json"
_WEIGHTS = "model.safetensors"


def check_destination(folder: Path) -> None:
    """A model may replace an earlier model, and nothing else."""
    if folder.exists():
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
        is_model = names == {_CONFIG, _WEIGHTS} and '"recipe"' in (folder / _CONFIG).read_text()
        if names and not is_model:
            raise TaggerError(f"{folder} holds something other than a model. Name a new folder.")


def save(tagger: Tagger, folder: Path) -> None:
    """Write under a temporary name and rename, so that no reader sees half a model."""
    check_destination(folder)
    folder = folder.resolve()
    config = {
        "format_version": FORMAT_VERSION,
        "recipe": tagger.recipe.name,
        "labels": tagger.labels,
        "language": tagger.language,
        "encoder": tagger.encoder.name if tagger.encoder else None,
    }
    weights = {name: tensor.cpu().clone() for name, tensor in tagger.network.state_dict().items()}
    draft, previous = (folder.with_name(f".{uuid4().hex}") for _ in range(2))
    draft.mkdir(parents=True)
    try:
        (draft / _CONFIG).write_text(json.dumps(config, indent=2) + "\n")
        save_file(weights, draft / _WEIGHTS)
        if folder.exists():
            folder.rename(previous)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(previous, ignore_errors=True)


def load(
    folder: str | PathLike[str], device: str = "auto", progress: Progress = unreported
) -> Tagger:
    folder, target = Path(folder), choose_device(device)
    if not (folder / _CONFIG).is_file():
        raise TaggerError(f"{folder} is not a model: it has no {_CONFIG}.")
    try:
        config = json.loads((folder / _CONFIG).read_bytes())
        if config["format_version"] > FORMAT_VERSION:
            raise TaggerError(f"The model in {folder} needs a newer Spanloop. Upgrade it.")
        recipe, labels = recipe_named(config["recipe"]), config["labels"]
        weights = load_file(folder / _WEIGHTS)
        encoder = load_encoder(config["encoder"], target, progress) if recipe.uses_encoder else None
        width = encoder.width if encoder else None
        network = Network(recipe, bio_tags(labels), weights["vocabulary"], width)
        network.load_state_dict(weights)
        return Tagger(recipe, labels, config["language"], network.to(target).eval(), encoder)
    except TaggerError:
        raise
    except (KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise TaggerError(
            f"The model in {folder} is damaged ({reason}). Train it again."
        ) from error
