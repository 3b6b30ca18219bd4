from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Prefetch
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kinesics_ml.errors import InputError
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.projects import access
from kinesics_web.projects.models import Project, Role
from kinesics_web.studies import erasing, review
from kinesics_web.studies.forms import ACTIONS, WorkerErasureForm
from kinesics_web.studies.models import Participant, Proposal, Study
from kinesics_web.studies.views.studies import render_study

PAGE_SIZE = 50
SAMPLE_SIZE = 4


def _title_flags(person: Participant) -> list[dict[str, str]]:
    from kinesics_ml.elicitation.quality import FLAG_TITLES

    return [flag | {"title": FLAG_TITLES.get(flag["kind"], flag["kind"])} for flag in person.flags]


def _read_action(request: SignedInRequest) -> tuple[str, dict[str, Any]]:
    if request.POST.get("action") not in ACTIONS:
        raise InputError("Choose what to do with one of the buttons.")
    return ACTIONS[request.POST["action"]]


def list_participants(request: SignedInRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    if request.method == "POST":
        done, changes = _read_action(request)
        ticked = [int(each) for each in request.POST.getlist("chosen") if each.isdecimal() and len(each) < 18]
        is_sweep = request.POST["action"] == "approve_unflagged"
        chosen = review.list_unflagged(study) if is_sweep else study.participants.filter(pk__in=ticked)
        if count := review.decide(chosen, **changes):
            messages.success(request, f"{done}: {count} participant{pluralize(count)}.")
        else:
            messages.warning(request, "Tick the participants first.")
        return redirect(request.get_full_path())

    show, search = request.GET.get("show", "all"), request.GET.get("search", "")
    sample = Prefetch("proposals", Proposal.objects.order_by("pk")[:SAMPLE_SIZE], to_attr="sample")
    found = review.find_participants(study, show, search).prefetch_related(sample)
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    tallies = {f"count_{name}": Count("pk", filter=query) for name, (_, query) in review.FILTERS.items()}
    counts = study.participants.aggregate(**tallies)
    context = {
        "page": page,
        "rows": [(person, _title_flags(person)) for person in page],
        "filters": [(name, title, counts[f"count_{name}"]) for name, (title, _) in review.FILTERS.items()],
        "counts": counts,
        "unflagged": review.list_unflagged(study).count(),
    }
    return render_study(request, study, "participants", show=show, search=search, **context)


@never_cache
def show_participant(request: SignedInRequest, pk: int) -> HttpResponse:
    person = access.fetch(request.user, Participant, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    study = person.study
    waiting = review.find_participants(study, "waiting").exclude(pk=pk)
    following = waiting.filter(pk__gt=pk).first() or waiting.first()
    if request.method == "POST":
        done, changes = _read_action(request)
        review.decide(study.participants.filter(pk=pk), **changes)
        messages.success(request, f"{done}: {person.name}.")
        return redirect(following if following and request.POST["action"] in ("approve", "reject") else person)

    answers = list(person.answers.all())
    pages = {each.value["referent"]: each for each in answers if each.kind == "referent"}
    proposals = person.proposals.select_related("referent", "clip").order_by("pk")
    context = {
        "person": person,
        "flags": _title_flags(person),
        "proposals": [(each, sorted(each.ratings.items()), pages.get(each.referent_id)) for each in proposals],
        "skipped": [each.title for each in pages.values() if not each.texts],
        "answers": [each for each in answers if each.kind not in ("referent", "briefing", "reference")],
        "following": following,
    }
    return render_study(request, study, "participant", **context)


@require_POST
def erase_participant(request: SignedInRequest, pk: int) -> HttpResponse:
    person = access.fetch(request.user, Participant, pk, Role.EDITOR)
    erasing.erase(Participant.objects.filter(pk=pk))
    messages.success(request, "The participant is erased, with all that they gave.")
    return redirect("studies:participants", person.study_id)


@require_POST
def erase_worker(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.EDITOR)
    form = WorkerErasureForm(request.POST)
    if count := form.is_valid() and erasing.erase_worker(project, form.cleaned_data["worker_id"]):
        messages.success(request, f"That person is erased from {count} stud{pluralize(count, 'y,ies')}.")
    else:
        messages.warning(request, "No study of this project has that worker id. Nothing was erased.")
    return redirect("studies:list", pk)
