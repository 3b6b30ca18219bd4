from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from kinesics_web.accounts.models import User
from kinesics_web.projects.members import invite, invite_site_owner
from kinesics_web.projects.models import Invitation
from tests.site import PASSWORD


def join(path, username, password=PASSWORD):
    return Client().post(path, {"username": username, "password": password})


@pytest.mark.django_db
def test_only_the_newest_setup_link_works_and_only_once():
    old, new = invite_site_owner(), invite_site_owner()
    assert join(old, "first").status_code == 404
    assert join(new, "first").status_code == 302
    assert join(new, "second").status_code == 404
    assert list(User.objects.values_list("username", "is_site_owner")) == [("first", True)]
    assert invite_site_owner() is None


def test_an_invitation_gives_its_role_to_one_new_account(api, project):
    link = api.post(f"/api/projects/{project.pk}/invitations/", {"role": "viewer"}).json()["link"]
    assert "too short" in join(link, "guest", "short").text
    assert "taken" in join(link, "OWNER").text
    assert join(link, "guest").url == f"/projects/{project.pk}/"
    assert join(link, "another").status_code == 404
    members = api.get(f"/api/projects/{project.pk}/members/").json()["results"]
    assert [(one["username"], one["role"]) for one in members] == [("owner", "owner"), ("guest", "viewer")]
    assert not User.objects.get(username="guest").is_site_owner


def test_opening_a_link_does_not_use_it_up_but_joining_does(member, project):
    outsider, (_, path) = member(None), invite(project, "editor")
    assert outsider.get(path).status_code == 200
    assert outsider.get(f"/api/projects/{project.pk}/").status_code == 404
    outsider.post(path)
    assert outsider.get(f"/api/projects/{project.pk}/").json()["role"] == "editor"


def test_an_expired_invitation_admits_nobody(project):
    _, path = invite(project, "editor")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert join(path, "late").status_code == 404


def test_the_last_owner_can_neither_leave_nor_step_down(api, project, member):
    path = f"/api/projects/{project.pk}/members/{project.memberships.get().pk}/"
    assert "needs an owner" in api.delete(path).json()["detail"]
    assert api.patch(path, {"role": "viewer"}).status_code == 400
    member("owner")
    assert api.patch(path, {"role": "viewer"}).json()["role"] == "viewer"


def test_a_member_can_leave_but_not_promote_themselves(project, member):
    editor = member("editor")
    path = f"/api/projects/{project.pk}/members/{editor.user.memberships.get().pk}/"
    assert editor.patch(path, {"role": "owner"}).status_code == 403
    assert editor.delete(path).status_code == 204
    assert editor.get("/api/projects/").json()["count"] == 0
