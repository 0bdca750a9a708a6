import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.errors import Conflict
from annotator.exchange import staging
from annotator.exchange.exporting import export_gold
from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.jobs.operations import cancel_jobs
from annotator.models import Document, Import, Job, Revision, Sentence
from tests.support import as_jsonl, corpus, marked


def exported(project, format):
    return "".join(export_gold(None, project, format))


def is_empty():
    return not any(rows.objects.exists() for rows in (Import, Document, Sentence, Revision))


def test_a_corpus_goes_out_as_it_came_in_with_its_repeats_and_documents(project, upload):
    document = "-DOCSTART-\tO\n\n" + "U.K.-based\tB-LOC\n.\tO\n\n" * 600
    upload(document * 2)
    assert exported(project, "conll") == document * 2


def test_jsonl_goes_out_with_its_metadata(project, upload):
    line = '{"text":"😀 Paris","spans":[{"start":2,"end":7,"label":"LOC"}],"meta":{"id":7}}\n'
    upload(line)
    assert exported(project, "jsonl") == line


def test_a_fault_late_in_the_last_file_leaves_nothing_behind(project, ann, upload):
    good = [marked("[IBM|ORG] rose"), *corpus(700)]
    job = upload(good, as_jsonl(corpus(600)) + '{"text": 5}\n')
    assert (job.state, job.message[:17]) == ("failed", "file2, line 601: ")
    assert is_empty()
    assert [label["name"] for label in ann.project()["labels"]] == ["PER", "LOC"]


def test_an_import_is_unseen_while_it_runs_and_gone_if_cancelled(ann, upload, monkeypatch):
    seen, save_batch = [], staging._save_batch

    def look_and_cancel(*batch):
        save_batch(*batch)
        seen.append((Sentence.objects.count(), ann.project()["sentences"], ann.next()))
        cancel_jobs(Job.objects.all())

    monkeypatch.setattr(staging, "_save_batch", look_and_cancel)
    assert upload(corpus(20), mode="text").state == "cancelled"
    assert seen == [(20, 0, [])]
    assert is_empty()


def test_the_same_file_twice_adds_nothing_and_says_so(ann, upload):
    upload(corpus(3))
    assert "imported before" in upload(corpus(3)).message
    assert ann.project()["sentences"] == 3
    assert "3 of them were in the project already" in upload(corpus(5)).message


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
        exported(project, "conll")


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


def test_a_label_that_arrives_in_mid_export_is_not_written_as_o(project, upload):
    upload(corpus(3))
    pieces = export_gold(None, project, "conll")
    next(pieces)
    upload([marked("[IBM|ORG] rose")])
    assert "IBM\tB-ORG" in "".join(pieces)


def test_the_language_is_detected_unless_it_was_given(project, upload):
    upload(corpus(5, "zh"))
    assert project.language == "zh"
    project.language, project.language_given = "ja", True
    project.save()
    upload(corpus(9))
    assert project.language == "ja"


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "is empty"), (b"\0\1\2" * 50, "binary"), (b"Hi.", "Imported 1")]
)
def test_the_page_shows_how_an_upload_ended(client, admin, work, settings, content, message):
    client.force_login(admin.user)
    file = SimpleUploadedFile("a.txt", content)
    client.post("/projects/news/data", {"uploads": file, "mode": "gold"})
    work(["files"])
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
