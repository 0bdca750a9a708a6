import zipfile
from io import BytesIO

import pytest

from tagger.errors import TaggerError
from tagger.formats import archives, office
from tagger.formats.files import splits_by_name
from tagger.formats.report import Report
from tagger.formats.source import File
from tests.tagger.formats.samples import read_packed, workbook, zip_of


def test_a_zip_gives_all_its_files_in_order_and_names_those_it_cannot_read():
    inner = zip_of({"c.xlsx": workbook([("text",), ("Three.",)])})
    members = {"10.txt": "Two.", "2.txt": "One.", "in.zip": inner, "x.png": bytes(range(256))}
    clutter = {"__MACOSX/._2.txt": "x", "a/.DS_Store": "x", "README.md": "Hello", "empty.txt": ""}
    report = Report(strict=False)
    documents = read_packed(zip_of(members | clutter), "all.zip", report)
    assert [document.text for document in documents] == ["One.", "Two.", "Three."]
    assert ([r.file for r in report.rejections], report.notes["side files"]) == (
        ["all.zip/x.png"],
        2,
    )


def test_a_name_in_a_zip_never_becomes_a_path(tmp_path):
    names = [str(tmp_path / "a.txt"), f"../../../../..{tmp_path}/b.txt"]
    assert len(read_packed(zip_of(dict.fromkeys(names, "Hello.")))) == 2
    assert not list(tmp_path.iterdir())


def test_names_from_a_chinese_windows_are_readable():
    name = "新闻语料第一批次的全部文本.txt".encode("gbk")
    content = zip_of({"x" * len(name): "Hello."}).replace(b"x" * len(name), name)
    assert read_packed(content)[0].name == name.decode("gbk")


def test_zips_past_a_limit_are_refused_before_they_are_unpacked(monkeypatch):
    nested = b"Hello."
    for _ in range(4):
        nested = zip_of({"a": nested})
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(archives, "MAX_FILES", 10)
    monkeypatch.setattr(office, "MAX_HELD_BYTES", 1000)
    for content, message in [
        (nested, "nested over 3 deep"),
        (zip_of({"a": b"a " * 2**20}), "over the limit of 1 MB"),
        (zip_of({f"{n}.txt": "a" for n in range(11)}), "over 10 files"),
        (zip_of({"a": "a"}, zipfile.ZIP_BZIP2), "usual compression"),
        (zip_of({"a": "a"})[:-9], "zip is damaged"),
        (workbook([("text",)]), "Unpacked, it is over"),
    ]:
        with pytest.raises(TaggerError, match=message):
            read_packed(content)


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        ("eng.train eng.testa eng.testb", ["train", "dev", "test"]),
        ("z/Train/1.txt z/valid/1.txt z/latest.txt", ["train", "dev"]),
        ("z/test/training_camp.txt z/train/blood_test.txt", ["test", "train"]),
        ("train_crash.txt blood_test.txt", []),
        ("test.conll", []),
        ("dev.conll test.conll", []),
        ("trainers.txt contest.txt", []),
    ],
)
def test_names_give_splits_only_beside_a_training_file(names, splits):
    files = [File(name, 0, BytesIO, "z/" * ("/" in name)) for name in names.split()]
    assert list(splits_by_name(files).values()) == splits
