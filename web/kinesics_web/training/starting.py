"""Starting the jobs that make and use models."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, Literal, cast

from django.db import transaction

from kinesics_ml.errors import InputError
from kinesics_web.accounts.models import User
from kinesics_web.datasets.models import Dataset, Recording, Split
from kinesics_web.jobs.models import Job, Queue
from kinesics_web.jobs.queue import cancel_job, start_job
from kinesics_web.projects import access, trash
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.store import require_ready

if TYPE_CHECKING:
    from kinesics_ml.recordings.dataset import Dataset as Material
    from kinesics_ml.training.settings import Settings

MAX_RUNS = 100
Repeat = Literal["once", "seeds", "participants"]
SEEDS = 3


def load_material(dataset: Dataset, held_out: str = "") -> "Material":
    """The data set for the library. With `held_out`, that participant's training recordings are the test split."""
    from kinesics_web.datasets.loading import load_dataset

    material = load_dataset(dataset)
    return material.leave_out(held_out) if held_out else material


def start_training(
    dataset: Dataset,
    user: User,
    settings: "Settings",
    *,
    name: str = "",
    repeat: Repeat = "once",
    teacher: TrainedModel | None = None,
) -> list[TrainedModel]:
    """Each run is a job of its own, so that several workers share them. Too little data is refused here."""
    from kinesics_ml.training.check import check_trainable

    material = load_material(dataset)
    check_trainable(material, settings)
    if teacher:
        _check_teacher(teacher, dataset, material, settings, repeat)
    number = dataset.project.models.count() + 1
    name = name or f"{'Live model' if settings.live else 'Annotation model'} {number}"
    runs = [(name, settings, "")]
    if repeat == "seeds":
        seeds = range(settings.seed, settings.seed + SEEDS)
        runs = [(f"{name}, seed {seed}", replace(settings, seed=seed), "") for seed in seeds]
    elif repeat == "participants":
        people = sorted({entry.participant for entry in material.select("train")} - {""})
        if not 2 <= len(people) <= MAX_RUNS:
            raise InputError(
                f"Leaving one out needs 2 to {MAX_RUNS} participants in the train split, not {len(people)}."
            )
        runs = [(f"{name}, without {person}", settings, person) for person in people]

    started = []
    with transaction.atomic():
        for title, own, held_out in runs:
            trained = TrainedModel.objects.create(
                project=dataset.project,
                dataset=dataset,
                name=title[:200],
                live=own.live,
                parent=teacher,
                held_out=held_out,
                suggests=repeat == "once" and not own.live,
            )
            _start(trained, user, f"Train {title} on {dataset}", "train", Queue.TRAINING, settings=asdict(own))
            started.append(trained)
    return started


def _check_teacher(
    teacher: TrainedModel, dataset: Dataset, material: "Material", settings: "Settings", repeat: Repeat
) -> None:
    try:
        require_fit(teacher, dataset.recordings.first())
    except InputError as error:
        raise InputError(f"“{teacher}” cannot be the teacher. {error}") from error
    if all(entry.coverage is None for entry in (*material.select("train"), *material.select("unlabelled"))):
        raise InputError("All of this data set is labelled, so there is nothing to teach. Train without a teacher.")
    if settings.rounds == 0:
        raise InputError("A teacher makes the pseudo-labels, so it needs at least one round.")
    if repeat == "participants":
        raise InputError("A teacher may have learnt from the participant who is left out. Train without a teacher.")


def require_fit(trained: TrainedModel, first: Recording | None) -> None:
    """Refuses at once what a job would refuse later. The first recording stands for them all."""
    from kinesics_ml.models.card import Card
    from kinesics_ml.recordings.layouts import Layout

    inputs = Card.model_validate(require_ready(trained).card).inputs
    if first:
        inputs.columns(first.channels, Layout.from_json(first.layout), first.rate)


def start_recogniser(teacher: TrainedModel, user: User, effort: float = 1.0) -> TrainedModel:
    """Shen et al.'s purpose: a live model that also learns from what the annotator says of the unlabelled time."""
    from kinesics_ml.training.settings import Settings

    settings = Settings(live=True, rounds=1, effort=effort)
    return start_training(require_dataset(teacher), user, settings, teacher=teacher)[0]


def calibration_participants(dataset: Dataset) -> list[str]:
    return sorted(set(dataset.recordings.filter(split=Split.CALIBRATION).values_list("participant", flat=True)))


@transaction.atomic
def start_calibration(
    base: TrainedModel, user: User, dataset: Dataset, participant: str, effort: float = 1.0
) -> TrainedModel:
    from kinesics_ml.training.settings import Settings

    Settings(effort=effort)  # checks it
    require_fit(base, dataset.recordings.filter(split=Split.CALIBRATION, participant=participant).first())
    if participant not in calibration_participants(dataset):
        raise InputError(f"{dataset} has no calibration recordings of “{participant}”. Record a few of each gesture.")
    name = f"{base.name[:120]} for {participant[:70] or 'one wearer'}"
    trained = TrainedModel.objects.create(project=base.project, dataset=dataset, name=name, live=base.live, parent=base)
    _start(trained, user, f"Calibrate {name}", "calibrate", Queue.TRAINING, participant=participant, effort=effort)
    return trained


@transaction.atomic
def start_suggesting(trained: TrainedModel, user: User | None, dataset: Dataset) -> Job:
    require_ready(trained)
    if trained.dataset_id == dataset.pk:
        dataset.models.update(suggests=False)
        dataset.models.filter(pk=trained.pk).update(suggests=True)
    return _start(trained, user, f"Suggest labels for {dataset} with {trained}", "suggest", dataset_id=dataset.pk)


def suggest_for_new_recordings(dataset: Dataset, ids: list[int], user: User | None, **kwargs: Any) -> None:
    trained = access.outside_trash(TrainedModel).filter(dataset=dataset, suggests=True).exclude(archive="").first()
    if trained and ids:
        title = f"Suggest labels for the new recordings of {dataset}"
        arguments: dict[str, Any] = {"model_id": trained.pk, "dataset_id": dataset.pk, "ids": list(ids)}
        start_job(trained.project, user, title, "training.suggest", **arguments)


@transaction.atomic
def start_evaluation(
    trained: TrainedModel, user: User, dataset: Dataset | None = None, split: str = Split.TEST, participant: str = ""
) -> Job:
    """On its own test split, the result is the model's `test_report`. On anything else it is a Score."""
    require_ready(trained)
    dataset = dataset or require_dataset(trained)
    if (dataset.pk, split, participant) != (trained.dataset_id, Split.TEST, ""):
        recordings = dataset.recordings.filter(**{"participant": participant} if participant else {})
        if not load_material(dataset).select(cast(Any, split), participant or None):
            whose = f" of “{participant}”" if participant else ""
            raise InputError(f"{dataset} has no recordings{whose} in the {split} split.")
        require_fit(trained, recordings.first())
        if not dataset.labels.filter(name__in=trained.card["labels"]).exists():
            raise InputError(f"{dataset} has none of this model's labels. Give the same gestures the same names.")
        exam = {"dataset_id": dataset.pk, "split": split, "participant": participant}
        return _start(trained, user, f"Score {trained} on {dataset}", "score", Queue.SHORT, **exam)
    if not trained.held_out and not dataset.recordings.filter(split=Split.TEST).exists():
        raise InputError(f"{dataset} has no recordings in the test split. Move some labelled ones there, then train.")
    return _start(trained, user, f"Score {trained} on the test split", "evaluate")


def discard(trained: TrainedModel) -> None:
    """Move a model to the trash, and stop what is being done for it."""
    trash.move_to_trash(trained)
    if trained.job:
        cancel_job(trained.job)


def require_dataset(trained: TrainedModel) -> Dataset:
    if not trained.dataset or trained.dataset.deleted_at:
        raise InputError(f"The data set that “{trained}” learnt from is not in this project.")
    return trained.dataset


def _start(
    trained: TrainedModel, user: User | None, title: str, task: str, queue: Queue = Queue.SHORT, **arguments: Any
) -> Job:
    job = start_job(trained.project, user, title, f"training.{task}", queue=queue, model_id=trained.pk, **arguments)
    trained.job = job
    trained.save(update_fields=["job"])
    return job
