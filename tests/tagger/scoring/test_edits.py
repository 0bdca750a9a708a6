import pytest

from tagger.scoring.edits import Edits, edits_between
from tests.support import marked


@pytest.mark.parametrize(
    ("suggested", "edits"),
    [
        ("[New York|LOC] is big", Edits(accepted=1)),
        ("New York is big", Edits(added=1)),
        ("[New York|ORG] is big", Edits(relabelled=1)),
        ("New [York|LOC] is big", Edits(moved=1)),
        ("New [York|ORG] is big", Edits(removed=1, added=1)),
        ("[New|ORG] [York|LOC] is [big|PER]", Edits(moved=1, removed=2)),
    ],
)
def test_an_edit_adds_deletes_relabels_or_moves_one_span(suggested, edits):
    assert edits_between(marked(suggested).spans, marked("[New York|LOC] is big").spans) == edits
    assert edits.unaided == 1
