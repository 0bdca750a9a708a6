import pytest

from annotator.models import Project
from annotator.projects.demos import DEMOS, open_demo
from annotator.projects.label_changes import add_labels, change_label
from annotator.projects.operations import create_project
from tagger.errors import TaggerError
from tests.annotator.exchange.support import export_of, export_text
from tests.support import corpus, marked


def test_names_in_any_script_get_distinct_slugs_that_open(client, admin):
    client.force_login(admin.user)
    slugs = [create_project(None, name).slug for name in ("新闻 语料", "News", "!!")]
    assert slugs == ["新闻-语料", "news-2", "project"]
    assert client.get("/projects/新闻-语料/").status_code == 200


def test_a_bad_label_leaves_no_project_behind(client, admin):
    client.force_login(admin.user)
    assert "cannot be a label" in client.post("/new", {"name": "B", "labels": "x" * 200}).text
    assert Project.objects.count() == 1


@pytest.mark.parametrize("slug", DEMOS)
def test_a_demo_opens_once_with_some_sentences_model_labelled(slug, admin, work):
    assert open_demo(admin.user, slug) == open_demo(admin.user, slug)
    work(["files"])
    demo = admin.call("GET", f"/projects/{slug}").json()
    assert (demo["sentences"], demo["done"]) == (320, 90)
    assert [label["name"] for label in demo["labels"]] == list(DEMOS[slug].labels)
    assert "model-labelled" in Project.objects.get(slug=slug).description


def test_gold_and_the_live_model_follow_a_renamed_label(project, ann, upload, work, client):
    upload(corpus(30))
    upload(corpus(5, first=100), mode="text")
    work()
    label = project.labels.get(name="LOC")
    with pytest.raises(TaggerError, match="already a label"):
        change_label(None, label, name="PER")
    change_label(None, label, name="PLACE")
    assert "B-LOC" not in export_text(project, format="conll")
    assert {span["label"] for span in ann.next()[0]["suggestions"]} == {"PER", "PLACE"}
    client.force_login(ann.user)
    assert dict(client.get("/projects/news/").context["label_scores"])[label]["support"] == 6


def test_an_export_says_which_sentences_came_before_a_label(project, upload):
    upload([marked("[Ada|PER] left on Monday")])
    add_labels(None, project, ["DATE"])
    assert '"known_labels":["LOC","PER"]' in export_text(project, format="jsonl")
    assert "1 of them came before the latest label" in export_of(project).describe()


def test_users_text_stays_text_on_every_page(project, admin, upload, work, client):
    markup = "</script><img src=x>"
    Project.objects.update(name=markup, description=markup, guidelines=markup)
    upload([marked(f"{markup} {n} [Ada|{markup}]") for n in range(12)])
    upload(markup)
    work()
    client.force_login(admin.user)
    for page in ("", "label", "data", "settings", "labels", "guide"):
        html = client.get(f"/projects/news/{page}").text
        assert "&lt;img src=x&gt;" in html
        assert "<img src=x>" not in html


def test_an_unchanged_dashboard_is_not_sent_again(ann, client):
    client.force_login(ann.user)
    stamp = client.get("/projects/news/").context["live_query"].removeprefix("seen=")
    htmx = {"HX-Request": "true"}
    assert client.get(f"/projects/news/?seen={stamp}", headers=htmx).status_code == 204
    client.logout()
    assert client.get("/projects/news/", headers=htmx).headers["HX-Refresh"] == "true"
