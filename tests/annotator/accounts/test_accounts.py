import stat
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from annotator.accounts.operations import add_user, issue_token, setup_code, user_with_token
from annotator.data_folder import secret_key
from annotator.models import ApiToken, SignInAttempt, User
from annotator.projects.models import Role


def test_the_setup_link_creates_one_admin_and_then_stops_working(client, db):
    link = f"/accounts/setup/{setup_code()}"
    client.post("/accounts/setup/guess", {"username": "eve", "password": "long enough"})
    assert "too short" in client.post(link, {"username": "ada", "password": "short"}).text
    assert client.post(link, {"username": "ada", "password": "long enough"}).url == "/"
    client.post(link, {"username": "eve", "password": "long enough"})
    assert list(User.objects.values_list("username", "is_superuser")) == [("ada", True)]


def test_an_admin_adds_an_annotator_who_can_sign_in(client, admin, project):
    client.force_login(admin.user)
    client.post("/people", {"username": "bo", "password": "long enough", "projects": [project.pk]})
    assert "already exists" in client.post("/people", {"username": "bo", "password": "x" * 9}).text
    client.post("/accounts/login/", {"username": "bo", "password": "long enough"})
    page = client.get("/").text
    assert ">bo</button>" in page
    assert "News" in page


def test_a_token_is_not_stored(ann):
    assert issue_token(ann.user) not in str(list(ApiToken.objects.values()))


def test_the_secret_key_is_generated_once_and_kept_private(tmp_path):
    key = secret_key(tmp_path)
    assert len(key) > 50
    assert secret_key(tmp_path) == key
    assert stat.S_IMODE((tmp_path / "secret_key").stat().st_mode) == 0o600


def test_an_invitation_lets_one_person_in_with_its_role(admin, client):
    link = admin.call("POST", "/projects/news/invitations", {"role": "reviewer"}).json()["link"]
    assert "too short" in client.post(link, {"username": "eve", "password": "short"}).text
    assert (
        client.post(link, {"username": "eve", "password": "long enough"}).url == "/projects/news/"
    )
    assert client.get("/projects/news/review").status_code == 200
    client.logout()
    assert client.post(link, {"username": "mal", "password": "long enough"}).status_code == 404
    assert admin.get("members") == [{"name": "eve", "role": "reviewer", "active": True}]


def test_a_password_is_reset_through_an_admins_link_and_changed_by_its_owner(admin, ann, client):
    link = admin.call("POST", "/users/ann/reset").json()["link"]
    client.post(
        client.get(link).url, dict.fromkeys(["new_password1", "new_password2"], "long enough")
    )
    assert "has been used" in client.get(link, follow=True).text
    assert (
        "not your present"
        in client.post("/accounts/password", {"old": "x", "new": "longer still"}).text
    )
    client.post("/accounts/password", {"old": "long enough", "new": "longer still"})
    assert client.get("/projects/news/").status_code == 200
    assert client.login(username="ann", password="longer still")


def test_a_demoted_managers_invitations_lapse(admin, member, client):
    link = member("max", Role.MANAGER).call(
        "POST", "/projects/news/invitations", {"role": "manager"}
    )
    admin.call("PUT", "/projects/news/members/max", {"role": "annotator"})
    assert client.get(link.json()["link"]).status_code == 404


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(ann, admin, client):
    client.force_login(ann.user)
    token = client.post("/accounts/tokens", {"name": "CI"}).context["new"]
    assert token not in client.get("/accounts/tokens").text
    assert user_with_token(token) == ann.user
    for user in (ann.user, admin.user):
        client.post("/accounts/tokens", {"revoke": user.apitoken_set.last().pk})
    assert user_with_token(token) is None
    assert admin.user.apitoken_set.exists()


def test_guessing_is_stopped_for_a_while_but_not_the_owners_browser(db):
    add_user(None, "ada", "long enough")

    def signs_in(browser, password, address="10.0.0.1"):
        given = {"username": "ada", "password": password}
        return browser.post("/accounts/login/", given, REMOTE_ADDR=address).status_code == 302

    own = Client()
    assert signs_in(own, "long enough")
    own.post("/accounts/logout/")
    assert not any(signs_in(Client(), "guess") for _ in range(10))
    assert not signs_in(Client(), "long enough")
    assert signs_in(Client(), "long enough", "10.0.0.2")
    assert not any(signs_in(Client(), "guess", f"10.0.1.{n}") for n in range(40))
    assert not signs_in(Client(), "long enough", "10.0.0.3")
    assert signs_in(own, "long enough")
    SignInAttempt.objects.update(created_at=timezone.now() - timedelta(minutes=16))
    assert signs_in(Client(), "long enough")
