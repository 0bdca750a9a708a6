import pytest

from annotator.training import rounds
from tests.support import corpus

_first_models = []


@pytest.fixture
def trained(upload, work, monkeypatch):
    """The same gold gives the same first model, so it is learned once and stored for each test."""
    learn = rounds._learn

    def learn_once(*arguments):
        if not _first_models:
            _first_models.append(learn(*arguments))
        return _first_models[0]

    with monkeypatch.context() as patches:
        patches.setattr(rounds, "_learn", learn_once)
        upload(corpus(60))
        work()
