"""A model's folder from a zip that anyone may have made. Only data is taken from it."""

import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import orjson

from tagger.errors import TaggerError
from tagger.formats.archives import DAMAGED_ZIP, damaged_zip, is_zip, open_zip
from tagger.formats.limits import check_unpacked
from tagger.formats.source import File
from tagger.models.folder import CONFIG, OWN_ENCODER, OWN_FILES, WEIGHTS

MAX_MODEL_BYTES = 4 * 2**30

_MAX_JSON_BYTES = 256 * 2**20
_TOKENIZER_CONFIG = "tokenizer_config.json"
_ENCODER_FILES = (CONFIG, WEIGHTS, "tokenizer.json", _TOKENIZER_CONFIG, "special_tokens_map.json")
_ENCODER_FILES_OF_OLD = ("added_tokens.json", "vocab.txt", "vocab.json", "merges.txt")
# With these, transformers would fetch code or read other files.
_UNSAFE_SETTING = re.compile(r"^_|auto_map|implementation|quantization|custom_|_files?$|_weights$")


def unpack_model(file: File, folder: Path) -> None:
    if not is_zip(file):
        raise _no_model(file)
    try:
        with open_zip(file) as archive:
            _copy(archive, _root(archive, file), folder)
    except DAMAGED_ZIP:
        raise damaged_zip() from None
    for path in (folder / OWN_ENCODER / name for name in (CONFIG, _TOKENIZER_CONFIG)):
        if path.exists():
            try:
                path.write_bytes(orjson.dumps(_safe(orjson.loads(path.read_bytes()))))
            except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
                raise _no_model(file) from None


def _root(archive: ZipFile, file: File) -> str:
    names = set(archive.namelist())
    roots = (name.removesuffix(CONFIG) for name in names if name.endswith(CONFIG))
    if found := [root for root in roots if root + WEIGHTS in names]:
        return min(found, key=len)
    raise _no_model(file)


def _copy(archive: ZipFile, root: str, folder: Path) -> None:
    of_encoder = (f"{OWN_ENCODER}/{name}" for name in _ENCODER_FILES + _ENCODER_FILES_OF_OLD)
    names = set(archive.namelist())
    members = {n: archive.getinfo(root + n) for n in (*OWN_FILES, *of_encoder) if root + n in names}
    check_unpacked(sum(member.file_size for member in members.values()), MAX_MODEL_BYTES)
    for name, member in members.items():
        check_unpacked(member.file_size, MAX_MODEL_BYTES if WEIGHTS in name else _MAX_JSON_BYTES)
        (folder / name).parent.mkdir(exist_ok=True)
        with archive.open(member) as content, (folder / name).open("wb") as copy:
            shutil.copyfileobj(content, copy)


def _safe(settings: object) -> object:
    if not isinstance(settings, dict):
        return settings
    return {key: _safe(value) for key, value in settings.items() if not _UNSAFE_SETTING.search(key)}


def _no_model(file: File) -> TaggerError:
    return TaggerError(
        "{file} is not a Spanloop model. Give a downloaded model, or a zip of a model's folder.",
        file=file.name,
    )
