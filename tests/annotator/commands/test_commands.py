import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from annotator.cli import spanloop
from benchmarks.installation import Installation
from tests.support import as_jsonl, corpus, phrases, sentences_in


def run(*arguments, input=None):
    return CliRunner().invoke(spanloop, map(str, arguments), input, catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "train.jsonl").write_text(as_jsonl(corpus(60)))
    (folder / "raw.txt").write_text("Nothing is labelled.")
    (folder / "bad.conll").write_text("a O\nb O\nc\n")
    run("train", folder / "train.jsonl", "--out", folder / "model", "--encoder", encoder)
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_evaluate_prints_json_with_scores_from_0_to_1():
    scores = json.loads(run("evaluate", "model", "train.jsonl", "--json").stdout)
    assert (scores["precision"], scores["recall"], scores["f1"]) == (1, 1, 1)
    assert scores["labels"]["LOC"]["support"] == 60


@pytest.mark.parametrize("to", ["jsonl", "conll"])
def test_tag_splits_standard_input_into_sentences(to):
    text = "Omar moved to Oslo after 3 years. In Lima we met Tom and 4 of the others."
    tagged = sentences_in(run("tag", "model", "--to", to, input=text).stdout)
    assert list(map(phrases, tagged)) == [
        [("Omar", "PER"), ("Oslo", "LOC")],
        [("Lima", "LOC"), ("Tom", "PER")],
    ]


def test_tag_ignores_labels_and_keeps_tokens():
    rows = "Omar O\nmoved B-X\nto O\nOslo O\nafter O\n3 O\nyears. O\n"
    tagged = run("tag", "model", "--to", "conll", input=rows).stdout
    assert tagged.replace("\t", " ") == (
        "Omar B-PER\nmoved O\nto O\nOslo B-LOC\nafter O\n3 O\nyears. O\n\n"
    )


def test_convert_goes_there_and_back():
    run("convert", "train.jsonl", "--to", "conll", "-o", "out/train.conll")
    again = sentences_in(run("convert", "out/train.conll", "--to", "jsonl").stdout)
    assert list(map(phrases, again)) == list(map(phrases, corpus(60)))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("convert bad.conll --to jsonl", "bad.conll, line 3"),
        ("convert absent --to jsonl", "does not exist"),
        ("convert raw.txt --to xml", "not one of"),
        ("convert raw.txt --to jsonl --encoding nope", "no encoding"),
        ("train raw.txt --out new", "no labelled sentences"),
        ("train train.jsonl --out .", "something other than a model"),
        ("train train.jsonl --out new --recipe best", 'no recipe "best"'),
        ("train train.jsonl --out new --device tpu", 'no device "tpu"'),
        ("train train.jsonl --out new --encoder no/where", "could not be downloaded"),
        ("train train.jsonl --out new --language english", "not a language code"),
        ("evaluate . train.jsonl", "is not a model"),
    ],
)
def test_a_failure_is_one_line_on_standard_error(command, message):
    result = run(*command.split())
    assert (result.exit_code != 0, result.stdout) == (True, "")
    (line,) = result.stderr.strip().splitlines()
    assert message in line


def test_the_project_commands_work_with_no_server(folder):
    site = Installation(folder, SPANLOOP_DATABASE_URL="")
    failed = site.run("import", "news", "train.jsonl", "bad.conll", "--strict", check=False)
    assert (failed.returncode, failed.stderr[:25]) == (1, "Error: bad.conll, line 3:")
    assert 'no project "news"' in site.run("export", "news", check=False).stderr
    strict = site.run("import", "news", "train.jsonl", "--labels", "PER", check=False)
    assert 'The label "LOC" is not one of PER' in strict.stderr

    site.run("import", "news", "train.jsonl", "raw.txt")
    exported = site.run("export", "news", "--format", "jsonl")
    assert exported.stdout == (folder / "train.jsonl").read_text()
    assert "leaves out 1 without gold" in exported.stderr
    site.run("export", "news", "--format", "brat", "--splits", "-o", "brat")
    assert (folder / "brat" / "README.md").exists()
    assert "is in use" in site.run("export", "news", "--card", "-o", "brat", check=False).stderr
    assert "Splits: dev" in site.run("import", "copy", "brat").stderr

    (folder / "mixed.conll").write_text("Ada B-PER\n\nleft\nit O\n")
    partial = site.run("import", "news", "mixed.conll").stderr
    assert partial.startswith("mixed.conll, line 3:")
    assert "1 imported + 0 duplicates + 1 rejected = 2" in partial
    latest = site.run("imports", "news").stdout.split()[0]
    assert "undone" in site.run("imports", "news", "--undo", latest).stderr

    site.run("user", "add", "ann", "--project", "news", "--password-stdin", input="long enough\n")
    assert site.run("token", "ann").stdout.startswith("sl_")
    elsewhere = site.run("token", "ann", "--data-dir", "other", check=False)
    assert 'no user "ann"' in elsewhere.stderr


def test_compare_gives_a_row_a_recipe_and_a_plot(folder):
    arguments = "compare", "train.jsonl", "--test", "train.jsonl", "--recipes", "HMM, rules,crf"
    rows = json.loads(run(*arguments, "--json", "--plot", "plot.svg").stdout)
    assert [(row["recipe"], row["f1"]) for row in rows] == [("hmm", 1), ("rules", 0), ("crf", 1)]
    names = [text.text for text in ElementTree.parse(folder / "plot.svg").findall(".//{*}text")]
    assert (names.count("hmm"), names.count("rules")) == (3, 0)


def test_rules_tag_with_no_labelled_sentence(folder):
    (folder / "towns.txt").write_text("Oslo\n/Saint \\w+/\n")
    run("train", "raw.txt", "--out", "rules", "--recipe", "rules", "--lexicon", "LOC=towns.txt")
    (found,) = sentences_in(run("tag", "rules", input="From Oslo to Saint Malo").stdout)
    assert phrases(found) == [("Oslo", "LOC"), ("Saint Malo", "LOC")]


def test_parts_of_speech_are_trained_scored_and_tagged(folder):
    rows = ["1\tthe\t_\tDET", "2\tcat\t_\tNOUN", "3\tsat\t_\tVERB"]
    (folder / "a.conllu").write_text("".join(row + "\t_" * 6 + "\n" for row in rows) + "\n")
    run("train", "a.conllu", "--out", "pos", "--recipe", "memm", "--task", "tags")
    assert "Accuracy: 100.00" in run("evaluate", "pos", "a.conllu", "--beam", 2).stdout
    tagged = run("tag", "pos", "--to", "conll", input="the cat sat").stdout
    assert tagged.split()[-6:] == ["the", "DET", "cat", "NOUN", "sat", "VERB"]
