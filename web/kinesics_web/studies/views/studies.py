from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.projects import access, trash
from kinesics_web.projects.models import Project, Role
from kinesics_web.shell.forms import errors_on
from kinesics_web.shell.links import public_link
from kinesics_web.shell.parsing import parse
from kinesics_web.studies import creating, packing, versions
from kinesics_web.studies.api.studies import describe_version
from kinesics_web.studies.forms import NewStudyForm, PlacesForm, StudyFileForm, StudyNameForm, StudyStateForm
from kinesics_web.studies.identification import measure_identification
from kinesics_web.studies.methods import describe_method
from kinesics_web.studies.models import ParticipantState, Study, StudyKind, StudyState, WorkerId
from kinesics_web.studies.preview import PreviewCall, preview
from kinesics_web.studies.progress import measure_progress
from kinesics_web.studies.recruiting import Recruiting, RecruitingForm
from kinesics_web.studies.words import WORDS

SHADES = 5


def render_study(request: SignedInRequest, study: Study, template: str, **context: object) -> HttpResponse:
    return render(request, f"studies/{template}.html", {"study": study, "project": study.project, **context})


def _fetch_designed(request: SignedInRequest, pk: int, role: Role = Role.VIEWER) -> Study:
    study = access.fetch(request.user, Study, pk, role)
    if study.kind == StudyKind.IMPORTED:
        raise Http404
    return study


def _describe_link(request: SignedInRequest, study: Study) -> dict[str, object]:
    recruiting = Recruiting(**study.recruiting)
    link = recruiting.link(public_link(request, study.public_path))
    is_local = link.split("/")[2].startswith(("localhost", "127.", "[::1]"))
    return {"link": link, "service": recruiting, "is_local": is_local}


def list_studies(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk)
    counted = Q(participants__state=ParticipantState.COMPLETED, participants__excluded=False)
    studies = access.outside_trash(Study).filter(project=project).annotate(completed=Count("participants", counted))
    has_workers = WorkerId.objects.filter(study__project=project).exists()
    context = {"project": project, "studies": studies.order_by("-pk"), "has_workers": has_workers}
    return render(request, "studies/list.html", context)


def create_study(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.EDITOR)
    is_upload = request.method == "POST" and "template" not in request.POST
    form = NewStudyForm(request.POST if "template" in request.POST else None, initial={"template": "face-commands"})
    upload = StudyFileForm(request.POST, request.FILES) if is_upload else StudyFileForm()
    if form.is_valid():
        return redirect("studies:design", creating.create_study(project, **form.cleaned_data).pk)
    if upload.is_valid():
        with errors_on(upload, "file"):
            return redirect("studies:design", packing.unpack_study(project, upload.cleaned_data["file"]).pk)
    context = {"project": project, "form": form, "upload": upload, "templates": creating.TEMPLATES}
    return render(request, "studies/new.html", context)


def show_study(request: SignedInRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    if study.kind == StudyKind.IMPORTED:
        counted = Count("proposals", filter=Q(proposals__participant__excluded=False))
        referents = study.referents.annotate(counted=counted).order_by("position", "pk")
        return render_study(request, study, "imported", referents=referents, people=study.participants.count())
    data = {"id": study.pk, "progress": measure_progress(study).model_dump()}
    return render_study(request, study, "overview", data=data, **_describe_link(request, study))


@require_POST
def change_state(request: SignedInRequest, pk: int) -> HttpResponse:
    study = _fetch_designed(request, pk, Role.EDITOR)
    form = StudyStateForm(request.POST)
    if form.is_valid():
        creating.change_settings(study, **form.cleaned_data)
    return redirect(study)


def edit_study(request: SignedInRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR)
    form = StudyNameForm(request.POST or None, initial={"name": study.name})
    if form.is_valid():
        return redirect(creating.change_settings(study, **form.cleaned_data))
    return render_study(request, study, "settings", form=form, days=trash.TRASH_DAYS)


@require_POST
def delete_study(request: SignedInRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    trash.move_to_trash(study)
    trash.say_trashed(request, "the study")
    return redirect("studies:list", study.project_id)


@never_cache
def design_study(request: SignedInRequest, pk: int) -> HttpResponse:
    study = _fetch_designed(request, pk)
    data = describe_version(study, versions.current_version(study)).model_dump() | {
        "id": study.pk,
        "canEdit": study.can_edit,
        "isRunning": study.state != StudyState.DRAFT,
        "words": list(WORDS.items()),
    }
    history = study.versions.defer("design").annotate(people=Count("participants")).order_by("number")
    return render_study(request, study, "design", data=data, versions=history)


@never_cache
def preview_study(request: SignedInRequest, pk: int) -> HttpResponse:
    study = _fetch_designed(request, pk)
    call = parse(PreviewCall, {"version": request.GET.get("version")})
    return render_study(request, study, "survey", screen=preview(study, call).model_dump(), is_preview=True)


def edit_recruiting(request: SignedInRequest, pk: int) -> HttpResponse:
    study = _fetch_designed(request, pk, Role.EDITOR)
    data = request.POST if request.method == "POST" else None
    form, places = (
        RecruitingForm(data, initial=Recruiting(**study.recruiting).model_dump()),
        PlacesForm(data, instance=study),
    )
    if form.is_valid() and places.is_valid():
        creating.change_settings(study, recruiting=form.recruiting.model_dump(), **places.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("studies:recruiting", study.pk)
    return render_study(request, study, "recruiting", form=form, places=places, **_describe_link(request, study))


def show_results(request: SignedInRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    if study.kind != StudyKind.IDENTIFICATION:
        raise Http404
    results = measure_identification(study)
    rows = [
        {
            "result": gesture,
            "right": [results.referents[place] for place in gesture.right],
            "cells": [
                {"count": count, "is_right": place in gesture.right, "shade": -(-SHADES * count // gesture.answers)}
                for place, count in enumerate(gesture.counts)
            ],
        }
        for gesture in results.gestures
    ]
    return render_study(request, study, "results", results=results, rows=rows, method=describe_method(study))
