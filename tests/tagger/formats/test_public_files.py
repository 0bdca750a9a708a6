"""Real files, with the counts that their index gives. They skip where the files are absent."""

import csv
import re

import pytest

from tagger.errors import TaggerError
from tagger.formats.archives import opened_files
from tagger.formats.files import read_files
from tagger.formats.options import ReadOptions
from tagger.formats.report import Report
from tests.support import public_file


def counts_of(path):
    report = Report()
    with opened_files([(path.name, path)]) as files:
        documents = [document for _, document in read_files(files, ReadOptions(), report)]
    sentences = [sentence for document in documents for sentence in document.sentences]
    notes = report.notes
    return {
        "texts": len(documents if path.parent.name == "brat" else sentences) + notes["joined"],
        "tokens": sum(len(sentence.tokens or ()) for sentence in sentences),
        "entities": sum(len(s.spans or ()) for s in sentences)
        + notes["overlaps"]
        + notes["repeats"],
    }


def test_every_public_file_gives_its_counts_with_no_option():
    index = public_file("../sources.tsv")
    with index.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        path = index.parent / row["file"]
        if "has no names for the ids" in row["notes"]:
            with pytest.raises(TaggerError, match="tags are numbers"):
                counts_of(path)
            continue
        # The index drops a run of tags with no opening B-. Like conlleval, we keep it.
        if lenient := re.search(r"conlleval counts (\d+)", row["notes"]):
            row["entities"] = lenient[1]
        counts = {name: count for name, count in counts_of(path).items() if row[name]}
        assert counts == {name: int(row[name]) for name in counts}, row["file"]
