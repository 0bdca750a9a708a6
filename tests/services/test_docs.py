"""The manual's examples run, and what it names exists."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from annotator.api import api
from annotator.cli import spanloop
from benchmarks.installation import SPANLOOP, Installation
from tagger.models import hub
from tagger.models.recipes import RECIPES
from tests.support import ROOT, as_text, corpus, quickened

PAGES = {path: path.read_text() for path in [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL)


def test_the_examples_of_training_run(tmp_path, monkeypatch, encoder, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(hub._BY_LANGUAGE, "en", encoder)
    for name in ("quick", "bilstm-crf"):
        monkeypatch.setitem(RECIPES, name, quickened(name))
    for first, name in enumerate(("train", "dev", "few")):
        Path(f"{name}.conll").write_text(as_text(corpus(30, first=100 * first), "conll"))
    (python,) = examples("models.md", "python")
    exec(python, {})
    assert "0 9 PER" in capsys.readouterr().out
    Path("model").rename("news-model")
    for command in examples("recipes.md", "sh"):
        assert CliRunner().invoke(spanloop, shlex.split(command)[1:]).exit_code == 0, command
    assert Path("model/config.json").exists()
    assert Path("plot.svg").exists()


def test_the_examples_of_running_a_site_run(tmp_path):
    site, other = (Installation(tmp_path, SPANLOOP_DATA_DIR=str(tmp_path / n)) for n in "ab")

    def shell(site, script):
        path = {"PATH": f"{SPANLOOP.parent}:{os.environ['PATH']}"}
        options = {"cwd": tmp_path, "env": site.environment | path, "text": True}
        return subprocess.check_output(["sh", "-ec", script], **options)

    (tmp_path / "a.txt").write_text("Ada left.")
    site.run("import", "english-demo", "a.txt")
    site.run("user", "add", "ada", "--admin")
    backup, restore = next(e for e in examples("deploy.md", "sh") if "backup" in e).splitlines()
    shell(site, backup)
    shell(other, restore)
    with other.serving("--no-workers"):
        (script,) = examples("reference.md", "sh")
        assert "Ada left." in shell(other, script.replace("http://127.0.0.1:8000", other.address))


def test_the_reference_has_every_command_and_only_real_options():
    rows = re.findall(r"(?m)^\| (`[a-z].*?`) \| ", PAGES[ROOT / "docs/reference.md"])
    usages = [usage for row in rows for usage in re.findall("`(.*?)`", row)]
    assert {usage.split()[0] for usage in usages} == set(spanloop.commands)
    for usage in usages:
        command = re.match(r"[a-z ]+", usage)[0].split()
        described = CliRunner().invoke(spanloop, [*command, "--help"]).stdout
        assert set(re.findall(r"--[\w-]+", usage)) <= set(re.findall(r"--[\w-]+", described))


def test_the_reference_names_only_real_routes():
    routes = set(api.get_openapi_schema()["paths"])
    named = re.findall(r"(?:GET|POST|PUT|DELETE) (/[\w/{}]+)", PAGES[ROOT / "docs/reference.md"])
    whole = {path if path.startswith("/api") else f"/api/projects/{{slug}}{path}" for path in named}
    assert whole - routes == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[target])
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
