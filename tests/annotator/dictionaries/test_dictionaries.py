import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.dictionaries.operations import save_dictionary
from annotator.errors import Conflict
from annotator.jobs.runs import run_next
from annotator.projects.label_changes import change_label
from annotator.projects.labels import Labels
from annotator.training.live import tagger_of
from tests.support import corpus, marked

PATH = "/projects/news/dictionaries"


def add(admin, *lines, label="LOC"):
    return admin.call("POST", PATH, {"label": label, "lines": lines})


def suggested(sentence):
    return [(sentence["text"][s["start"] : s["end"]], s["label"]) for s in sentence["suggestions"]]


def test_they_suggest_before_any_model_and_stop_when_deleted(project, admin, upload):
    upload("Dr Lee flew from 北京 to Oslo.")
    towns = add(admin, "北京", "Oslo").json()
    add(admin, r"/Dr (?P<span>\w+)/", label="PER")
    assert suggested(admin.next()[0]) == [("Lee", "PER"), ("北京", "LOC"), ("Oslo", "LOC")]
    admin.call("DELETE", f"{PATH}/{towns['id']}")
    assert suggested(admin.next()[0]) == [("Lee", "PER")]
    assert project.live_model is None


def test_an_entry_that_was_turned_down_is_no_longer_suggested(admin, upload):
    upload("Nice weather today.\n\nNice work there.")
    add(admin, "Nice")
    (first,) = admin.next()
    assert suggested(first) == [("Nice", "LOC")]
    admin.save(first)
    assert suggested(admin.next()[0]) == []


def test_a_trial_counts_matches_in_the_pile_and_precision_against_gold(admin, upload):
    upload("Oslo and Jordan.\n\nNothing here.")
    upload([marked("[Oslo|LOC] is cold"), marked("[Jordan|PER] left")])
    trial = admin.call(
        "POST", f"{PATH}/trial", {"label": "LOC", "lines": ["Oslo", "Jordan"]}
    ).json()
    assert (trial["searched"], trial["matches"], trial["precision"]) == (2, 2, 0.5)
    assert trial["worst"] == [{"pattern": "Jordan", "right": 0, "wrong": 1}]
    assert admin.get("dictionaries") == []


@pytest.mark.parametrize(("rule", "reason"), [("/(/", "ine 2"), ("/(a|aa)+$/", "too long")])
def test_a_faulty_or_slow_rule_is_not_saved(admin, upload, rule, reason):
    upload("a" * 80 + "b")
    response = add(admin, "Oslo", rule)
    assert response.status_code == 422
    assert reason in response.json()["detail"]
    assert admin.get("dictionaries") == []


def test_an_upload_finds_its_labels_in_any_case_and_adds_new_ones(project, admin):
    for content in (b"term,type\nOslo,loc\nAcme,ORG\n", b"term,type\nOslo,LOC\nLima,LOC\n"):
        admin.client.post(f"/api{PATH}/files", {"files": SimpleUploadedFile("a.csv", content)})
    assert [(d["label"], d["size"]) for d in admin.get("dictionaries")] == [("LOC", 2), ("ORG", 1)]
    project.refresh_from_db()
    assert list(Labels(project).ids) == ["PER", "LOC", "ORG"]


def test_a_stale_edit_does_not_overwrite_a_colleagues(project, admin):
    add(admin, "Oslo")
    mine, theirs = project.dictionaries.get(), project.dictionaries.get()
    save_dictionary(None, theirs, "", "LOC", ["Oslo", "Lima"])
    with pytest.raises(Conflict):
        save_dictionary(None, mine, "", "LOC", ["Quito"])
    assert admin.get(f"dictionaries/{mine.pk}")["lines"] == ["Oslo", "Lima"]


def test_the_next_model_reads_a_changed_dictionary(project, admin, upload, work):
    upload(corpus(60))
    work()
    add(admin, "Oslo", "Lima")
    work()
    entries = tagger_of(project.live_model).sources.lexicon.entries
    assert [entry.pattern for entry in entries] == ["Oslo", "Lima"]


def test_an_upload_invents_no_labels(project, admin):
    change_label(None, project.labels.get(name="LOC"), name="Place")
    for name, content, label in (
        ("per.txt", b"JOHN SMITH\nMARY SMITH\n", ""),
        ("towns.csv", b"Paris,France\nLyon,France\n", "Place"),
        ("old.tsv", b"Oslo\tLOC\nAda\tPER\n", "Place"),
    ):
        files = SimpleUploadedFile(name, content)
        admin.client.post(f"/api{PATH}/files", {"files": files, "label": label})
    read = [admin.get(f"dictionaries/{one['id']}") for one in admin.get("dictionaries")]
    assert [(one["label"], one["lines"]) for one in read] == [
        ("PER", ["JOHN SMITH", "MARY SMITH"]),
        ("Place", ["Paris", "Lyon"]),
        ("Place", ["Oslo"]),
        ("PER", ["Ada"]),
    ]


def test_a_rule_that_turns_out_slow_is_named_and_does_not_loop(admin, upload, work):
    admin.call("PUT", "/projects/news/recipe", {"recipe": "hmm"})
    upload(corpus(60), "\n".join(one.text for one in corpus(120, first=500)))
    add(admin, r"/(\d|\d\d)+(km|mi)/")
    work()
    upload(f"The account is {'1' * 60} here.")
    assert not all(run_next("loop", "test") for _ in range(5))
    assert "takes too long" in str(admin.project()["notices"])


def test_deleted_rules_stop_suggesting_under_the_rules_recipe(admin, upload, work):
    verbs = add(admin, "moved").json()
    admin.call("PUT", "/projects/news/recipe", {"recipe": "rules"})
    upload(corpus(60), "Zed moved away.")
    work()
    admin.call("DELETE", f"{PATH}/{verbs['id']}")
    work()
    assert suggested(admin.next()[0]) == []
