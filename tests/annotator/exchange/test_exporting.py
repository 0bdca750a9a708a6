import json
import zipfile
from io import BytesIO

import pytest

from annotator.exchange.operations import ImportFile, ImportRequest, request_import
from annotator.models import Sentence
from annotator.projects.operations import create_project
from tagger.text.documents import Sentence as Text
from tests.annotator.exchange.support import export_of, export_text
from tests.support import as_jsonl, as_text, corpus, marked, sentences_in
from tests.tagger.formats.samples import zip_of


def texts(project, **choices):
    return [s.text for s in sentences_in(export_text(project, format="jsonl", **choices))]


def files_in(project, **choices):
    content = b"".join(export_of(project, splits=True, **choices).download().content)
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def splits_of(project, **choices):
    splits = export_of(project, splits=True, **choices).splits.ids
    return {pk: name for name, ids in splits.items() for pk in ids}


@pytest.fixture
def import_bytes(work, tmp_path):
    def run(project, content):
        (tmp_path / "given").write_bytes(content)
        files = [ImportFile(name="given", path=tmp_path / "given")]
        request_import(None, project, ImportRequest(files=files))
        work(["files"])
        project.refresh_from_db()

    return run


def test_filters(project, ann, upload):
    first = upload([marked("[Ada|PER] left"), marked("[Oslo|LOC] froze")])
    upload("One came. Two went. Three stayed.")
    answered, skipped = ann.next(2)
    ann.save(answered)
    ann.skip(skipped)
    assert texts(project, label="LOC") == ["Oslo froze"]
    assert texts(project, annotator="ann") == [answered["text"]]
    assert texts(project, import_id=first.pk) == ["Ada left", "Oslo froze"]
    assert texts(project, state="skipped") == [skipped["text"]]
    assert len(texts(project, state="all")) == 5
    assert (
        "leaves out 2 without gold. It leaves out 2 by"
        in export_of(project, label="LOC").describe()
    )


@pytest.mark.parametrize("per_document", [False, True])
def test_half_a_document_keeps_its_offsets_and_goes_out_again_the_same(
    project, ann, upload, import_bytes, per_document
):
    gold = corpus(9)
    text = "\r\n\r\n".join(sentence.text for sentence in gold)
    import_bytes(project, text.encode())
    handed = {sentence["text"]: sentence for sentence in ann.next(9)}
    for sentence in (gold[1], gold[2], gold[8]):
        ann.save(handed[sentence.text], sentence.spans)
    exported = export_text(project, format="jsonl", per_document=per_document)
    records = list(map(json.loads, exported.splitlines()))
    assert len(records) == (2 if per_document else 3)
    assert all(text[one["start"] :].startswith(one["text"]) for one in records)
    other = create_project(None, "Other")
    import_bytes(other, exported.encode())
    assert export_text(other, format="jsonl", per_document=per_document) == exported


def test_imported_splits_leave_as_they_came_with_a_card(project, upload, import_bytes):
    parts = {
        "train": corpus(30),
        "dev": corpus(5, first=40),
        "test": [*corpus(1), *corpus(5, first=50)],
    }
    given = {f"{name}.conll": as_text(part, "conll") for name, part in parts.items()}
    project.guidelines = "Mark whole names."
    project.save()
    import_bytes(project, zip_of(given))
    files = files_in(project)
    card = files.pop("README.md")
    assert files == given
    assert "| PER | 30 | 5 | 6 |" in card
    assert "Mark whole names." in card
    assert Sentence.objects.filter(in_check_set=True).count() == 5
    upload([parts["dev"][0], *corpus(30, first=70)], mode="gold")
    assert files_in(project)["test.conll"] == given["test.conll"]
    assert "mixes the imported splits" in export_of(project).describe()


def test_splits_keep_documents_and_copies_together_and_stay_as_data_grows(project, upload):
    def documents(first):
        for number in range(first, first + 200, 2):
            shared = marked(f"Shared by four, {number // 8}")
            yield "-DOCSTART-\tO\n\n" + as_text([*corpus(2, first=number), shared], "conll")

    upload("".join(documents(0)))
    before = splits_of(project)
    upload("".join(documents(200)))
    after = splits_of(project)
    assert after.items() >= before.items()
    for field in ("document", "text"):
        pairs = {(key, after[pk]) for pk, key in Sentence.objects.values_list("pk", field)}
        assert len(pairs) == len(dict(pairs))
    assert 0.05 < list(after.values()).count("test") / len(after) < 0.15


def test_no_sentence_that_the_model_picked_is_in_dev_or_test(project, ann, upload, work):
    gold = corpus(90)
    upload(as_jsonl([Text(sentence.text) for sentence in gold]))
    ann.label(gold, 15)
    work()
    ann.label(gold, 25)
    before = splits_of(project, dev=30, test=30)
    ann.label(gold, 10)
    after = splits_of(project, dev=30, test=30)
    picked = Sentence.objects.filter(picked_by="model").values_list("pk", flat=True)
    assert len(picked) > 20
    assert {after[pk] for pk in picked} == {"train"}
    assert after.items() >= before.items()
    assert set(after.values()) == {"train", "dev", "test"}
