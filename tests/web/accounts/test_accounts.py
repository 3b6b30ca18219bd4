import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from kinesics_web.accounts.models import SignInAttempt, Token, User
from tests.site import PASSWORD


@pytest.fixture
def sign_in(owner):
    owner.set_password(PASSWORD)
    owner.save()
    return lambda password, name="owner": Client().post("/sign-in/", {"username": name, "password": password})


def test_the_name_is_taken_in_any_letter_case(sign_in):
    assert sign_in(PASSWORD, "Owner").status_code == 302


def test_ten_wrong_passwords_stop_even_the_right_one_for_ten_minutes(sign_in):
    for name in ["owner", "OWNER"] * 5:
        assert "correct username and password" in sign_in("a wrong guess", name).text
    assert "Too many wrong passwords" in sign_in(PASSWORD).text
    SignInAttempt.objects.update(at=timezone.now() - timedelta(minutes=11))
    assert sign_in(PASSWORD).status_code == 302


def test_signing_in_often_is_not_throttled(sign_in):
    assert {sign_in(PASSWORD).status_code for _ in range(12)} == {302}


def test_a_token_is_shown_once_stored_as_a_digest_and_revocable(api):
    made = api.post("/api/tokens/", {"name": "script"}).json()
    assert made["secret"] not in str(list(Token.objects.values()))
    assert "secret" not in api.get("/api/tokens/").json()["results"][0]
    program = APIClient(headers={"Authorization": f"Bearer {made['secret']}"})
    assert program.get("/api/projects/").status_code == 200
    api.delete(f"/api/tokens/{made['id']}/")
    assert program.get("/api/projects/").status_code == 401


def test_the_site_owner_resets_a_password_with_a_link_that_works_once(owner, api, member):
    forgetful = member("editor")
    assert api.post(f"/api/people/{forgetful.user.pk}/reset/").status_code == 403  # owning a project is not enough
    User.objects.filter(pk=owner.pk).update(is_site_owner=True)
    link = re.search(r"http\S+/reset/[^\"]+", api.post(f"/people/{forgetful.user.pk}/reset/").text)[0]
    browser = Client()
    browser.post(browser.get(link).url, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(pk=forgetful.user.pk).check_password(PASSWORD)
    assert "used up" in Client().get(link).text
    assert forgetful.get("/api/projects/").status_code == 401  # the old session ends
