from django.apps import apps
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kinesics_web.accounts.forms import NewAccountForm
from kinesics_web.accounts.models import User
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.projects import access, members, trash
from kinesics_web.projects.forms import InvitationForm, ProjectForm, RoleForm
from kinesics_web.projects.models import Invitation, Membership, Project, Role
from kinesics_web.shell.links import digest, public_link

ON_THE_OVERVIEW = {
    "studies": "studies.Study",
    "datasets": "datasets.Dataset",
    "models": "training.TrainedModel",
    "devices": "live.Device",
}


def list_projects(request: SignedInRequest) -> HttpResponse:
    context = {"projects": access.visible(request.user, Project), "trash": trash.list_trash(request.user)}
    return render(request, "projects/list.html", context)


def create_project(request: SignedInRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(members.create_project(request.user, **form.cleaned_data))
    lead = "A project holds studies, data sets and models. Only the people you invite can see it."
    return render(request, "shell/form.html", {"form": form, "heading": "New project", "lead": lead, "verb": "Create"})


def show_project(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk)
    latest = {
        name: access.outside_trash(apps.get_model(model)).filter(project=project).order_by("-pk")[:4]
        for name, model in ON_THE_OVERVIEW.items()
    }
    sheets = access.outside_trash(apps.get_model("annotation.Sheet")).filter(annotator=request.user, stage="open")
    waiting = sheets.filter(recording__dataset__project=project).order_by("recording__dataset")
    blind = waiting.values_list("recording__dataset", "recording__dataset__name").annotate(Count("pk"))
    return render(request, "projects/overview.html", {"project": project, "blind": blind, **latest})


def edit_project(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.OWNER)
    form = ProjectForm(request.POST or None, instance=project)
    if form.is_valid():
        return redirect(form.save())
    return render(request, "projects/settings.html", {"project": project, "form": form, "days": trash.TRASH_DAYS})


@require_POST
def delete_project(request: SignedInRequest, pk: int) -> HttpResponse:
    trash.move_to_trash(access.fetch(request.user, Project, pk))
    trash.say_trashed(request, "the project")
    return redirect("projects:list")


def show_trash(request: SignedInRequest) -> HttpResponse:
    return render(request, "projects/trash.html", {"items": trash.list_trash(request.user), "days": trash.TRASH_DAYS})


@require_POST
def restore(request: SignedInRequest, kind: str, pk: int) -> HttpResponse:
    restored = trash.restore(request.user, kind, pk)
    messages.success(request, "Restored from the trash.")
    is_shown = access.visible(request.user, type(restored)).filter(pk=restored.pk).exists()  # or its project is deleted
    return redirect(restored.get_absolute_url() if is_shown else "projects:trash")


@never_cache
def show_members(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.OWNER if request.method == "POST" else Role.VIEWER)
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        link = public_link(request, members.invite(project, **form.cleaned_data)[1])
        form = InvitationForm()
    context = {
        "project": project,
        "memberships": project.memberships.select_related("user"),
        "invitations": members.open_invitations().filter(project=project),
        "roles": Role.choices,
        "days": members.INVITATION_DAYS,
        "form": form,
        "link": link,
    }
    return render(request, "projects/members.html", context)


@require_POST
def change_role(request: SignedInRequest, pk: int) -> HttpResponse:
    membership = access.fetch(request.user, Membership, pk, Role.OWNER)
    if (form := RoleForm(request.POST)).is_valid():
        members.change_role(membership, form.cleaned_data["grants"])
        messages.success(request, f"{membership.user} is now {membership.grants}.")
    return redirect("projects:members", membership.project_id)


@require_POST
def remove_member(request: SignedInRequest, pk: int) -> HttpResponse:
    membership = access.fetch(request.user, Membership, pk)
    members.remove_member(membership, request.user)
    if membership.user == request.user:
        return redirect("projects:list")
    return redirect("projects:members", membership.project_id)


@require_POST
def revoke_invitation(request: SignedInRequest, pk: int) -> HttpResponse:
    invitation = access.fetch(request.user, Invitation, pk, Role.OWNER)
    invitation.delete()
    return redirect("projects:members", invitation.project_id)


@login_not_required
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = get_object_or_404(members.open_invitations(), digest=digest(secret))
    form = NewAccountForm(request.POST if request.method == "POST" else None)
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        user = request.user if isinstance(request.user, User) else form.save(commit=False)
        members.accept_invitation(invitation, user)
        login(request, user)
        return redirect(invitation.project or "projects:list")
    return render(request, "projects/join.html", {"invitation": invitation, "form": form})
