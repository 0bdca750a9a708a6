"""A project's recipe, its task, and the model that it starts from."""

import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Job, Project, Sentence
from annotator.projects.label_changes import change_label
from annotator.projects.members import add_member
from annotator.projects.models import Role
from annotator.projects.operations import create_project
from annotator.training.live import explain, tagger_of
from tagger.models.recipes import RECIPES
from tagger.text.spans import Span
from tests.support import corpus, marked, phrases, quickened, sentences_in, tagged

pytestmark = pytest.mark.learning

RAW = "Omar moved to Oslo after 999 years."


@pytest.fixture(autouse=True)
def _brief_training(monkeypatch):
    for name in RECIPES:
        monkeypatch.setitem(RECIPES, name, quickened(name))


def suggested(caller, slug="news"):
    (one,) = caller.call("POST", f"/projects/{slug}/next").json()["sentences"]
    return [(one["text"][s["start"] : s["end"]], s["label"]) for s in one["suggestions"]]


@pytest.mark.parametrize("name", ["rules", "dictionary", "hmm", "memm", "cnn-crf", "bert-crf"])
def test_each_kind_of_recipe_serves_a_project(name, project, admin, upload, work):
    if name == "rules":
        admin.call("POST", "/projects/news/dictionaries", {"label": "LOC", "lines": ["Oslo"]})
    assert admin.call("PUT", "/projects/news/recipe", {"recipe": name}).json()["recipe"] == name
    upload(corpus(60))
    work()
    upload(corpus(5, first=100))
    work()
    assert not project.jobs.filter(state=Job.State.FAILED).exists()
    assert project.live_model.made_by.is_like(RECIPES[name])
    assert project.live_model.f1 > (0 if name in ("rules", "bert-crf") else 0.7)


def test_a_comparison_ranks_recipes_and_leaves_the_live_model(project, trained, admin, work):
    live = project.live_model
    admin.call("POST", "/projects/news/comparison", {"recipes": ["rules", "hmm", "crf"]})
    work()
    outcomes = admin.get("comparison")["outcomes"]
    assert [(one["recipe"], bool(one["failure"])) for one in outcomes][-1] == ("rules", True)
    assert outcomes[0]["f1"] >= outcomes[1]["f1"] > 0.7
    assert project.live_model == live
    admin.call("PUT", "/projects/news/recipe", {"recipe": "crf"})
    work()
    assert project.live_model.recipe == "crf"


def start_from_zip(admin, content, work):
    other = create_project(None, "Other", slug="other")
    upload = SimpleUploadedFile("model.zip", content)
    admin.client.post("/api/projects/other/start", {"model": upload})
    work()
    other.refresh_from_db()
    return other


def test_a_project_starts_from_a_downloaded_model(trained, admin, work):
    content = admin.call("GET", "/projects/news/models/1/download").getvalue()
    other = start_from_zip(admin, content, work)
    assert other.live_model.origin == "model.zip"
    assert {label["name"] for label in admin.call("GET", "/projects/other").json()["labels"]} == {
        "PER",
        "LOC",
    }


def test_an_uploaded_model_cannot_name_a_folder_as_its_encoder(trained, admin, work, tmp_path):
    own = zipfile.ZipFile(
        io.BytesIO(admin.call("GET", "/projects/news/models/1/download").getvalue())
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as changed:
        for name in (name for name in own.namelist() if "/encoder/" not in name):
            data = own.read(name)
            if name.endswith("config.json"):
                data = json.dumps(json.loads(data) | {"encoder": str(tmp_path)})
            changed.writestr(name, data)
    other = start_from_zip(admin, content.getvalue(), work)
    assert other.start_model is None
    assert "needs the encoder" in other.jobs.get(kind=Job.Kind.START).message


def test_a_project_starts_from_one_that_its_manager_manages(project, admin, ann, upload, work):
    upload(corpus(60))
    work()
    other = create_project(None, "Other", slug="other", labels=["per", "TOWN"])
    add_member(None, other, ann.user, Role.MANAGER)
    assert ann.call("PUT", "/projects/other/start", {"project": "news"}).status_code == 403
    admin.call("PUT", "/projects/other/start", {"project": "news"})
    upload(RAW, into=other)
    work()
    assert suggested(ann, "other") == [("Omar", "per")]
    upload([marked("[Tom|per] moved to [Lima|TOWN] after 3 years.")], into=other)
    admin.call("POST", "/projects/other/train")
    work()
    other.refresh_from_db()
    assert (other.live_model.origin, other.live_model.trained_on) == ("", 1)
    assert suggested(ann, "other") == [("Omar", "per"), ("Oslo", "TOWN")]


def test_token_tags_go_from_import_through_the_editor_to_export(project, admin, upload, work):
    Project.objects.filter(pk=project.pk).update(task="tags", recipe="crf")
    upload(tagged(corpus(60)))
    upload(RAW)
    work()
    (sentence,) = admin.next()
    labels = [span["label"] for span in sentence["suggestions"]]
    assert labels == ["PER", "WORD", "WORD", "LOC", *["WORD"] * 4]
    admin.save(sentence, [Span(0, 4, "PER"), Span(5, 13, "WORD")])
    exported = admin.call("GET", "/projects/news/export?format=conll").getvalue()
    assert b"Omar\tPER\nmoved\tWORD\nto\tWORD\nOslo\t_\n" in exported
    assert phrases(sentences_in(exported, task="tags")[-1])[0] == ("Omar", "PER")


def test_a_site_can_give_its_projects_word_vectors(project, admin, upload, work, settings):
    settings.VECTORS = "encoder"
    admin.call("PUT", "/projects/news/recipe", {"recipe": "bilstm-crf"})
    upload(corpus(60))
    work()
    assert tagger_of(project.live_model).sources.vectors.width == 32


def test_no_score_counts_what_the_start_model_has_learned(project, trained, admin, upload, work):
    checked = project.live_model.checked_on
    admin.call("POST", "/projects/news/train?kind=final")
    work()
    content = admin.call("GET", "/projects/news/models/2/download").getvalue()
    admin.client.post("/api/projects/news/start", {"model": SimpleUploadedFile("m.zip", content)})
    work()
    assert [one["checked_on"] for one in admin.get("models")[:2]] == [0, 0]
    admin.call("DELETE", "/projects/news/start")
    assert admin.project()["model"] is None
    work()
    assert project.live_model.checked_on == checked > 0
    assert not len(tagger_of(project.live_model).lessons.inherited)


def test_a_start_models_labels_have_todays_names(project, trained, admin, upload, work):
    change_label(None, project.labels.get(name="PER"), name="Person")
    other = create_project(None, "Other", slug="other", labels=["Person"])
    admin.call("PUT", "/projects/other/start", {"project": "news"})
    upload(RAW, into=other)
    work()
    assert suggested(admin, "other") == [("Omar", "Person")]
    assert "B-Person" in explain(project.trained_models.get(version=1).pk, RAW, None)["tags"]
    admin.call("DELETE", "/projects/other/start")
    assert suggested(admin, "other") == []


def test_a_roll_back_takes_the_recipe_back_too(project, trained, admin, work):
    admin.call("PUT", "/projects/news/recipe", {"recipe": "hmm"})
    work()
    admin.call("PUT", "/projects/news/live", {"version": 1})
    assert admin.project()["recipe"] == "quick"


def test_bulk_changes_and_imports_keep_one_tag_a_token(project, admin, upload, work):
    Project.objects.filter(pk=project.pk).update(task="tags", recipe="hmm")
    upload([marked("[Ada Byron|PER] left New York")])
    edit = {"action": "label", "text": "New York", "new": "LOC"}
    admin.call("POST", "/projects/news/changes", {"search": {}, "edit": edit})
    work()
    assert [span[:2] for span in Sentence.objects.get().gold] == [
        [0, 3],
        [4, 9],
        [15, 18],
        [19, 23],
    ]


def test_token_tags_are_not_imported_as_entities(upload):
    assert "tag on every token" in upload(tagged(corpus(2))).message
