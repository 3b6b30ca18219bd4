"""The pages of data sets, their labels and their recordings."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import TITLES
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.annotation.labels import ensure_labels
from kinesics_web.annotation.progress import Progress, count_labels, next_recording
from kinesics_web.datasets import erasing, exporting, forms, merging, organising, videos
from kinesics_web.datasets.models import Dataset, FileState, Label, Recording, Split, UploadedFile
from kinesics_web.datasets.serializers import HoldOutSerializer
from kinesics_web.datasets.sketches import sketch_recording
from kinesics_web.jobs.models import Job
from kinesics_web.projects import access, trash
from kinesics_web.projects.models import Project, Role
from kinesics_web.shell.forms import errors_on

PAGE_SIZE = 50


def show(request: SignedInRequest, template: str, dataset: Dataset, **context: Any) -> HttpResponse:
    return render(request, f"datasets/{template}.html", {"project": dataset.project, "dataset": dataset, **context})


def _editor_to_post(request: SignedInRequest) -> Role:
    return Role.EDITOR if request.method == "POST" else Role.VIEWER


def list_datasets(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, _editor_to_post(request))
    form = forms.DatasetForm(request.POST or None, instance=Dataset(project=project))
    if form.is_valid():
        return redirect("datasets:import", form.save().pk)
    datasets = access.outside_trash(Dataset).filter(project=project).order_by("-pk")
    datasets = datasets.annotate(count=Count("recordings"), seconds=Sum("recordings__duration_us", default=0) / 1e6)
    return render(request, "datasets/list.html", {"project": project, "datasets": datasets, "form": form})


def show_dataset(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk)
    form = forms.FilterForm(dataset, request.GET)
    rows = organising.find_recordings(dataset, request.user, **form.filters).defer(
        "channels", "layout", "ranges", "notes"
    )
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    summary, counts = organising.describe_dataset(dataset, request.user), count_labels(dataset, request.user)
    questions = UploadedFile.objects.filter(upload__dataset=dataset, state=FileState.QUESTION)
    return show(
        request,
        "dataset",
        dataset,
        form=form,
        page=page,
        rows=[(row, Progress(row.progress)) for row in page],
        summary=summary,
        progress=[(state, number) for state in Progress if (number := summary["progress"][state])],
        counts=sorted(counts, key=lambda count: -count.gestures),
        most=max((count.gestures for count in counts), default=0) or 1,
        splits=Split.choices,
        question=questions.first() if dataset.can_edit else None,
        next_recording=partial(next_recording, dataset, request.user),
    )


@require_POST
def change_recordings(request: SignedInRequest, pk: int) -> HttpResponse:
    """The query string holds the list's filters."""
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    form, filters = forms.ChangeForm(request.POST), forms.FilterForm(dataset, request.GET)
    if not (form.is_valid() and filters.is_valid()):
        raise InputError("Choose what to do with the recordings.")
    ids = form.chosen()
    if form.cleaned_data["everything"]:
        ids = list(organising.find_recordings(dataset, request.user, **filters.filters).values_list("pk", flat=True))
    action, _, split = form.cleaned_data["change"].partition(" ")
    changed = organising.change_recordings(
        dataset, ids, action, split or form.cleaned_data["participant"], request.user
    )
    what = "1 recording" if changed == 1 else f"{changed:,} recordings"
    if action == "delete":
        trash.say_trashed(request, what)
    else:
        messages.success(request, f"Changed {what}.")
    return redirect(f"{dataset.get_absolute_url()}?{request.GET.urlencode()}")


@require_POST
def hold_out(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    asked = HoldOutSerializer(data=request.POST)
    if not asked.is_valid():
        raise InputError("The test split's share must be from 1 to 90 per cent.")
    messages.success(request, organising.hold_out(dataset, asked.validated_data["percent"] / 100, request.user))
    return redirect(dataset)


def edit_dataset(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    form = forms.DatasetForm(request.POST or None, instance=dataset)
    if form.is_valid():
        return redirect(form.save())
    people = dataset.recordings_with_trash.exclude(participant="").values_list("participant").annotate(Count("pk"))
    return show(request, "settings", dataset, form=form, people=people.order_by("participant"), days=trash.TRASH_DAYS)


@require_POST
def delete_dataset(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk)
    trash.move_to_trash(dataset)
    trash.say_trashed(request, dataset.name)
    return redirect("datasets:list", dataset.project_id)


@require_POST
def erase_participant(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = erasing.fetch_to_erase(request.user, pk)
    erased = erasing.erase_participant(dataset, request.POST.get("participant", "").replace("\0", ""))
    messages.success(request, f"The participant is erased. Recordings deleted: {erased:,}.")
    return redirect("projects:trash" if dataset.deleted_at else dataset)


def list_labels(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, _editor_to_post(request))
    form = forms.NewLabelsForm(request.POST or None)
    if form.is_valid():
        for name in form.cleaned_data["names"]:  # one by one, since their order gives their keys in the workspace
            ensure_labels(dataset, [name])
        return redirect("datasets:labels", pk)
    counts = count_labels(dataset, request.user)
    return show(request, "labels", dataset, form=form, merge_form=forms.MergeForm(dataset), counts=counts)


@require_POST
def merge_labels(request: SignedInRequest, pk: int) -> HttpResponse:
    form = forms.MergeForm(access.fetch(request.user, Dataset, pk, Role.EDITOR), request.POST)
    if not form.is_valid():
        raise InputError("Choose two labels of this data set.")
    merging.merge_labels(form.cleaned_data["source"], form.cleaned_data["target"].pk, str(request.user))
    messages.success(request, "The labels are merged.")
    return redirect("datasets:labels", pk)


def edit_label(request: SignedInRequest, pk: int) -> HttpResponse:
    label = access.fetch(request.user, Label, pk, Role.EDITOR)
    form = forms.LabelForm(request.POST or None, instance=label, initial={"colour": label.colour % len(forms.COLOURS)})
    if form.is_valid():
        with errors_on(form, "name"):
            organising.save_named(label)
            return redirect("datasets:labels", label.dataset_id)
    lead = "A new name applies to every event with this label. The command is what the gesture does in a live view."
    context = {
        "project": label.dataset.project,
        "form": form,
        "heading": "Edit the label",
        "lead": lead,
        "verb": "Save",
    }
    return render(request, "shell/form.html", context)


@require_POST
def delete_label(request: SignedInRequest, pk: int) -> HttpResponse:
    label = access.fetch(request.user, Label, pk, Role.EDITOR)
    organising.delete_label(label)
    return redirect("datasets:labels", label.dataset_id)


def export_dataset(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk)
    if request.POST.get("contents") in exporting.EXPORT_FORMATS:
        exporting.start_export(dataset, request.POST["contents"], request.user)
        return redirect("datasets:export", pk)
    jobs = Job.objects.filter(
        project=dataset.project, task="datasets.export", started_by=request.user, arguments__dataset_id=pk
    )
    ready = [(export, exporting.EXPORT_FORMATS[export.format]) for export in dataset.exports.filter(user=request.user)]
    return show(request, "export", dataset, formats=exporting.EXPORT_FORMATS, job=jobs.first(), ready=ready)


def show_recording(request: SignedInRequest, pk: int) -> HttpResponse:
    recording = access.fetch(request.user, Recording, pk, _editor_to_post(request))
    form = forms.RecordingForm(request.POST or None, instance=recording)
    if form.is_valid():
        with errors_on(form, "name"):
            organising.save_named(recording, list(form.fields))
            messages.success(request, "Saved.")
            return redirect("datasets:recording", pk)
    return show(
        request,
        "recording",
        recording.dataset,
        recording=recording,
        form=form,
        video_form=forms.VideoForm(initial={"offset": recording.video_offset_us / 1e6}),
        layout=TITLES[recording.layout["name"]],
        sketch=sketch_recording(recording),
        source=recording.sources.first(),
        formats=exporting.LABEL_FORMATS,
    )


@require_POST
def change_video(request: SignedInRequest, pk: int) -> HttpResponse:
    recording = access.fetch(request.user, Recording, pk, Role.EDITOR)
    form = forms.VideoForm(request.POST, request.FILES)
    if "remove" in request.POST:
        videos.remove_video(recording)
    elif form.is_valid():
        videos.change_video(recording, form.cleaned_data["file"], form.cleaned_data["offset"])
    else:
        raise InputError(" ".join(str(error) for errors in form.errors.values() for error in errors))
    messages.success(request, "The video is saved." if recording.video else "The video is removed.")
    return redirect("datasets:recording", pk)
