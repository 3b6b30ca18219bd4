"""The workspace, the gallery and the pages for blind work."""

from collections.abc import Mapping, Sequence

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kinesics_ml.labels.event import Event
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.annotation import blind, progress, sheets
from kinesics_web.annotation.agreement import compare_work
from kinesics_web.annotation.forms import AssignmentForm
from kinesics_web.annotation.labels import settled_labels
from kinesics_web.annotation.models import Sheet, Stage
from kinesics_web.annotation.workspace import describe_workspace
from kinesics_web.datasets.models import Dataset, Recording
from kinesics_web.jobs.queue import start_job
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.shell.forms import errors_on


def _render_workspace(
    request: SignedInRequest, sheet: Sheet, mode: str, lanes: Mapping[str, Sequence[Event]] | None = None
) -> HttpResponse:
    recording, dataset = sheet.recording, sheet.recording.dataset
    urls = {
        "socket": f"/ws/sheets/{sheet.pk}/",
        "recording": f"/api/recordings/{recording.pk}/",
        "labels": f"/api/datasets/{dataset.pk}/labels/",
        "next": f"/datasets/{dataset.pk}/next/?after={recording.pk}",
    }
    if mode == "settle":
        urls |= {
            "settle": f"{urls['recording']}settle/",
            "next": f"/datasets/{dataset.pk}/settle/?after={recording.pk}",
        }
    rights = {"may_write": sheets.may_write(request.user, sheet), "may_edit": sheet.can_edit}
    data = describe_workspace(sheet, mode, request.user.username, urls, lanes=lanes, **rights)
    unsettled = sheets.unsettled_sheets().filter(recording=recording)
    context = {"data": data, "sheet": sheet, "recording": recording, "dataset": dataset, "project": dataset.project}
    if sheet.is_shared:
        context["blind"] = unsettled.aggregate(all=Count("pk"), open=Count("pk", filter=Q(stage=Stage.OPEN)))
    return render(request, "annotation/workspace.html", context)


@never_cache
def show_workspace(request: SignedInRequest, pk: int) -> HttpResponse:
    sheet = sheets.open_sheet(request.user, access.fetch(request.user, Recording, pk))
    return _render_workspace(request, sheet, "shared" if sheet.is_shared else "blind")


@never_cache
def show_sheet(request: SignedInRequest, pk: int) -> HttpResponse:
    """One person's work. On a gold or practice recording, the answers lie beside it."""
    sheet = sheets.fetch_sheet(request.user, pk)
    if sheet.is_shared or (sheet.annotator == request.user and sheet.stage != Stage.SETTLED):
        return redirect(sheet.recording)
    settled = settled_labels(Recording.objects.filter(pk=sheet.recording_id), request.user)[sheet.recording_id]
    return _render_workspace(request, sheet, "review", {"Settled": settled.events} if settled.events else {})


def go_to_next(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk)
    after, own = _read_id(request, "after"), blind.blind_sheets(dataset).filter(annotator=request.user)
    if own.filter(recording=after, stage=Stage.HANDED_IN).exists() and not own.filter(stage=Stage.OPEN).exists():
        return redirect("annotation:blind", pk)  # else they would go on in the shared labels, and might not notice
    if recording := progress.next_recording(dataset, request.user, after):
        return redirect(recording)
    messages.success(request, "No other recording is waiting for you.")
    return redirect(dataset)


def show_gallery(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk)
    labels = [
        {"id": count.label.pk, "name": count.label.name, "colour": count.label.colour, "gestures": count.gestures}
        for count in progress.count_labels(dataset, request.user)
    ]
    data = {"labels": labels, "may_write": dataset.can_annotate}
    return render(request, "annotation/gallery.html", {"dataset": dataset, "project": dataset.project, "data": data})


def show_blind(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    form = AssignmentForm(dataset, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            asked = form.cleaned_data
            recordings = blind.choose_recordings(dataset, asked["scope"], asked["sample"], asked["only"])
            made = blind.assign(dataset, recordings, asked["annotators"], asked["per_recording"])
            messages.success(request, f"Gave out {made:,} annotation{pluralize(made)}.")
            return redirect("annotation:blind", pk)
    own = blind.blind_sheets(dataset).filter(annotator=request.user)
    context = {"dataset": dataset, "project": dataset.project, "form": form}
    context["own"] = own.aggregate(all=Count("pk"), open=Count("pk", filter=Q(stage=Stage.OPEN)))
    if dataset.can_edit:
        report, compared = compare_work(dataset, request.user)
        page = Paginator(compared, 50).get_page(request.GET.get("page"))
        shown = [each.describe() for each in page]
        work = blind.blind_sheets(dataset).filter(recording__in=[row.id for row in shown])
        listed = list(work.select_related("annotator", "crowd"))
        labels = [(label, report.f1_by_label.get(label.name)) for label in dataset.labels.all()]
        context |= {
            "report": report,
            "page": page,
            "rows": [(row, [sheet for sheet in listed if sheet.recording_id == row.id]) for row in shown],
            "labels": sorted(((label, f1) for label, f1 in labels if f1 is not None), key=lambda pair: pair[1]),
            "ready": sum(each.counts["ready"] for each in compared),
        }
    return render(request, "annotation/blind.html", context)


@require_POST
def withdraw(request: SignedInRequest, pk: int, annotator: int) -> HttpResponse:
    taken = blind.withdraw(access.fetch(request.user, Dataset, pk, Role.EDITOR), annotator)
    messages.success(request, f"Took back {taken:,} recording{pluralize(taken)}.")
    return redirect("annotation:blind", pk)


@require_POST
def reopen(request: SignedInRequest, pk: int) -> HttpResponse:
    sheet = access.require(sheets.fetch_sheet(request.user, pk), Role.EDITOR)
    blind.reopen(sheet)
    messages.success(request, f"{sheet.author} can change their work on {sheet.recording.name} again.")
    return redirect("annotation:blind", sheet.recording.dataset_id)


@require_POST
def settle_agreed(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    title = f"Settle all without disputes in {dataset.name}"
    return redirect(start_job(dataset.project, request.user, title, "annotation.settle", dataset_id=pk))


def go_to_settle(request: SignedInRequest, pk: int) -> HttpResponse:
    ready = blind.ready_to_settle(access.fetch(request.user, Dataset, pk, Role.EDITOR), request.user)
    after = _read_id(request, "after") or 0
    if recording := ready.filter(pk__gt=after).first() or ready.exclude(pk=after).first():
        return redirect("annotation:settle", recording.pk)
    messages.success(request, "No other recording is ready to settle.")
    return redirect("annotation:blind", pk)


@never_cache
def show_settling(request: SignedInRequest, pk: int) -> HttpResponse:
    """The page's script asks for the consensus, since looking at a page must change no label."""
    recording = sheets.fetch_to_settle(request.user, pk)
    sheet = sheets.shared_sheet(recording)
    return _render_workspace(request, sheet, "settle", blind.work_on(recording))


def _read_id(request: SignedInRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None
