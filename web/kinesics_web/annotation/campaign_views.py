"""The pages on which editors run a crowd."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.annotation import blind, crowd
from kinesics_web.annotation.forms import CampaignForm
from kinesics_web.annotation.models import Campaign, CrowdAnnotator, Sheet
from kinesics_web.datasets.models import Dataset
from kinesics_web.projects import access, trash
from kinesics_web.projects.models import Role
from kinesics_web.shell.forms import errors_on
from kinesics_web.shell.links import public_link
from kinesics_web.studies.recruiting import Recruiting, RecruitingForm


def list_campaigns(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    campaigns = dataset.campaigns.filter(deleted_at=None).annotate(
        arrived=Count("people"), finished=Count("people", filter=~Q(people__finished_at=None))
    )
    context = {"dataset": dataset, "project": dataset.project, "campaigns": campaigns.order_by("-pk")}
    return render(request, "annotation/campaigns.html", context)


def create_campaign(request: SignedInRequest, pk: int) -> HttpResponse:
    return _edit(request, Campaign(dataset=access.fetch(request.user, Dataset, pk, Role.EDITOR)))


def edit_campaign(request: SignedInRequest, pk: int) -> HttpResponse:
    return _edit(request, access.fetch(request.user, Campaign, pk, Role.EDITOR))


def _edit(request: SignedInRequest, campaign: Campaign) -> HttpResponse:
    dataset, is_new = campaign.dataset, campaign.pk is None
    form = CampaignForm(dataset, request.POST or None, instance=campaign)
    recruiting = RecruitingForm(request.POST or None, initial=Recruiting(**campaign.recruiting).model_dump())
    for outcome in ("no_consent", "screened_out"):
        del recruiting.fields[outcome]
    recruiting.fields["failed_check"].label = "When they fail on gold"
    if all([form.is_valid(), recruiting.is_valid()]):
        with errors_on(form):
            scope, only, gold = (form.cleaned_data[name] for name in ("scope", "only", "gold"))
            work = blind.choose_recordings(dataset, scope or "all", only=only) if scope or only else None
            campaign.recruiting = recruiting.recruiting.model_dump()
            return redirect(crowd.save_campaign(campaign, work, [recording.pk for recording in gold]))
    context = {"dataset": dataset, "project": dataset.project, "form": form, "recruiting": recruiting, "is_new": is_new}
    return render(request, "annotation/campaign_form.html", context)


def show_campaign(request: SignedInRequest, pk: int) -> HttpResponse:
    campaign = access.fetch(request.user, Campaign, pk, Role.EDITOR)
    people = campaign.people.prefetch_related(Prefetch("sheets", Sheet.objects.select_related("recording")))
    done, wanted = crowd.count_done(campaign)
    recruiting = Recruiting(**campaign.recruiting)
    context = {
        "campaign": campaign,
        "dataset": campaign.dataset,
        "project": campaign.dataset.project,
        "page": Paginator(people.order_by("-pk"), 50).get_page(request.GET.get("page")),
        "link": recruiting.link(public_link(request, campaign.public_path)),
        "service": recruiting,
        "done": done,
        "wanted": wanted,
        "tasks": crowd.count_tasks(campaign),
        "gold": campaign.usable_gold.count(),
    }
    return render(request, "annotation/campaign.html", context)


@require_POST
def change_campaign(request: SignedInRequest, pk: int) -> HttpResponse:
    campaign = access.fetch(request.user, Campaign, pk, Role.EDITOR)
    if request.POST.get("do") == "delete":
        trash.move_to_trash(campaign)
        trash.say_trashed(request, "the campaign")
        return redirect("annotation:campaigns", campaign.dataset_id)
    campaign.is_open = request.POST.get("do") == "open"
    campaign.save(update_fields=["is_open"])
    return redirect(campaign)


@require_POST
def judge_person(request: SignedInRequest, pk: int) -> HttpResponse:
    person = access.fetch(request.user, CrowdAnnotator, pk, Role.EDITOR)
    if request.POST.get("do") == "erase":
        messages.success(request, f"{person} is erased, with their work. Labels that you have settled stay.")
        person.erase()
    else:
        person.verdict = request.POST.get("do") == "count"
        person.save(update_fields=["verdict"])
    return redirect(person.campaign)
