import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import TaggerError
from tagger.formats import writing
from tagger.text.documents import Sentence
from tagger.text.spans import Span, clean_spans
from tagger.text.tokens import tokenize
from tests.support import as_text, documents_in, marked, phrases, sentences_in

WORDS = ["Ada", "King", "Byron", "saw", "Paris", "London", "."]
EXPECTED = [("Ada King Byron", "PER"), ("Paris", "LOC"), ("London", "LOC")]
BIO = "B-PER I-PER I-PER O B-LOC B-LOC O"


def file_with(tags=BIO, row="{word} {tag}\n"):
    rows = enumerate(zip(WORDS, tags.split(), strict=True), 1)
    return "".join(row.format(index=index, word=word, tag=tag) for index, (word, tag) in rows)


def written(*sentences):
    return as_text(list(sentences), "conll")


@pytest.mark.parametrize(
    "tags",
    [
        BIO,
        "I-PER I-PER I-PER O I-LOC B-LOC O",
        "B-PER I-PER E-PER O S-LOC S-LOC O",
        "B-PER I-PER L-PER O U-LOC U-LOC O",
        "B-PER M-PER E-PER O S-LOC S-LOC O",
        "B_PER I_PER I_PER O B_LOC B_LOC O",
        "PER-B PER-I PER-I O LOC-B LOC-B O",
        "b-PER i-PER i-PER o b-LOC b-LOC o",
    ],
)
def test_every_tag_scheme_gives_the_same_spans(tags):
    assert phrases(*sentences_in(file_with(tags))) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        file_with(row="{word}\t{tag}\n"),
        file_with(row="{word}   {tag} \n"),
        file_with(row="{word};{tag}\r"),
        file_with(row='"{word}"\t"{tag}"\n'),
        file_with(row="\t{word}\t{tag}\t\n"),
        file_with(row="{index}\t{word}\t{tag}\tO\n"),
        file_with(row="{tag}\t{word}\n"),
        file_with(row="{word} NN I-NP {tag}\r\n"),
        "# sent_id = 1\n# a note\n" + file_with(row="{index}\t{word}\t{tag}\t-\t-\n"),
        "\n\nWord Tag\n" + file_with() + "\n\n\n",
        file_with().rstrip(),
    ],
)
def test_every_layout_gives_the_same_spans(content):
    assert phrases(*sentences_in(content)) == EXPECTED


def test_documents_are_kept_through_a_bom_and_crlf():
    document = "-DOCSTART- -X- O O\n\n" + (file_with(row="{word} NN I-NP {tag}\n") + "\n") * 2
    documents = documents_in((document * 2).replace("\n", "\r\n").encode("utf-8-sig"))
    assert [[phrases(s) for s in d.sentences] for d in documents] == [[EXPECTED] * 2] * 2
    second = documents[0].sentences[1]
    assert documents[0].text[second.start :] == second.text
    assert writing.written(documents, "conll", separator="space").decode() == document * 2
    assert writing.written(documents, "conll", two_columns=True).count(b"-DOCSTART-\tO\n\n") == 2


def test_a_models_tags_beside_the_gold_are_not_taken_for_it():
    content = "Ada NNP B-PER I-PER\nKing NNP I-PER O\nof IN O B-LOC\nOslo NNP B-LOC B-LOC\n"
    assert phrases(*sentences_in(content)) == [("Ada King", "PER"), ("Oslo", "LOC")]
    assert phrases(*sentences_in(content, tag_column="4"))[1] == ("of", "LOC")


def test_a_character_a_line_on_request():
    text = as_text([marked("买[iPhone|P]")], "conll", characters=True, scheme="BMES")
    assert text.split()[:6] == ["买", "O", "i", "B-P", "P", "M-P"]


def test_a_hash_is_a_token_and_a_lone_tab_is_a_break():
    sentences = sentences_in("#\tO\n#tag\tB-X\n\t\nend\tO")
    assert [sentence.text for sentence in sentences] == ["# #tag", "end"]


def test_chinese_gets_no_spaces():
    content = "他 O\n在 O\n北 B-LOC\n京 I-LOC\n住 O\n1 O\n2 O\n年 O\n\nO O\nK O\n"
    assert [sentence.text for sentence in sentences_in(content)] == ["他在北京住12年", "OK"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Berlin", r'train.conll, line 8: Found 1 column where other lines have 2 \("Berlin"\)'),
        ("Berlin LOC", 'train.conll, line 8: "LOC" is not a tag'),
        ("New B-loc\nYork I-LOC", 'line 9: "LOC" continues "loc"'),
        ("New York B-LOC", "train.conll, line 8: Found 3 columns"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(TaggerError, match=message):
        sentences_in(file_with() + line, "train.conll")


def test_a_span_inside_a_token_survives_and_neighbours_stay_apart():
    assert written(marked("[iPhone|P]15 [Paris|LOC] [London|LOC]")) == (
        "iPhone\tB-P\n15\tO\nParis\tB-LOC\nLondon\tB-LOC\n\n"
    )


def test_spaces_in_labels_and_tokens_add_no_column_and_read_back():
    sentence = Sentence("a b", [Span(0, 3, "work of art")], [(0, 1), (1, 2), (2, 3)])
    content = written(sentence, marked("no more"))
    assert {len(line.split()) for line in content.splitlines() if line} == {2}
    again = sentences_in(content)
    assert again[0].spans[0].label == "work of art"
    assert written(*again) == content


def test_unlabelled_text_is_not_written_as_all_o():
    assert written(Sentence("Ada left")) == "Ada\nleft\n\n"
    assert sentences_in("Ada\nleft\n\n", "a.conll")[0].spans is None


@st.composite
def labelled_sentences(draw):
    alphabet = st.characters(codec="utf-8", exclude_characters="\0␣") | st.sampled_from(" #=O,")
    text = draw(st.text(alphabet, min_size=1).filter(str.strip))
    tokens = [token for token in tokenize(text) if draw(st.booleans())]
    labels = st.sampled_from(["LOC", "work of art", "人名", "B", "a-b"])
    return Sentence(text, clean_spans([Span(*token, draw(labels)) for token in tokens], text))


@given(st.lists(labelled_sentences(), min_size=1, max_size=4))
def test_export_import_export_gives_the_same_bytes(sentences):
    content = written(marked("It begins"), *sentences)
    assert written(*sentences_in(content, format="conll", encoding="utf-8")) == content
