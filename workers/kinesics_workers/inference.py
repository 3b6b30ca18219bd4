"""Jobs that run a trained model over recordings. They need no torch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.db.models import F

from kinesics_ml.errors import InputError
from kinesics_ml.labels.coverage import share_covered
from kinesics_ml.labels.event import Event
from kinesics_ml.labels.formats.tabular import HEADER, label_rows
from kinesics_ml.tables import write_csv
from kinesics_web.annotation.labels import settled_labels
from kinesics_web.annotation.models import Purpose, Sheet
from kinesics_web.annotation.suggestions import store_suggestions
from kinesics_web.datasets.loading import load_recording
from kinesics_web.datasets.models import Dataset, Recording, Split
from kinesics_web.jobs.running import Run
from kinesics_web.projects import access
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.starting import load_material, require_dataset
from kinesics_web.training.store import load_model
from kinesics_workers.tasks import job_task

if TYPE_CHECKING:
    from kinesics_ml.models.model import Model

Found = dict[Recording, list[Event]]


@job_task("training.suggest")
def suggest(run: Run, model_id: int, dataset_id: int, ids: list[int] | None = None) -> None:
    trained, dataset = fetch_model(model_id), access.outside_trash(Dataset).filter(pk=dataset_id).first()
    if not dataset:
        raise InputError("The data set was deleted.")
    if ids is None:
        found = suggest_labels(run, trained, dataset)
    else:
        chosen = set(ids)
        new = [recording for recording in unfinished_recordings(dataset) if recording.pk in chosen]
        found = store_suggestions_of(run, load_model(trained), trained.name, new)
    with run.finishing() as job:
        job.message = f"Found {sum(map(len, found.values())):,} gestures in {len(found):,} recordings."
        job.result_url = dataset.get_absolute_url()


@job_task("training.evaluate")
def evaluate(run: Run, model_id: int) -> None:
    trained = fetch_model(model_id)
    evaluate_model(run, trained)
    with run.finishing() as job:
        job.message = f"It scores {trained.test_score:.1%} on the test split."
        job.result_url = f"{trained.get_absolute_url()}?split=test"


def fetch_model(pk: int) -> TrainedModel:
    if not (trained := access.outside_trash(TrainedModel).filter(pk=pk).first()):
        raise InputError("The model was deleted.")
    return trained


def unfinished_recordings(dataset: Dataset) -> list[Recording]:
    """Outside the test split: those that are not complete, or have gestures that are known only by their order."""
    whole = Sheet.objects.filter(purpose=Purpose.SHARED, covered_us=F("recording__duration_us"))
    finished = whole.filter(recording__dataset=dataset, step_count__lte=F("event_count")).values("recording")
    return list(dataset.recordings.exclude(split=Split.TEST).exclude(pk__in=finished))


def suggest_labels(run: Run, trained: TrainedModel, dataset: Dataset, after: float = 0) -> Found:
    """Finished recordings come last, and are read only for labels to dispute. A model cannot mark its own exam."""
    unfinished = unfinished_recordings(dataset)
    finished = set(dataset.recordings.exclude(split=Split.TEST)) - set(unfinished)
    recordings = [*unfinished, *sorted(finished, key=lambda recording: recording.pk)]
    found = store_suggestions_of(run, load_model(trained), trained.name, recordings, (after, 1))
    if unfinished and dataset.pk == trained.dataset_id:
        _store_pseudo_labels(run, trained, dataset, found)
    return found


def store_suggestions_of(
    run: Run, model: "Model", name: str, recordings: Sequence[Recording], progress: tuple[float, float] = (0, 1)
) -> Found:
    """A recording that the model cannot read is noted in the log, and does not stop the others."""
    found, refusal, (start, end) = {}, None, progress
    for done, recording in enumerate(recordings):
        run.report(start + (end - start) * done / len(recordings), f"Suggesting labels for {recording.name}")
        still_there = Recording.objects.filter(pk=recording.pk).exclude(split=Split.TEST)
        try:
            suggestions = model.suggest(load_recording(recording)) if still_there.exists() else []
        except InputError as error:
            refusal = InputError(f"{recording.name}: {error}")
            run.log(str(refusal))
            continue
        with run.saving():
            if still_there.exists():
                store_suggestions(recording, suggestions, name)
                found[recording] = [suggestion.event for suggestion in suggestions]
    if refusal and not found:
        raise refusal
    return found


def evaluate_model(run: Run, trained: TrainedModel, start: float = 0) -> None:
    from kinesics_ml.evaluation.evaluate import evaluate

    dataset, seen = require_dataset(trained), set(trained.learnt_from)
    unseen = {name for pk, name in dataset.recordings.values_list("pk", "name") if pk not in seen}
    exam = [entry for entry in load_material(dataset, trained.held_out).select("test") if entry.name in unseen]
    if not exam:
        raise InputError("The model learnt from every recording that is now in the test split. Train it again.")
    report = evaluate(
        load_model(trained), exam, progress=lambda done: run.report(start + (1 - start) * done, "Scoring")
    )
    trained.test_report, trained.test_score = report.model_dump(mode="json"), report.score
    with run.saving():
        trained.save(update_fields=["test_report", "test_score"])


def _store_pseudo_labels(run: Run, trained: TrainedModel, dataset: Dataset, found: Found) -> None:
    labels, rows = settled_labels(dataset.recordings.all()), []
    for recording, events in found.items():
        reviewed = labels[recording.pk].for_training().coverage if recording.pk in labels else None
        if reviewed is not None:
            unseen = (event for event in events if share_covered((event.start_us, event.end_us), reviewed) < 0.5)
            rows += label_rows(recording.name, (replace(e, origin="pseudo", author=trained.name) for e in unseen))
    old = trained.pseudo_labels.name
    trained.pseudo_labels.save("labels.csv", ContentFile(write_csv(HEADER, rows)), save=False)
    with run.saving():
        trained.save(update_fields=["pseudo_labels"])
    if old:
        trained.pseudo_labels.storage.delete(old)
