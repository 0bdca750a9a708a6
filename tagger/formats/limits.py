"""How much input is taken. docs/formats.md states each of these."""

from tagger.errors import TaggerError

MAX_FILE_BYTES = 1000 * 2**20
MAX_UNPACKED_BYTES = 2000 * 2**20
MAX_HELD_BYTES = 200 * 2**20
"""For a format that its library holds in memory whole: Excel, Word and DocBin, unpacked."""
MAX_WORD_TEXT_BYTES = 30 * 2**20
MAX_FILES = 100_000
MAX_ZIP_DEPTH = 3
MAX_RECORD_LENGTH = 5_000_000
MAX_JSON_DEPTH = 50
MAX_REJECTIONS = 10_000


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TaggerError(
            "{name} is over the limit of {limit} MB. Split it.",
            name=name,
            limit=f"{MAX_FILE_BYTES >> 20:,}",
        )


def check_unpacked(size: int, limit: int) -> None:
    if size > limit:
        raise TaggerError(
            "Unpacked, it is over the limit of {limit} MB. Split it.", limit=f"{limit >> 20:,}"
        )


def too_long() -> TaggerError:
    return TaggerError(
        "This record is over the limit of {limit} characters. Split it.",
        limit=f"{MAX_RECORD_LENGTH:,}",
    )
