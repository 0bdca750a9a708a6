"""The proposed resolution on real crowd answers, beside token majority vote and Dawid-Skene."""

import tempfile
from collections import Counter

import numpy as np

import tagger
from benchmarks import corpora
from benchmarks.installation import Installation, wait_for
from benchmarks.table import print_header, print_row
from tagger.scoring.consensus import Consensus
from tagger.scoring.scores import score
from tagger.text.schemes import parse_tag, spans_to_bio, tags_to_spans

FILE = corpora.FOLDER / "crowd" / "crowd.jsonl"


def votes_of(sentence):
    """For each token, each person's tag."""
    tags = [spans_to_bio(spans, sentence.tokens) for spans in sentence.answers.values()]
    return [dict(zip(sentence.answers, token, strict=True)) for token in zip(*tags, strict=True)]


def majority(tokens):
    return [Counter(votes.values()).most_common(1)[0][0] for votes in tokens]


def dawid_skene(tokens, rounds=30):
    people = sorted({person for votes in tokens for person in votes})
    tags = sorted({tag for votes in tokens for tag in votes.values()})
    rows = [
        (n, people.index(p), tags.index(t))
        for n, votes in enumerate(tokens)
        for p, t in votes.items()
    ]
    token, person, tag = np.array(rows).T
    truth = np.zeros((len(tokens), len(tags)))
    np.add.at(truth, (token, tag), 1)
    for _ in range(rounds):
        truth /= truth.sum(1, keepdims=True)
        confusion = np.full((len(people), len(tags), len(tags)), 0.01)
        np.add.at(confusion, (person, tag), truth[token])
        confusion /= confusion.sum(1, keepdims=True)
        logs = np.tile(np.log(truth.mean(0)), (len(tokens), 1))
        np.add.at(logs, token, np.log(confusion[person, tag]))
        truth = np.exp(logs)
    return [tags[number] for number in truth.argmax(1)]


def by_token(method, sentences):
    tags = iter(method([votes for sentence in sentences for votes in votes_of(sentence)]))
    return [tags_to_spans([parse_tag(next(tags)) for _ in s.tokens], s.tokens) for s in sentences]


def in_disputes(sentence, consensus):
    first, *others = sentence.answers.values()
    return first if all(other == first for other in others) else consensus.propose(sentence)


def as_reviewed():
    """Import the answers, accept every proposal in the review queue, and export."""
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(folder)
        site.run("user", "add", "ada", "--admin")
        site.run("import", "crowd", FILE, "--tag-column", "annotators")
        with site.serving("--no-workers"):
            client = site.client("ada")
            with site.running("worker", "--queues", "files"):
                wait_for(lambda: not client.get("/projects/crowd/team").json()["stale"])
            while batch := client.post("/projects/crowd/review/next?count=200").json()["sentences"]:
                for one in batch:
                    decision = {"spans": one["suggestions"], "review": one["review"]}
                    client.put(
                        f"/sentences/{one['id']}/annotation", json=decision
                    ).raise_for_status()
        exported = corpora.documents_in(site.run("export", "crowd", "--format", "jsonl").stdout)
    return [document.sentences[0].spans for document in exported]


def main():
    sentences = tagger.read(FILE)
    consensus = Consensus.learned_from(sentences)
    print_header("method", "precision", "recall", "F1", "F1 after the first 2,000")
    for name, spans in (
        ("token majority vote", by_token(majority, sentences)),
        ("Dawid-Skene", by_token(dawid_skene, sentences)),
        ("the review queue's proposals", as_reviewed()),
        ("had only disputes been reviewed", [in_disputes(one, consensus) for one in sentences]),
    ):
        whole, rest = (score(sentences[n:], spans[n:]).overall for n in (0, 2000))
        print_row(
            name, *(100 * share for share in (whole.precision, whole.recall, whole.f1, rest.f1))
        )


if __name__ == "__main__":
    main()
