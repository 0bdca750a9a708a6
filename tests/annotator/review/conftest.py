import pytest

from annotator.projects.models import Role
from tagger.text.documents import Sentence
from tests.support import as_jsonl


@pytest.fixture
def rita(member):
    return member("rita", Role.REVIEWER)


@pytest.fixture
def shared(admin, upload):
    """Import these sentences' texts, each for several people."""

    def run(sentences, people=2, percent=100):
        upload(as_jsonl([Sentence(one.text) for one in sentences]))
        admin.call("PUT", "/projects/news/sharing", {"percent": percent, "people": people})

    return run
