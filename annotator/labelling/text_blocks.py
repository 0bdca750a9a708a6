"""Finding text in a project without reading its sentences' rows."""

from collections.abc import Iterator, Sequence
from struct import pack, unpack_from

from annotator.labelling.models import TextBlock
from annotator.projects.models import Project

_BLOCKS_AT_ONCE = 4


def record_texts(source_id: int, ids: Sequence[int], texts: Sequence[str]) -> None:
    packed = pack(f"<{len(ids)}q", *ids)
    TextBlock.objects.create(source_id=source_id, ids=packed, texts=_folded("\0".join(texts)))


def ids_holding(project: Project, text: str) -> Iterator[int]:
    """In any letter case. Some of the sentences may since have been cut or deleted."""
    wanted = _folded(text)
    blocks = TextBlock.objects.filter(source__in=project.imports.filter(published=True))
    for ids, stored in blocks.values_list("ids", "texts").iterator(_BLOCKS_AT_ONCE):
        texts, index, place = bytes(stored), 0, 0
        while (found := texts.find(wanted, place)) >= 0:
            index += texts.count(0, place, found)
            yield unpack_from("<q", ids, 8 * index)[0]
            if (place := texts.find(0, found)) < 0:
                break


def _folded(text: str) -> bytes:
    return text.casefold().encode()
