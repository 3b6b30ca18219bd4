"""Jobs that train models."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kinesics_ml.errors import InputError
from kinesics_web.jobs.running import Run
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.starting import load_material, require_dataset
from kinesics_web.training.store import attach_folder, load_model, unpacked
from kinesics_workers.courtesy import Courtesy
from kinesics_workers.inference import (
    evaluate_model,
    fetch_model,
    store_suggestions_of,
    suggest_labels,
    unfinished_recordings,
)
from kinesics_workers.tasks import job_task

if TYPE_CHECKING:
    from kinesics_ml.recordings.dataset import Entry
    from kinesics_ml.training.settings import Listener, Progress, Settings

FIRST_PASS_RECORDINGS = 50  # more than anyone reviews before the full model takes over


@job_task("training.train")
def train_model(run: Run, model_id: int, settings: dict[str, Any]) -> None:
    from kinesics_ml.training.settings import Settings

    trained = fetch_model(model_id)
    if not trained.ready:  # else an earlier attempt got this far
        _train(run, trained, Settings(**settings))
    if trained.held_out:
        evaluate_model(run, trained, 0.95)
    if trained.suggests:
        suggest_labels(run, trained, require_dataset(trained), after=0.95)
    _finish(run, trained)


@job_task("training.calibrate")
def calibrate_model(run: Run, model_id: int, participant: str, effort: float = 1.0) -> None:
    from kinesics_ml.models.model import Model
    from kinesics_ml.training.calibrate import calibrate

    trained = fetch_model(model_id)
    if not trained.parent:
        raise InputError("The model to calibrate was deleted.")
    with unpacked(trained.parent) as folder:
        material = load_material(require_dataset(trained))
        learnt_from = _ids(trained, [*material.select("train"), *material.select("calibration", participant)])
        base, out = Model.load(folder), run.folder / "model"
        model = calibrate(base, material, participant, out, effort=effort, progress=_follow(run, 0, 1))
    trained.learnt_from = [*trained.parent.learnt_from, *learnt_from]
    _store(run, trained, model.folder)
    _finish(run, trained)


def _train(run: Run, trained: TrainedModel, settings: "Settings") -> None:
    from kinesics_ml.training.settings import QUICK
    from kinesics_ml.training.train import train

    dataset = require_dataset(trained)
    run.report(0, "Reading the labels")
    material = load_material(dataset, trained.held_out)
    trained.learnt_from = _ids(trained, [*material.select("train"), *material.select("unlabelled")])
    if trained.parent:
        trained.learnt_from = sorted({*trained.learnt_from, *trained.parent.learnt_from})
    start, waiting = 0.0, unfinished_recordings(dataset)[:FIRST_PASS_RECORDINGS]
    if trained.suggests and settings.recipe == "default" and settings.effort >= 5 * QUICK and waiting:
        start = QUICK / (QUICK + settings.effort)
        if not (run.folder / "first").exists():
            brief = replace(settings, effort=QUICK, rounds=0)
            first = train(material, run.folder / "first", brief, progress=_follow(run, 0, start, "First pass: "))
            store_suggestions_of(run, first, f"{trained} (first pass)", waiting, (start, start))
            run.log("First suggestions are in the workspace. The full model will replace those still undecided.")
    model = train(
        material,
        run.folder / "model",
        settings,
        progress=_follow(run, start, 0.95),
        checkpoints=run.folder / "checkpoints",
        teacher=load_model(trained.parent) if trained.parent else None,
    )
    _store(run, trained, model.folder)


def _ids(trained: TrainedModel, entries: "list[Entry]") -> list[int]:
    names = {entry.name for entry in entries}
    return [pk for pk, name in require_dataset(trained).recordings.values_list("pk", "name") if name in names]


def _follow(run: Run, start: float, end: float, prefix: str = "") -> "Listener":
    stages: set[str] = set()
    courtesy = Courtesy()

    def report(progress: "Progress") -> None:
        courtesy.check()
        if progress.message not in stages:
            stages.add(progress.message)
            run.log(prefix + progress.message)
        history = progress.model_dump(mode="json", include={"curve", "rounds"})
        run.report(start + (end - start) * progress.fraction, prefix + progress.message, **history)

    return report


def _store(run: Run, trained: TrainedModel, folder: Path) -> None:
    changed = attach_folder(trained, folder)
    with run.saving():
        trained.save(update_fields=[*changed, "learnt_from"])


def _finish(run: Run, trained: TrainedModel) -> None:
    with run.finishing() as job:
        job.result_url = trained.get_absolute_url()
        job.message = "Trained." if trained.score is None else f"It scores {trained.score:.1%} on validation."
