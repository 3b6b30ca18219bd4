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
from kinesics_web.shell.batches import in_batches
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.starting import load_material, require_dataset
from kinesics_web.training.store import load_model
from kinesics_workers.tasks import job_task

if TYPE_CHECKING:
    from kinesics_ml.evaluation.report import Report
    from kinesics_ml.models.model import Model
    from kinesics_ml.recordings.dataset import Entry
    from kinesics_ml.recordings.dataset import Split as SplitName

Found = dict[Recording, list[Event]]
LIKENESS = ("name", "frames", "ranges")


@job_task("training.suggest")
def suggest(run: Run, model_id: int, dataset_id: int, ids: list[int] | None = None) -> None:
    trained, dataset = fetch_model(model_id), _fetch_dataset(dataset_id)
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


@job_task("training.score")
def score(run: Run, model_id: int, dataset_id: int, split: "SplitName", participant: str) -> None:
    trained, dataset = fetch_model(model_id), _fetch_dataset(dataset_id)
    exam = _drop_seen(trained, dataset, load_material(dataset).select(split, participant or None))
    if not exam:
        raise InputError("The model learnt from all of these recordings, so they cannot test it.")
    report = _examine(run, trained, exam)
    with run.finishing() as job:
        stored, _ = trained.scores.update_or_create(
            dataset=dataset, split=split, participant=participant, defaults={"report": report.model_dump(mode="json")}
        )
        job.message = f"It scores {report.score:.1%} on {dataset}."
        job.result_url = f"{trained.get_absolute_url()}?split={stored.part}"


def _fetch_dataset(pk: int) -> Dataset:
    if not (dataset := access.outside_trash(Dataset).filter(pk=pk).first()):
        raise InputError("The data set was deleted.")
    return dataset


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
    dataset = require_dataset(trained)
    exam = _drop_seen(trained, dataset, load_material(dataset, trained.held_out).select("test"))
    if not exam:
        raise InputError("The model learnt from every recording that is now in the test split. Train it again.")
    report = _examine(run, trained, exam, start)
    trained.test_report, trained.test_score = report.model_dump(mode="json"), report.score
    with run.saving():
        trained.save(update_fields=["test_report", "test_score"])


def _examine(run: Run, trained: TrainedModel, exam: "list[Entry]", start: float = 0) -> "Report":
    from kinesics_ml.evaluation.evaluate import evaluate

    return evaluate(load_model(trained), exam, progress=lambda done: run.report(start + (1 - start) * done, "Scoring"))


def _drop_seen(trained: TrainedModel, dataset: Dataset, entries: "Sequence[Entry]") -> "list[Entry]":
    """Without what the model learnt from. A copy in another data set is known by its name, length and ranges."""
    learnt, copies = set(trained.learnt_from), set()
    for batch in in_batches(learnt):
        copies |= set(map(repr, Recording.objects.filter(pk__in=batch).exclude(dataset=dataset).values_list(*LIKENESS)))
    rows = dataset.recordings.values_list("pk", *LIKENESS)
    unseen = {row[1] for row in rows if row[0] not in learnt and repr(row[1:]) not in copies}
    return [entry for entry in entries if entry.name in unseen]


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
