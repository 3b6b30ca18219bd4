"""Making projects, and letting people in and out of them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.accounts.models import User
from kinesics_web.projects import access
from kinesics_web.projects.models import Invitation, Membership, Project, Role
from kinesics_web.shell.links import new_secret

INVITATION_DAYS = 7


@transaction.atomic
def create_project(user: User, name: str, description: str = "", *, simulated: bool = False) -> Project:
    project = Project.objects.create(name=name, description=description, simulated=simulated)
    project.memberships.create(user=user, grants=Role.OWNER)
    project.role = Role.OWNER
    return project


def invite(project: Project | None, grants: str, note: str = "") -> tuple[Invitation, str]:
    """An invitation and the path of its link, which cannot be shown again."""
    secret, digest = new_secret()
    expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    invitation = Invitation.objects.create(
        project=project, grants=grants, note=note, digest=digest, expires_at=expires_at
    )
    return invitation, reverse("projects:join", args=[secret])


def invite_site_owner() -> str | None:
    """The path of a link that creates the first account, unless there is one."""
    if User.objects.exists():
        return None
    Invitation.objects.filter(project=None).delete()
    return invite(None, Role.OWNER)[1]


def open_invitations() -> QuerySet[Invitation]:
    return access.outside_trash(Invitation).filter(expires_at__gt=timezone.now())


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Use the link up. `user` may be unsaved."""
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:  # somebody else opened the same link and was quicker
        raise Http404
    user.is_site_owner |= invitation.project is None
    user.save()
    if invitation.project:
        invitation.project.memberships.get_or_create(user=user, defaults={"grants": invitation.grants})


@transaction.atomic
def change_role(membership: Membership, grants: str | None) -> None:
    """Give a member another role or, with None, remove them. Their work stays."""
    owners = membership.project.memberships.select_for_update().filter(grants=Role.OWNER)
    if grants != Role.OWNER and [owner.pk for owner in owners] == [membership.pk]:
        raise InputError("A project needs an owner. Make someone else an owner first.")
    if grants is None:
        membership.delete()
    else:
        membership.grants = grants
        membership.save(update_fields=["grants"])


def remove_member(membership: Membership, by: User) -> None:
    """An owner can remove anyone, and anyone can leave. `membership` comes from `access`."""
    if membership.user_id != by.pk:
        access.require(membership, Role.OWNER)
    change_role(membership, None)
