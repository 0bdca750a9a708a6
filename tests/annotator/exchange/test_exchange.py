import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.errors import Conflict
from annotator.exchange import staging
from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.jobs.operations import cancel_jobs
from annotator.models import Document, Import, Job, Revision, Sentence
from tagger.formats import writing
from tests.annotator.exchange.support import export_of, export_text
from tests.support import as_jsonl, corpus, marked, sentences_in


def is_empty():
    return not any(rows.objects.exists() for rows in (Import, Document, Sentence, Revision))


def test_a_corpus_goes_out_as_it_came_in_with_its_repeats_and_documents(project, upload):
    document = "-DOCSTART-\tO\n\n" + "U.K.-based\tB-LOC\n.\tO\n\n" * 600
    upload(document * 2)
    assert export_text(project, format="conll") == document * 2


def test_jsonl_goes_out_with_its_metadata(project, upload):
    line = '{"text":"😀 Paris","spans":[{"start":2,"end":7,"label":"LOC"}],"meta":{"id":7}}\n'
    upload(line)
    assert export_text(project, format="jsonl") == line


def test_a_fault_late_in_the_last_file_leaves_nothing_behind(project, ann, upload):
    good = [marked("[IBM|ORG] rose"), *corpus(700)]
    job = upload(good, as_jsonl(corpus(600)) + '{"text": 5}\n', strict=True)
    assert (job.state, job.message[:17]) == ("failed", "file2, line 601: ")
    assert is_empty()
    assert [label["name"] for label in ann.project()["labels"]] == ["PER", "LOC"]


def test_an_import_is_unseen_while_it_runs_and_gone_if_cancelled(ann, upload, monkeypatch):
    seen, save_batch = [], staging.Stage._save_sentences

    def look_and_cancel(*batch):
        save_batch(*batch)
        seen.append((Sentence.objects.count(), ann.project()["sentences"], ann.next()))
        cancel_jobs(Job.objects.all())

    monkeypatch.setattr(staging.Stage, "_save_sentences", look_and_cancel)
    assert upload(corpus(20), mode="text").state == "cancelled"
    assert seen == [(20, 0, [])]
    assert is_empty()


def test_the_same_file_twice_adds_nothing_and_says_so(ann, upload):
    upload(corpus(3))
    assert "imported before" in upload(corpus(3)).message
    assert ann.project()["sentences"] == 3
    assert "2 imported + 3 duplicates + 0 rejected = 5" in upload(corpus(5)).message
    assert upload(corpus(5), mode="text").report.duplicates == 5
    assert upload(corpus(2, first=50), corpus(2, first=50)).report.duplicates == 2


def test_a_mended_file_adds_only_what_was_rejected(upload):
    good = as_jsonl(corpus(4))
    report = upload(good + '{"text": "Ada", "spans": [[0, 9, "PER"]]}\n').report
    assert (report.imported, report.duplicates, report.rejected, report.total) == (4, 0, 1, 5)
    (rejection,) = report.rejections.all()
    assert (rejection.line, "outside its text" in rejection.reason) == (5, True)
    assert upload(good + '{"text": "Ada", "spans": [[0, 3, "PER"]]}\n').report.imported == 1


def test_a_mended_document_adds_only_its_missing_sentence(project, work, tmp_path):
    counts, path = [], tmp_path / "a.conll"
    for tag in ("", " O"):
        path.write_text(f"-DOCSTART- O\n\nAda B-PER\n\nOslo B-LOC\n\nIt O\nrained{tag}\n")
        job = request_import(None, project, ImportRequest(files=[ImportFile(name="a", path=path)]))
        work(["files"])
        counts.append((job.report.imported, job.report.duplicates, job.report.rejected))
    assert counts == [(2, 0, 1), (1, 2, 0)]


def test_undo_removes_an_import_and_its_labels_but_nobodys_work(project, admin, ann, upload, work):
    first = upload([marked("[IBM|ORG] rose"), *corpus(20)])
    work()
    second = upload("One left. Two came. Three stayed.")
    answered, _ = ann.next(2)
    ann.save(answered)
    for job in (second, first):
        assert admin.call("DELETE", f"/projects/news/imports/{job.pk}").status_code == 200
        work()
    state = ann.project()
    assert (state["sentences"], state["done"], len(state["labels"])) == (1, 1, 2)
    assert [s.text for s in sentences_in(export_text(project, format="jsonl"))] == [
        answered["text"]
    ]
    assert not Job.objects.filter(state="failed").exists()
    assert upload("One left. Two came. Three stayed.").report.imported == 3


def test_a_new_label_is_added_or_refused_as_asked(upload):
    gold = [marked("[IBM|ORG] rose")]
    assert 'line 1: The label "ORG"' in upload(gold, accept_new_labels=False).message
    assert "New labels: ORG." in upload(gold).message


def test_imported_suggestions_are_not_done_exported_or_trained_on(project, ann, upload, work):
    upload(corpus(20), mode="suggestions")
    work()
    assert (ann.project()["done"], ann.project()["model"]) == (0, None)
    assert len(ann.next()[0]["suggestions"]) == 2
    with pytest.raises(Conflict, match="nothing to export"):
        export_text(project, format="conll")


def test_imported_gold_gives_the_check_set_its_shares(upload):
    upload(corpus(1000), corpus(1500, first=2000))
    assert Sentence.objects.filter(in_check_set=True).count() == 300 + 1000 // 20


def test_many_small_imports_give_the_check_set_its_share_too(upload):
    for first in range(0, 40, 4):
        upload(corpus(4, first=first))
    assert Sentence.objects.filter(in_check_set=True).count() == 8


def test_a_file_imported_again_as_another_split_is_refused(upload):
    upload(corpus(3))
    assert "but not as test" in upload(corpus(3), split="test").message


def test_a_label_that_arrives_in_mid_export_is_not_written_as_o(project, upload, monkeypatch):
    upload(corpus(3))
    monkeypatch.setattr(writing, "_PIECES_A_CHUNK", 1)
    pieces = export_of(project, format="label-studio-conll").download().content
    upload([marked("[IBM|ORG] rose")])
    assert b"IBM -X- _ B-ORG" in b"".join(pieces)


def test_the_language_is_detected_unless_it_was_given(project, upload):
    upload(corpus(5, "zh"))
    assert project.language == "zh"
    project.language, project.language_given = "ja", True
    project.save()
    upload(corpus(9))
    assert project.language == "ja"


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "is empty"), (b"\0\1\2" * 50, "binary"), (b"Hi.", "1 imported")]
)
def test_the_page_shows_how_an_upload_ended(client, admin, work, settings, content, message):
    client.force_login(admin.user)
    file = SimpleUploadedFile("a.txt", content)
    preview = client.post("/projects/news/uploads", {"uploads": file}).url
    for _ in range(2):
        client.post(preview, {"action": "import"})
    work(["files"])
    assert Job.objects.filter(kind="import").count() == 1
    assert message in client.get("/projects/news/data").text
    assert not list((settings.DATA_DIR / "uploads").iterdir())


def test_a_pipe_is_imported_like_a_file(project, work):
    reading, writing = os.pipe()
    os.write(writing, b"Ada left.\n")
    os.close(writing)
    files = [ImportFile(name="pipe", path=f"/dev/fd/{reading}")]
    job = request_import(None, project, ImportRequest(files=files))
    work(["files"])
    os.close(reading)
    job.refresh_from_db()
    assert job.message == "Imported 1 sentence from pipe."


def test_the_api_previews_imports_reports_and_exports(admin, work):
    def post(route):
        file = SimpleUploadedFile("a.jsonl", b'{"tokens": ["Ada", "Oslo"], "tags": [1, 2]}\n[]')
        given = {"files": file, "tag_names": "O,B-per,B-LOC", "map": ["per=PER", "LOC="]}
        return admin.client.post(f"/api/projects/news/{route}", given).json()

    preview = post("preview")
    assert (preview["files"][0]["format"], preview["labels"]) == (
        "huggingface",
        {"per": 1, "LOC": 1},
    )
    assert admin.project()["sentences"] == 0
    job = post("imports")
    work(["files"])
    report = admin.call("GET", f"/projects/news/imports/{job['id']}").json()
    assert (report["imported"], report["rejections"][0]["line"]) == (1, 2)
    exported = admin.call("GET", "/projects/news/export?format=conll&scheme=BILOU")
    assert admin.call("GET", "/projects/news/export?import=1").status_code == 422
    assert exported.getvalue() == b"Ada\tU-PER\nOslo\tO\n\n"
