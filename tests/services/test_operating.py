"""Backups, upgrades and checks, through the real commands."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from zipfile import ZipFile

import httpx
import pytest

from benchmarks.installation import Installation, settled
from tests.services.test_loop import label, prepare
from tests.support import ROOT


@pytest.fixture
def install(tmp_path, encoder):
    def new(name, **environment):
        (tmp_path / name).mkdir()
        embedded = {"SPANLOOP_ENCODER": encoder, "SPANLOOP_DATABASE_URL": "", "SPANLOOP_URL": ""}
        return Installation(tmp_path / name, **embedded | environment)

    return new


def manage(site, *arguments):
    command = [sys.executable, ROOT / "manage.py", *arguments]
    environment = site.environment | {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def contents(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_backup_taken_while_people_work_moves_to_postgresql_and_back(install, postgres_url):
    alone, team = install("alone"), install("team", SPANLOOP_DATABASE_URL=postgres_url)
    prepare(alone)
    with alone.serving(), ThreadPoolExecutor() as people:
        client = alone.client("ann")
        label(client, 20)
        settled(client, "news")
        working = people.submit(label, client, 60)
        alone.run("backup", first := alone.folder / "first.zip")
        working.result()
    assert "has people or projects" in alone.run("restore", first, check=False).stderr

    team.run("restore", first)
    team.run("backup", second := team.folder / "second.zip")
    (again := install("again")).run("restore", second)
    again.run("backup", third := again.folder / "third.zip")
    assert rows_and_files(first) == rows_and_files(second) == rows_and_files(third)
    with team.serving():
        client = httpx.Client(base_url=f"{team.address}/api", headers=client.headers, timeout=60)
        done = settled(client, "news")["done"]
        assert label(client, 3)[0]["suggestions"]
        assert settled(client, "news")["done"] == done + 3 >= 23


def rows_and_files(path):
    """PostgreSQL keeps the keys of JSON in an order of its own."""
    return {
        name: [*map(json.loads, data.splitlines())] if name.startswith("tables/") else data
        for name, data in contents(path).items()
    }


def test_an_upgrade_first_takes_a_backup_that_still_restores(install):
    old, new = install("old"), install("new")
    old.run("user", "add", "ada", "--project", "news")
    assert manage(old, "migrate", "annotator", "0001").returncode == 0
    old.run("token", "ada")
    (backup,) = (old.data / "backups").iterdir()

    (cut := old.folder / "cut.zip").write_bytes(
        backup.read_bytes().replace(b"tables/user", b"tables/lost")
    )
    assert "could not be restored" in new.run("restore", cut, check=False).stderr
    assert "Restored 1 project" in new.run("restore", backup).stderr
    assert new.run("token", "ada").stdout.startswith("sl_")

    with closing(sqlite3.connect(new.data / "spanloop.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (NULL, 'annotator', '9999', 0)")
    assert "newer Spanloop" in new.run("token", "ada", check=False).stderr


def test_a_teams_settings_pass_djangos_check_and_serve_behind_a_proxy(install, postgres_url):
    site = install("team", SPANLOOP_DATABASE_URL=postgres_url)
    assert "no issues" in manage(site, "check", "--deploy").stdout
    site.environment["SPANLOOP_URL"] = "https://labels.example.org"
    with site.serving("--no-workers"):
        address, named = f"{site.address}/accounts/login/", {"Host": "labels.example.org"}
        assert httpx.get(address, headers=named).status_code == 301
        page = httpx.get(address, headers=named | {"X-Forwarded-Proto": "https"})
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]


def test_the_doctor_names_what_is_wrong(install, redis):
    site = install("site", SPANLOOP_BROKER_URL=redis.url)
    assert "ok      The broker answers" in site.run("doctor").stdout
    redis.kill()
    site.environment |= {"SPANLOOP_ENCODER": "/no/such", "SPANLOOP_ALLOWED_HOSTS": "example.org"}
    result = site.run("doctor", check=False)
    assert result.returncode == 1
    for finding in ("broker does not answer", "/no/such, which is no folder", "in the clear"):
        assert finding in result.stdout
