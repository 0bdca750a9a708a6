"""An installed Spanloop serves from outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import httpx
import pytest

from benchmarks.installation import Installation, wait_for
from tests.support import ROOT


def run(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_serves_its_pages_and_runs_its_workers(tmp_path, route):
    source, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "node_modules", "__pycache__")
    )
    if route == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
        (package,) = source.glob("dist/*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
            run(*git, *step, cwd=source)
        package = f"git+{source.as_uri()}"

    # The new environment borrows the dependencies, but not the link to the checkout.
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(venv / "bin/python", "-m", "pip", "install", *options, package)
    shutil.rmtree(source)

    site = Installation(tmp_path, program=venv / "bin/spanloop")
    with site.serving(), httpx.Client(base_url=site.address, follow_redirects=True) as browser:
        browser.get(site.setup_link)
        account = {"username": "ada", "password": "long enough"}
        browser.post(
            site.setup_link, data=account, headers={"X-CSRFToken": browser.cookies["csrftoken"]}
        )
        browser.post("/demos/english-demo", headers={"X-CSRFToken": browser.cookies["csrftoken"]})
        wait_for(lambda: browser.get("/api/projects/english-demo").json()["sentences"] == 320)
        assert "Save and next" in browser.get("/projects/english-demo/label").text
        assert browser.get("/static/editor/main.js").status_code == 200
    assert (packages / "annotator/frontend/templates/base.html").exists()
