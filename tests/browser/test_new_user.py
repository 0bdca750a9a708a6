"""From `spanloop serve` to a downloaded dataset, in Chromium, against real workers."""

import os
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.installation import Installation, settled, wait_for
from tests.browser.editor import Editor, sign_in
from tests.support import as_jsonl, corpus, phrases, sentences_in

KEYS = {"PER": "1", "LOC": "2"}


def children_of(process):
    listing = os.popen("ps -A -o ppid=,pid=").read()
    return [
        int(row.split()[1]) for row in listing.splitlines() if int(row.split()[0]) == process.pid
    ]


def correct(editor, gold):
    """Turn what is on screen into the gold, as a careful person would."""
    while wrong := [mark for mark in editor.marks() if mark not in phrases(gold)]:
        editor.sentence.locator("mark").nth(editor.marks().index(wrong[0])).click()
        editor.page.locator("#menu-remove").click()
    for span, phrase in zip(gold.spans, phrases(gold), strict=True):
        if phrase not in editor.marks():
            editor.drag(span.start, span.end)
            editor.press(KEYS[span.label])
    editor.save()


def download(page, name):
    with page.expect_response("**/export/choices?*"):
        page.get_by_label("Format").select_option(label=name)
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    return sentences_in(started.value.path().read_bytes())


@pytest.mark.parametrize(("language", "demo"), [("en", "English demo"), ("zh", "中文示例")])
def test_a_new_user_closes_the_loop(page, tmp_path, encoder, language, demo):
    opened = tmp_path / "opened"
    browser = f"{sys.executable} -c \"import sys; open('{opened}', 'w').write(sys.argv[1])\" %s"
    site = Installation(tmp_path, SPANLOOP_ENCODER=encoder, BROWSER=browser)
    gold = {sentence.text: sentence for sentence in corpus(60, language)}
    (tmp_path / "texts.txt").write_text("\n".join(gold))

    with site.serving(browser=True) as server:
        assert wait_for(lambda: opened.exists() and opened.read_text()) == site.setup_link
        page.goto(site.setup_link)
        sign_in(page, "ada")

        page.get_by_role("button", name=f"Open {demo}").click()
        expect(page.locator("main")).to_contain_text("model-labelled")
        expect(page.locator("#live-model")).to_contain_text("trained on 72 sentences")

        page.goto(f"{site.address}/new")
        page.fill("[name=name]", "Letters")
        page.fill("[name=labels]", "PER, LOC")
        page.set_input_files("[type=file]", tmp_path / "texts.txt")
        page.get_by_role("button", name="Create project").click()
        page.get_by_role("button", name="Import").click()
        page.get_by_role("link", name="Dashboard").click()
        expect(page.locator("#progress")).to_contain_text("0 of 60")

        page.get_by_text("Start labelling").click()
        editor, api = Editor(page), site.client("ada")
        skipped = editor.text
        editor.press("s")
        answered = []
        for _ in range(15):
            answered.append(gold[editor.text])
            correct(editor, answered[-1])
        editor.press("b", "t")
        assert (editor.text, editor.marks(".suggested")) == (answered[-1].text, [])
        assert {"B-PER", "B-LOC", "O"} <= set(page.locator("#tags code").all_text_contents())

        assert settled(api, "letters")["language"] == language
        page.reload()
        expect(page.locator("#model")).to_contain_text("Model")
        assert editor.marks(".suggested")
        assert editor.sentence.locator("mark").first.evaluate(
            "mark => getComputedStyle(mark).borderBottomStyle == 'dashed'"
        )

        editor.press("Home", "2")
        shown, version = editor.marks(), settled(api, "letters")["model"]["version"]
        api.post("/projects/letters/train")
        expect(page.locator("#model")).to_contain_text(f"Model {version + 1}")
        assert editor.marks() == shown

        page.get_by_role("link", name="Dashboard").click()
        expect(page.locator("#pace")).to_contain_text("last 15 answers")
        expect(page.locator("#progress")).to_contain_text("15 of 60")
        expect(page.locator("#live-model")).to_contain_text("BiLSTM-CRF")
        expect(page.locator("#scores tbody tr")).to_have_count(2)
        expect(page.locator("#curve .dot").first).to_be_visible()
        version = settled(api, "letters")["model"]["version"]
        page.get_by_role("button", name="Train").click()
        expect(page.locator("#live-model")).to_contain_text(f"Model {version + 1},")

        page.get_by_role("link", name="Data").click()
        for format in ("Spanloop JSONL", "CoNLL"):
            exported = download(page, format)
            assert sorted(map(phrases, exported)) == sorted(map(phrases, answered))
        assert skipped not in [sentence.text for sentence in exported]

        # Enough gold to keep a run going while it is watched and cancelled.
        (tmp_path / "more.jsonl").write_text(as_jsonl(corpus(15_000, language, first=100)))
        page.set_input_files("[type=file]", tmp_path / "more.jsonl")
        page.get_by_role("button", name="Import").click()
        page.get_by_role("link", name="Dashboard").click()
        expect(page.get_by_role("progressbar", name="Training")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        assert settled(api, "letters")["model"]["version"] == version + 1
        expect(page.locator("#activity")).to_contain_text("cancelled")
        workers = children_of(server)

    assert (server.returncode, len(workers)) == (0, 2)
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)
    assert "Traceback" not in site.log.read_text()
