"""The pages for bringing files in. The files themselves go through the API."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from kinesics_ml.recordings.layouts import TITLES
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.datasets import uploads
from kinesics_web.datasets.forms import UNITS, ReadingForm
from kinesics_web.datasets.models import Dataset, FileState, SavedReading, Split, Upload, UploadedFile
from kinesics_web.datasets.sketches import sketch_recording
from kinesics_web.datasets.views import PAGE_SIZE, show
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.shell.forms import errors_on


def import_files(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    page = Paginator(dataset.uploads.select_related("by", "job"), 20).get_page(request.GET.get("page"))
    return show(request, "import", dataset, page=page, splits=Split.choices, readings=dataset.readings.all())


def show_upload(request: SignedInRequest, pk: int) -> HttpResponse:
    upload = access.fetch(request.user, Upload, pk, Role.EDITOR)
    if request.method == "POST":
        uploads.start_import(upload, request.user)
        return redirect(upload)
    files = uploads.most_urgent_first(upload.files.select_related("recording"))
    files = files.defer("understood", "listing", "recording__channels", "recording__layout", "recording__ranges")
    page = Paginator(files, PAGE_SIZE).get_page(request.GET.get("page"))
    return show(request, "upload", upload.dataset, upload=upload, job=upload.job, page=page)


@require_POST
def delete_upload(request: SignedInRequest, pk: int) -> HttpResponse:
    upload = access.fetch(request.user, Upload, pk, Role.EDITOR)
    uploads.delete_upload(upload)
    return redirect("datasets:import", upload.dataset_id)


def show_file(request: SignedInRequest, pk: int) -> HttpResponse:
    file = access.fetch(request.user, UploadedFile, pk, Role.EDITOR)
    form = ReadingForm(file, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on(form):
            uploads.read_again(file, form.reading(), request.user, reuse=form.cleaned_data.get("reuse", False))
            return redirect(file)
    is_read = file.state in (FileState.IMPORTED, FileState.DUPLICATE)
    recording = file.upload.dataset.recordings.filter(sources=file).first() if is_read else None
    return show(
        request,
        "file",
        file.upload.dataset,
        file=file,
        job=file.upload.job,
        form=form,
        found=file.understood,
        layout=TITLES.get(file.understood.get("layout", "")),
        unit=UNITS.get(form.found.get("time_unit", "")),
        recording=recording,
        sketch=sketch_recording(recording) if recording else file.understood.get("sketch"),
    )


@require_POST
def forget_reading(request: SignedInRequest, pk: int) -> HttpResponse:
    saved = access.fetch(request.user, SavedReading, pk, Role.EDITOR)
    saved.delete()
    return redirect("datasets:import", saved.dataset_id)
