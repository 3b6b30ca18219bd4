from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Min, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from kinesics_ml.errors import InputError
from kinesics_ml.models.recipes import RECIPES
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.annotation.progress import next_recording
from kinesics_web.datasets.models import Dataset, Recording
from kinesics_web.jobs.models import Job
from kinesics_web.projects import access, trash
from kinesics_web.projects.models import Project, Role
from kinesics_web.shell.forms import errors_on
from kinesics_web.training import reports, starting, store
from kinesics_web.training.forms import (
    CalibrationForm,
    DatasetForm,
    EffortForm,
    ExamForm,
    ModelForm,
    TrainingForm,
    UploadForm,
)
from kinesics_web.training.models import TrainedModel


def _datasets(project: Project) -> QuerySet[Dataset]:
    return access.outside_trash(Dataset).filter(project=project)


def _fitting(trained: TrainedModel) -> QuerySet[Dataset]:
    """The data sets that the model can read."""
    fit = [trained.dataset_id or 0]
    firsts = _datasets(trained.project).annotate(first=Min("recordings")).values("first")
    for recording in Recording.objects.filter(pk__in=firsts):
        with suppress(InputError):
            starting.require_fit(trained, recording)
            fit.append(recording.dataset_id)
    return _datasets(trained.project).filter(pk__in=fit)


def _models(project: Project) -> QuerySet[TrainedModel]:
    return access.outside_trash(TrainedModel).filter(project=project).select_related("dataset", "job")


def _show_form(request: SignedInRequest, project: Project, form: Any, **texts: str) -> HttpResponse:
    return render(request, "shell/form.html", {"project": project, "form": form, **texts})


def list_models(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk)
    models = _models(project).defer("card", "test_report", "learnt_from", "job__details", "job__log")
    page = Paginator(models, 100).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "has_data": _datasets(project).exists()}
    return render(request, "training/list.html", context)


def train_model(request: SignedInRequest, pk: int) -> HttpResponse:
    from kinesics_ml.training.settings import Settings

    project = access.fetch(request.user, Project, pk, Role.EDITOR)
    if not _datasets(project).exists():
        return redirect("training:list", pk)
    teachers = project.models.filter(deleted_at=None).exclude(archive="").only("name", "project")
    form = TrainingForm(_datasets(project), teachers, request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        given = dict(form.cleaned_data)
        dataset, options = given.pop("dataset"), {name: given.pop(name) for name in ("name", "repeat", "teacher")}
        with errors_on(form):
            runs = starting.start_training(dataset, request.user, Settings(**given), **options)
            return redirect(runs[0]) if len(runs) == 1 else redirect("training:list", project.pk)
    return render(request, "training/train.html", {"project": project, "form": form, "recipes": RECIPES.values()})


@require_POST
def annotate_the_rest(request: SignedInRequest, pk: int) -> HttpResponse:
    from kinesics_ml.training.settings import Settings

    dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
    return redirect(starting.start_training(dataset, request.user, Settings())[0])


def upload_model(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.EDITOR)
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            return redirect(store.import_model(project, form.cleaned_data["file"]))
    lead = "One that was downloaded from Kinesics, or made by the command “kinesics train”."
    return _show_form(request, project, form, heading="Upload a model", lead=lead, verb="Upload")


def show_model(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk)
    own = {"validation": trained.card.get("validation"), "test": trained.test_report}
    parts = {name: name.capitalize() for name, report in own.items() if report}
    parts |= {score.part: str(score) for score in reports.list_scores(trained).defer("report")}
    if (split := request.GET.get("split", "")) not in parts:
        split = next(iter(parts), "validation")
    dataset = _datasets(trained.project).filter(pk=trained.dataset_id or 0).first()
    context = {
        "project": trained.project,
        "model": trained,
        "simulated": trained.project.simulated
        or (dataset and dataset.recordings.filter(notes__0="Simulated").exists()),
        "card": trained.card,
        "recipe": RECIPES.get(trained.card.get("recipe", "")),
        "dataset": dataset,
        "scores": reports.describe_report(trained, split),
        "parts": parts,
        "next_recording": dataset and partial(next_recording, dataset, request.user),
        "curves": {name: trained.card.get(name, []) for name in ("curve", "rounds")},
    }
    return render(request, "training/model.html", context)


def edit_model(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk, Role.EDITOR)
    form = ModelForm(request.POST or None, instance=trained)
    if form.is_valid():
        trained.save(update_fields=list(form.fields))  # a worker may be storing the others
        return redirect(trained)
    return _show_form(request, trained.project, form, heading="Model settings", verb="Save")


def show_outcomes(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk)
    cell = {name: request.GET.get(name, "") for name in ("split", "true", "predicted")}
    page = Paginator(reports.list_outcomes(trained, request.user, **cell), 100).get_page(request.GET.get("page"))
    context = {"project": trained.project, "model": trained, "cell": cell, "page": page}
    return render(request, "training/outcomes.html", context)


def compare_models(request: SignedInRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk)
    ids = [int(text) for text in request.GET.getlist("model") if text.isdecimal() and len(text) < 18]
    models = list(_models(project).filter(pk__in=ids).exclude(archive="").order_by("pk"))
    if len(models) < 2:
        messages.info(request, "Tick two or more trained models to compare them.")
        return redirect("training:list", pk)
    tables = reports.compare_models(models)
    return render(request, "training/compare.html", {"project": project, "models": models, "tables": tables})


def suggest_labels(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk, Role.EDITOR)
    form = DatasetForm(_datasets(trained.project), request.POST or None, initial={"dataset": trained.dataset_id})
    if form.is_valid():
        with errors_on(form):
            return redirect(starting.start_suggesting(trained, request.user, form.cleaned_data["dataset"]))
    lead = "Suggestions wait for a person in the workspace. Test recordings get none, and no label is changed."
    return _show_form(request, trained.project, form, heading=f"Suggest with {trained}", lead=lead, verb="Suggest")


def calibrate_model(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk, Role.EDITOR)
    initial = {"wearer": f"{request.GET.get('dataset', trained.dataset_id)}:{request.GET.get('participant')}"}
    form = CalibrationForm(_fitting(trained), request.POST or None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            dataset, participant = form.wearers[form.cleaned_data["wearer"]]
            effort = form.cleaned_data["effort"]
            return redirect(starting.start_calibration(trained, request.user, dataset, participant, effort))
    lead = "A few examples of each gesture fit a copy of the model to one wearer."
    if not form.wearers:
        lead += " Nobody has any yet: record them under Live, or move recordings to the calibration split."
    return _show_form(request, trained.project, form, heading=f"Calibrate {trained}", lead=lead, verb="Calibrate")


def teach_recogniser(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk, Role.EDITOR)
    form = EffortForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect(starting.start_recogniser(trained, request.user, **form.cleaned_data))
    lead = f"It learns from people's labels, and then from what {trained} finds in the unlabelled time."
    return _show_form(request, trained.project, form, heading="Teach a live model", lead=lead, verb="Start training")


@require_POST
def evaluate_model(request: SignedInRequest, pk: int) -> HttpResponse:
    return _await(starting.start_evaluation(access.fetch(request.user, TrainedModel, pk, Role.EDITOR), request.user))


def score_model(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk, Role.EDITOR)
    datasets, wearer = _fitting(trained), trained.card.get("calibrated_for")
    other = None if wearer else datasets.exclude(pk=trained.dataset_id or 0).first()
    initial = {"dataset": other or trained.dataset_id, "split": "test", "participant": wearer}
    form = ExamForm(datasets, request.POST or None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            return _await(starting.start_evaluation(trained, request.user, **form.cleaned_data))
    lead = "On any data set of this project with the same layout. Recordings that it learnt from here are left out."
    return _show_form(request, trained.project, form, heading=f"Score {trained}", lead=lead, verb="Score")


def _await(job: Job) -> HttpResponse:
    return redirect(reverse("jobs:job", args=[job.pk], query={"then": "open"}))


@require_POST
def delete_model(request: SignedInRequest, pk: int) -> HttpResponse:
    trained = access.fetch(request.user, TrainedModel, pk)
    starting.discard(trained)
    trash.say_trashed(request, trained.name)
    return redirect("training:list", trained.project_id)
