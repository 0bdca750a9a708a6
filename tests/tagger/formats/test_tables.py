import csv
from datetime import datetime

import pytest

from tagger.errors import TaggerError
from tests.support import as_text, documents_in, marked, phrases, sentences_in
from tests.tagger.formats.samples import word_file, workbook

TEXTS = ["Ada left, at last.", "Omar came home."]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Ada left, at last."\n2,Omar came home.\n',
        "ID;Text;\r\n1;Ada left, at last.;\r\n;;\r\n\r\n2;Omar came home.;\r\n",
        "sep=;\nReviews of May;\n\nid;text\n1;Ada left, at last.\n2;Omar came home.\n",
        "编号\t正文\n1\tAda left, at last.\n2\tOmar came home.\n",
        'no,note\n1,"Ada left, at last."\n2,Omar came home.\n',
        '1,"Ada left, at last."\n2,Omar came home.\n',
        'text\n"Ada left, at last."\nOmar came home.\n',
        workbook(
            [("Reviews",), (), ("id", "text"), (1, TEXTS[0])],
            [("code",), ("A",)],
            [("text",), (TEXTS[1],)],
        ),
    ],
    ids=range(8),
)
def test_a_table_as_people_save_it_gives_the_same_texts(content):
    assert [s.text for s in sentences_in(content, "a.csv")] == TEXTS


def test_other_columns_are_metadata_and_the_text_column_can_be_chosen():
    content = workbook([("id", "day", "title", "text"), (7, datetime(2020, 1, 2), "Hi", TEXTS[1])])
    (document,) = documents_in(content, text_column="Title")
    assert document.text == "Hi"
    assert document.meta.items() >= {"id": "7", "day": "2020-01-02", "text": TEXTS[1]}.items()


def test_a_row_with_too_many_cells_is_named():
    with pytest.raises(TaggerError, match="line 3: Found 3 cells where the table has 2"):
        sentences_in("id,text\n1,Omar came.\n2,Ada left, at last.\n", "a.csv")
    with pytest.raises(TaggerError, match="line 2: Found 2 cells where the table has 1"):
        sentences_in("text\nOslo, Norway.\nRome.\nCid, Dan.\n", "a.csv")


def test_a_tsv_may_leave_its_quotation_marks_as_they_are():
    content = 'id\ttext\n1\t"Go," she said\n2\t"Why\n'
    assert [s.text for s in sentences_in(content)] == ['"Go," she said', '"Why']


@pytest.mark.parametrize(
    "content",
    [
        'Sentence #,Word,POS,Tag\nSentence: 1,Ada,NNP,B-per\n,",",",",O\nSentence: 2,NA,NN,O\n',
        'Sentence, Word, Tag\n1, Ada, B-per\n, ",", O\n2, NA, O\n',
        "sentence_id;words;labels\n0;Ada;B-per\n0;,;O\n1;NA;O\n",
        workbook([("Token", "Label"), ("Ada", "B-per"), (",", "O"), (), ("NA", "O")]),
    ],
    ids=range(4),
)
def test_a_token_a_row(content):
    assert [(s.text, phrases(s)) for s in sentences_in(content)] == [
        ("Ada ,", [("Ada", "per")]),
        ("NA", []),
    ]


def test_spans_in_a_cell_are_read():
    content = 'text,label\nAda left,"[{""start"": 0, ""end"": 3, ""labels"": [""PER""]}]"\n'
    assert phrases(*sentences_in(content)) == [("Ada", "PER")]


def test_word_gives_its_paragraphs_and_its_tables():
    assert [s.text for s in sentences_in(word_file(TEXTS[0], "", cell=TEXTS[1]))] == TEXTS


def test_no_cell_of_the_entity_list_is_a_formula():
    _, row = csv.reader(as_text([marked("[=1+1|@x] is two")], "csv").splitlines())
    assert row[:5] == ["'=1+1", "'@x", "0", "4", "'=1+1 is two"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "Report\nWe keep records, data, and samples.\nAda stayed, she said.\n", 3),
        ("a.csv", "张三在北京\n李四昨天在上海参加了一个很重要的国际会议。\n", 2),
        ("a.csv", "word,text,label\nrun,Ada ran home.,verb\ndog,A dog barked.,noun\n", 2),
        ("a.tsv", 'id\ttext\n1\t"Bob left\n2\tAda came\n3\tHe is 6 ft 2"\n', 3),
        ("a.txt", '["Quoted"] said Ada.', 1),
    ],
)
def test_no_text_is_lost_to_a_guess(name, content, texts):
    assert [s.spans for s in sentences_in(content, name)] == [None] * texts


@pytest.mark.parametrize(
    "content",
    [
        "Data\tO\nAda\tB-PER\n\nleft\tO\n",
        "tweet_id,word,tag\n7,Data,O\n7,Ada,B-PER\n8,left,O\n",
        "doc,sent_id,token,tag\na,1,Data,O\na,1,Ada,B-PER\nb,1,left,O\n",
        "tokens,ner_tags\n['Data' 'Ada'],\"['O', 'B-PER']\"\n['left'],['O']\n",
        "id,token,tag\n1,Data,O\n2,Ada,B-PER\n1,left,O\n",
        "text,ner\nData Ada,\"[(5, 8, 'PER')]\"\nleft,\n",
    ],
)
def test_sentences_and_spans_are_found_under_any_heading(content):
    first, second = sentences_in(content)
    assert (first.text, phrases(first), second.text) == ("Data Ada", [("Ada", "PER")], "left")
