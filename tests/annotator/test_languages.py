import gettext
import re
import shutil
import subprocess
import sys

from tests.support import ROOT, program

CATALOGUES = "frontend/locale/zh_Hans/LC_MESSAGES"
PLACEHOLDER = re.compile(r"\{\w+\}|%\(\w+\)s")


def translations(root, domain):
    with (root / CATALOGUES / f"{domain}.mo").open("rb") as file:
        return {
            source: text
            for source, text in gettext.GNUTranslations(file)._catalog.items()
            if source
        }


def test_every_message_has_a_compiled_translation_with_its_placeholders(tmp_path):
    for folder in ("annotator", "tagger", "frontend"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("Makefile", "manage.py"):
        shutil.copy(ROOT / file, tmp_path)
    msgattrib, python = program("msgattrib"), sys.executable.rpartition("/")[0]
    subprocess.run(
        ["make", "-s", "-o", "install", "messages", f"BIN={python}"], cwd=tmp_path, check=True
    )
    for domain in ("django", "djangojs"):
        for unfinished in ("--untranslated", "--only-fuzzy"):
            assert not subprocess.check_output(
                [msgattrib, unfinished, f"{domain}.po"], cwd=tmp_path / CATALOGUES, text=True
            )
        assert translations(tmp_path, domain) == translations(ROOT, domain), "Run `make messages`."
        for source, text in translations(ROOT, domain).items():
            is_plural = isinstance(source, tuple)
            wanted, given = (
                set(PLACEHOLDER.findall(t)) for t in (source[0] if is_plural else source, text)
            )
            assert given == wanted or (is_plural and given - wanted == {"%(number)s"}), source


def test_each_reader_gets_a_jobs_message_in_their_own_language(admin, upload, client):
    upload('{"text": "a"}\n{"text": 5}', strict=True)
    client.force_login(admin.user)
    chinese = client.get("/projects/news/data", headers={"Accept-Language": "zh-CN"}).text
    assert "file1，第 2 行：记录需要" in chinese
    assert "file1, line 2: The record needs" in client.get("/projects/news/data").text


def test_the_chosen_language_and_theme_hold_before_sign_in(client, db):
    client.post("/appearance", {"language": "zh-hans"})
    assert client.post("/appearance", {"theme": "dark", "next": "//example.com"}).url == "/"
    assert '<html lang="zh-hans" data-theme="dark">' in client.get("/accounts/login/").text
