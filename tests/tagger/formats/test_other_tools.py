"""What doccano, Label Studio, Prodigy, brat, INCEpTION and others write."""

import json

import pytest

import tagger
from tagger.errors import TaggerError
from tagger.formats.report import Report
from tagger.formats.writing import written
from tests.support import documents_in, phrases, sentences_in
from tests.tagger.formats.samples import SAMPLES, WEBANNO, lines, read_packed, zip_of

TEXT = "Ada left Oslo"
ADA, OSLO = ("Ada", "PER"), ("Oslo", "LOC")


def read(content, **options):
    report = Report(strict=False)
    documents = read_packed(content, report=report, **options)
    return [one for document in documents for one in document.sentences], report


def region(start, end, label):
    return {"start": start, "end": end, "labels": [label]}


def annotation(*regions, **fields):
    return {"result": [{"type": "labels", "value": one} for one in regions], **fields}


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "labels": [[0, 3, "PER"]]},
        {"text": TEXT, "label": [[0, 3, "PER"]]},
        {"data": TEXT, "label": [[0, 3, "PER"]]},
        {"text": TEXT, "entities": [{"start_offset": 0, "end_offset": 3, "label": "PER"}]},
        {
            "text": TEXT,
            "annotations": [{"start_offset": 0, "end_offset": 3, "label": 7, "user": 1}],
        },
        {"id": 1, "data": {"review": TEXT}, "annotations": [annotation(region(0, 3, "PER"))]},
        {"id": 1, "text": TEXT, "annotation_id": 4, "ner": [region(0, 3, "PER")]},
        {"text": TEXT, "spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "accept"},
        {"tokens": TEXT.split(), "pos_tags": [4, 5, 4], "ner_tags": ["B-PER", "O", "O"]},
        {"text": TEXT, "label": [[0, 3, "PER"]], "answer": "accept", "score": float("nan")},
        {"tokens": TEXT.split(), "ner_tags": ["PER", "O", "O"]},
        {"text": TEXT, "label": {"PER": {"Ada": [[0, 2]]}}},
    ],
    ids=str,
)
@pytest.mark.parametrize("array", [False, True])
def test_each_shape_is_recognised_in_lines_and_in_an_array(record, array):
    content = json.dumps([record, record], indent=2) if array else lines(record, record)
    assert list(map(phrases, sentences_in(content, label_map={"7": "PER"}))) == [[ADA], [ADA]]


def test_an_array_is_read_across_the_pieces_that_it_arrives_in():
    records = [{"text": f"Number {n} " + "é" * 300, "label": [[0, 6, "X"]]} for n in range(2000)]
    for indent in (None, 1):
        assert [s.text for s in sentences_in(json.dumps(records, indent=indent))] == [
            record["text"] for record in records
        ]


def test_doccanos_utf16_offsets_are_told_from_code_points_or_asked_about():
    paris, unclear = (
        {"text": "😀 Paris", "label": [[3, 8, "LOC"]]},
        {"text": "𠮷田在北京住", "label": [[4, 6, "LOC"]]},
    )
    assert phrases(*sentences_in(lines(paris | {"label": [[2, 7, "LOC"]]}))) == [("Paris", "LOC")]
    assert [phrases(s)[0][0] for s in sentences_in(lines(paris, unclear))] == ["Paris", "北京"]
    with pytest.raises(TaggerError, match=r"line 1: .*fit both"):
        sentences_in(lines(unclear))
    assert phrases(*sentences_in(lines(unclear), offsets="utf-16")) == [("北京", "LOC")]


def test_doccanos_zip_has_each_text_once_and_no_gold_where_people_differ():
    def file(*labels):
        return lines(*({"id": n, "text": TEXT, "label": own} for n, own in enumerate(labels)))

    ada, oslo = [[0, 3, "PER"]], [[9, 13, "LOC"]]
    content = zip_of({"ann.jsonl": file(ada, ada, []), "bo.jsonl": file(ada, oslo, oslo)})
    (agreed, disputed, alone), report = read(content)
    assert (phrases(agreed), disputed.spans, phrases(alone)) == ([ADA], None, [OSLO])
    assert (list(disputed.answers), report.notes["disputed"]) == (["ann", "bo"], 1)


def test_the_untouched_part_of_a_half_finished_project_is_not_gold():
    done, empty = {"text": TEXT, "label": [[0, 3, "PER"]]}, {"text": "It rained", "label": []}
    content = lines(done, empty, done, *[empty] * 60)
    assert [s.spans is None for s in sentences_in(content)] == [False] * 3 + [True] * 60
    assert all(s.spans is not None for s in sentences_in(content, empty="gold"))
    assert sentences_in(content, empty="unlabelled")[1].spans is None


def test_label_studios_cancelled_annotations_and_predictions_are_not_gold():
    found = annotation(region(0, 3, "PER"))
    (cancelled, predicted, empty), report = read(
        lines(
            {"data": {"text": TEXT}, "annotations": [found | {"was_cancelled": True}]},
            {"data": {"text": TEXT}, "annotations": [], "predictions": [found]},
            {"data": {"text": TEXT}, "annotations": [annotation()], "predictions": [found]},
        )
    )
    assert (cancelled.spans, predicted.spans, empty.spans) == (None, None, [])
    assert (len(predicted.suggestions), report.notes["cancelled"]) == (1, 1)


def test_json_min_has_a_row_for_each_annotator_and_none_of_them_for_no_entities():
    row = {
        "id": 1,
        "text": TEXT,
        "annotator": 1,
        "annotation_id": 1,
        "label": [region(0, 3, "PER")],
    }
    empty = {"id": 2, "text": TEXT, "annotator": 1, "annotation_id": 3}
    sentences = sentences_in(
        json.dumps([row, row | {"annotator": 2}, empty, {"id": 3, "text": TEXT}])
    )
    assert [s.spans and phrases(s) for s in sentences] == [[ADA], [], None]


def test_only_what_prodigy_accepted_whole_is_gold():
    record = {"text": TEXT, "spans": [{"start": 0, "end": 3, "label": "PER"}], "_input_hash": 1}
    answers = [record | {"answer": answer} for answer in ("accept", "reject", "ignore")]
    sentences, report = read(lines(*answers, answers[0] | {"_view_id": "ner"}, record))
    assert [s.spans is not None for s in sentences] == [True, False, False]
    assert [one.line for one in report.rejections] == [2, 3]


def test_integer_tags_ask_for_their_names():
    content = lines({"tokens": TEXT.split(), "ner_tags": [1, 0, 2]})
    with pytest.raises(TaggerError, match="--tag-names"):
        read(content)
    assert phrases(*sentences_in(content, tag_names=["O", "B-PER", "B-LOC"])) == [ADA, OSLO]
    assert sentences_in(content, ignore_labels=True)[0].text == TEXT


@pytest.mark.parametrize("given", ["a.txt", "a.ann", ""])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_either_brat_file_finds_the_other(tmp_path, given, line_end):
    (tmp_path / "a.txt").write_text(
        "Ada left.\nShe saw St. Oslo. Omar\nKhan came.\n", newline=line_end
    )
    marks = "T2\tPER 28 32;33 37\tOmar Khan\nT1\tLOC 22 26\tOslo\n"
    marks += "T3\tX 0 3;22 26\tAda Oslo\nR1\tIn a b\n"
    (tmp_path / "a.ann").write_text(marks, newline=line_end)
    with pytest.warns(UserWarning, match=r"have gaps: 1|Relations and events left out: 1"):
        sentences = tagger.read(tmp_path / given)
    assert list(map(phrases, sentences)) == [[], [OSLO], [(f"Omar{line_end}Khan", "PER")]]


def test_a_brat_phrase_that_is_not_in_the_text_is_named():
    with pytest.raises(TaggerError, match=r'a.ann, line 2: The text does not have "Oslo"'):
        read(zip_of({"a.txt": TEXT, "a.ann": "T1\tPER 0 3\tAda\nT2\tLOC 4 8\tOslo\n"}))


def test_webanno_counts_utf16_units_and_names_what_is_left_out():
    (first, second), report = read(WEBANNO.encode())
    assert (phrases(first), first.text) == ([ADA, ("New York", "BIG_CITY")], "😀Ada left New York.")
    assert read(WEBANNO.replace("\n1-2", "\n\n1-2").encode())[0] == [first, second]
    assert (second.start, +report.notes) == (21, {"overlaps": 1, "relations": 1, "other": 1})


def test_conllu_goes_out_as_it_came_in():
    rows = [
        "1-2 Ada's _ _ _ _ _ _ _ _",
        "1 Ada Ada PROPN NNP Number=Sing 2 nsubj _ NE=B-PER",
        "2 's be AUX VBZ _ 0 root _ SpaceAfter=No|NE=O",
        "2.1 here _ _ _ _ _ _ _ _",
        "3 ! ! PUNCT . _ 2 punct _ NE=O",
    ]
    content = (
        "# newdoc id = d\n# sent_id = s\n# text = Ada's!\n"
        + "\n".join(rows).replace(" ", "\t")
        + "\n\n"
    )
    assert phrases(*sentences_in(content)) == [ADA]
    assert written(documents_in(content), "conllu").decode() == content


def test_cluener_ends_are_inclusive():
    assert phrases(*sentences_in(SAMPLES["cluener.json"]())) == [("北京", "地点")]


def test_a_label_studio_region_of_another_field_is_rejected():
    task = {
        "data": {"text": TEXT},
        "annotations": [annotation(region(0, 3, "PER") | {"text": "Bob"})],
    }
    with pytest.raises(TaggerError, match='does not have "Bob"'):
        read(lines(task))


def test_prodigys_annotators_answers_come_together_wherever_they_stand():
    def record(text, annotator, *spans):
        return {"text": text, "spans": spans, "answer": "accept", "_annotator_id": annotator}

    content = lines(record(TEXT, "a", [0, 3, "PER"]), record("It rained", "a"), record(TEXT, "b"))
    (disputed, plain), _ = read(content)
    assert (disputed.spans, list(disputed.answers), plain.spans) == (None, ["a", "b"], [])


def test_spacys_training_pairs_are_read_and_unknown_shapes_are_named():
    assert phrases(*sentences_in(json.dumps([[TEXT, {"entities": [[0, 3, "PER"]]}]]))) == [ADA]
    assert read(lines({"text": TEXT, "entities": [{"from": 0}]}))[1].notes["unread"] == 1


def test_inner_entities_are_counted_and_chunks_are_not_taken_for_outer_ones():
    rows = [
        "At O O",
        "the O O",
        "Bank B-ORG O",
        "of I-ORG O",
        "the I-ORG O",
        "old I-ORG O",
        "Oslo I-ORG B-LOC",
        "we O O",
    ]
    assert read("\n".join(rows).encode())[1].notes["overlaps"] == 1
    chunks = "".join(f"w B-S{'NV'[n % 2]} O\n" for n in range(9)) + ". O O\nAda B-SN B-PER\n"
    assert phrases(*sentences_in(chunks)) == [ADA]
