"""What users have stored opens whole. Each numbered folder is a format, and is never changed."""

import shutil
from pathlib import Path

import pytest

import tagger
from benchmarks.installation import Installation
from tests.support import corpus

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name
)


def assert_it_tags(folder):
    gold = corpus(12) + corpus(6, "zh")
    found = tagger.load(folder).tag([sentence.text for sentence in gold])
    for sentence, spans in zip(gold, found, strict=True):
        assert [(s.start, s.end, s.label) for s in spans] == [
            (s.start, s.end, s.label) for s in sentence.spans
        ]


def assert_it_is_whole(site, stored):
    exported = site.run("export", "news", "--format", "jsonl", "--answers").stdout
    assert exported == (stored / "export.jsonl").read_text()
    (model,) = site.data.glob("models/*/*")
    assert_it_tags(model)


def test_a_data_folder_opens(stored, tmp_path):
    site = Installation(tmp_path, SPANLOOP_DATABASE_URL="")
    shutil.unpack_archive(stored / "data.zip", site.data)
    assert_it_is_whole(site, stored)


def test_a_backup_restores(stored, tmp_path):
    site = Installation(tmp_path)
    site.run("restore", stored / "backup.zip")
    assert_it_is_whole(site, stored)


def test_a_model_with_its_own_encoder_tags(stored, tmp_path):
    shutil.unpack_archive(stored / "model.zip", tmp_path)
    assert_it_tags(tmp_path)
