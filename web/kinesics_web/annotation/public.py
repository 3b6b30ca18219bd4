"""What a crowd annotator sees. A signed cookie, set for one campaign's address, says who they are."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from kinesics_ml.errors import InputError
from kinesics_web.annotation import crowd
from kinesics_web.annotation.labels import settled_labels
from kinesics_web.annotation.models import Campaign, Purpose, Sheet, Stage
from kinesics_web.annotation.workspace import describe_workspace
from kinesics_web.datasets import signal_views, videos
from kinesics_web.datasets.models import Recording
from kinesics_web.shell.links import remember_ticket
from kinesics_web.studies.recruiting import Recruiting

COOKIE_DAYS = 30
SENDERS = {"signal": signal_views.send_signal, "frames": signal_views.send_frames, "video": videos.send_video}


@login_not_required
@never_cache
def show_campaign(request: HttpRequest, slug: str) -> HttpResponse:
    """The instructions, or wherever this person has got to."""
    campaign = crowd.find_campaign(slug)
    recruiting = Recruiting(**campaign.recruiting)
    arrival = recruiting.read_arrival(request.GET.dict() | request.POST.dict())
    person = crowd.find_person(slug, request.COOKIES)
    if person and (not arrival or arrival.worker_id.lower() == person.worker_id.lower()):
        if sheet := crowd.advance(person):
            return redirect("annotation:task", slug, sheet.pk)
        return render(request, "annotation/crowd_end.html", {"campaign": campaign, "exit": crowd.leave(person)})

    problem = ""
    if request.method == "POST":
        try:
            if recruiting.id_parameter and not arrival:
                raise InputError(f"Type your id from {recruiting.title}: letters and digits, with no spaces.")
            return _sign_in(campaign, crowd.make_ticket(crowd.admit(campaign, arrival)))
        except InputError as error:
            problem = str(error)
    is_back = crowd.find_worker(campaign, arrival) is not None
    context = {
        "campaign": campaign,
        "labels": campaign.dataset.labels.all(),
        "tasks": crowd.count_tasks(campaign),
        "is_back": is_back,
        "may_start": is_back or crowd.has_room(campaign),
        "id_parameter": "" if arrival else recruiting.id_parameter,
        "problem": problem,
    }
    return render(request, "annotation/crowd_start.html", context, status=400 if problem else 200)


def _sign_in(campaign: Campaign, ticket: str) -> HttpResponse:
    response = redirect(campaign.public_path)
    remember_ticket(response, crowd.COOKIE, ticket, campaign.public_path, COOKIE_DAYS)
    return response


@login_not_required
@never_cache
@require_safe
def show_task(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    campaign = crowd.find_campaign(slug)
    try:
        sheet = crowd.fetch_task(slug, request.COOKIES, pk)
    except Http404:
        return redirect(campaign.public_path)
    is_practice, is_open = sheet.purpose == Purpose.PRACTICE, sheet.stage == Stage.OPEN
    if not (is_open or is_practice):
        return redirect(campaign.public_path)
    here = request.path
    urls = {"socket": f"{here}socket/", "recording": here, "next": here if is_open else campaign.public_path}
    own = Sheet.objects.filter(crowd=sheet.crowd_id).exclude(purpose=Purpose.PRACTICE)
    context = {"campaign": campaign, "is_practice": is_practice, "tasks": crowd.count_tasks(campaign)}
    context["number"], lanes = own.count(), {}
    if not is_open:
        lanes["Answers"] = settled_labels(Recording.objects.filter(pk=sheet.recording_id))[sheet.recording_id].events
        context["score"] = crowd.score_sheets(Sheet.objects.filter(pk=pk))
    mode = "crowd" if is_open else "review"
    context["data"] = describe_workspace(sheet, mode, sheet.author, urls, may_write=is_open, lanes=lanes)
    return render(request, "annotation/crowd_task.html", context)


@login_not_required
@require_safe
def send_samples(request: HttpRequest, slug: str, pk: int, part: str) -> HttpResponseBase:
    response = SENDERS[part](request, crowd.fetch_task(slug, request.COOKIES, pk).recording)
    del response["Content-Disposition"]  # a video's file name could name its participant, or give gold away
    return response
