"""Against a small provider that runs on this machine."""

import json
import time
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit
from wsgiref.simple_server import make_server

import pytest
from django.contrib.auth import get_user
from django.test import Client
from joserfc import jwt
from joserfc.jwk import RSAKey

from annotator.models import User

KEY = RSAKey.generate_key(2048, {"kid": "1"})


@pytest.fixture
def provider(settings):
    """It gives back whatever code it is sent as the ID token."""

    def answer(request, respond):
        form = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0)).decode()
        endpoints = ("authorization_endpoint", "token_endpoint", "jwks_uri")
        replies = {
            "/.well-known/openid-configuration": {"issuer": issuer}
            | {name: f"{issuer}/{name}" for name in endpoints},
            "/jwks_uri": {"keys": [KEY.as_dict(private=False)]},
            "/token_endpoint": {"access_token": "a", "id_token": dict(parse_qsl(form)).get("code")},
        }
        respond("200 OK", [("Content-Type", "application/json")])
        return [json.dumps(replies[request["PATH_INFO"]]).encode()]

    with make_server("127.0.0.1", 0, answer) as server:
        settings.OIDC_ISSUER = issuer = f"http://127.0.0.1:{server.server_port}"
        settings.OIDC_CLIENT_ID = settings.OIDC_CLIENT_SECRET = "spanloop"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield
        server.shutdown()


def way_back(browser, wanted="/", key=KEY, **changes):
    address = urlsplit(browser.get("/accounts/oidc", {"next": wanted}).url)
    asked, now = dict(parse_qsl(address.query)), int(time.time())
    claims = {"iss": f"http://{address.netloc}", "aud": "spanloop", "nonce": asked["nonce"]}
    claims |= {"sub": "1", "preferred_username": "admin", "iat": now, "exp": now + 60} | changes
    token = jwt.encode({"alg": "RS256", "kid": "1"}, claims, key)
    return f"{asked['redirect_uri']}?{urlencode({'code': token, 'state': asked['state']})}"


@pytest.mark.parametrize(
    "fault",
    [{"key": RSAKey.generate_key(2048)}, {"aud": "x"}, {"iss": "x"}, {"nonce": "x"}, {"exp": 1}],
)
def test_a_faulty_token_signs_nobody_in(provider, db, client, fault):
    assert "sign-on failed" in client.get(way_back(client, **fault), follow=True).text
    assert not User.objects.exists()


def test_a_newcomer_gets_an_account_of_their_own_and_keeps_it(provider, admin):
    first, second = Client(), Client()
    assert first.get(way_back(first, "/accounts/tokens"))["Location"] == "/accounts/tokens"
    assert second.get(way_back(second, "https://elsewhere.example"))["Location"] == "/"
    person = get_user(first)
    assert person == get_user(second) != admin.user
    assert (person.is_superuser, person.has_usable_password()) == (False, False)


def test_anothers_code_or_a_deactivated_account_signs_nobody_in(provider, db):
    first, second = Client(), Client()
    assert "sign-on failed" in second.get(way_back(first), follow=True).text
    first.get(way_back(first))
    User.objects.update(is_active=False)
    assert "deactivated" in second.get(way_back(second), follow=True).text
    assert not get_user(second).is_authenticated
