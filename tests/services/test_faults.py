import pytest

from benchmarks.faults import FAULTS, SET_UPS, run_trial
from tests.support import corpus, program


@pytest.mark.parametrize(("set_up", "kills"), [("embedded", 3), ("team", 5)])
def test_kills_a_full_disk_and_a_damaged_model_cost_no_work(set_up, kills):
    program("initdb"), program("redis-server")
    faults, counts = run_trial(SET_UPS[set_up], corpus(3000), kills, seed=0, full_for=3)
    assert dict(faults) == dict.fromkeys(FAULTS, 0)
    assert counts["saves acknowledged"] > 20
    assert counts["requests sent again"]
