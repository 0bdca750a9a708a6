import pytest

from benchmarks.edits import count_edits
from tests.support import marked


@pytest.mark.parametrize(
    ("suggested", "edits"),
    [
        ("[New York|LOC] is big", 0),
        ("New York is big", 1),
        ("[New York|ORG] is big", 1),
        ("New [York|LOC] is big", 1),
        ("New [York|ORG] is big", 2),
        ("[New|LOC] [York|LOC] is [big|PER]", 3),
    ],
)
def test_an_edit_adds_deletes_relabels_or_moves_one_span(suggested, edits):
    assert count_edits(marked(suggested).spans, marked("[New York|LOC] is big").spans) == edits
