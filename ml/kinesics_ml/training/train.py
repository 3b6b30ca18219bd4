"""Trains a model on a data set."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.metrics import drop_rest_labels
from kinesics_ml.models.card import CARD, Card, TrainingData
from kinesics_ml.models.model import Model
from kinesics_ml.models.recipes import RECIPES
from kinesics_ml.models.saving import save_model
from kinesics_ml.recordings.dataset import Dataset
from kinesics_ml.training.check import check_trainable, count_gestures
from kinesics_ml.training.clips import Clip, choose_inputs, load_clip
from kinesics_ml.training.learner import Learner
from kinesics_ml.training.loop import Loop, compute
from kinesics_ml.training.methods import METHODS
from kinesics_ml.training.settings import Listener, Settings
from kinesics_ml.training.stages import run_stages
from kinesics_ml.training.validation import divide


def train(
    dataset: Dataset,
    out: Path,
    settings: Settings = Settings(),  # noqa: B008
    *,
    progress: Listener | None = None,
    checkpoints: Path | None = None,
    threads: int | None = None,
    teacher: Model | None = None,
) -> Model:
    """Reads the `train` and `unlabelled` splits only. With a `teacher`, the pseudo-labels are that model's."""
    check_trainable(dataset, settings)
    check_destination(out)
    loop = Loop(settings.seed, progress, checkpoints)
    labelled = [drop_rest_labels(entry) for entry in dataset.select("train")]
    counts = count_gestures(labelled)
    labels = tuple(sorted(counts))
    recipe, first = RECIPES[settings.recipe], labelled[0].load()
    method = METHODS[recipe.network]
    inputs = method.adapt(choose_inputs(first, labelled), first.rate)
    unlabelled = dataset.select("unlabelled") if settings.rounds != 0 else ()
    clips = []
    for entry in (*labelled, *unlabelled):
        loop.report("Reading the recordings")
        clips.append(load_clip(entry, inputs, labels))
    if teacher:
        teacher.card.inputs.columns(inputs.channels, inputs.layout, inputs.rate)
    division = divide(clips[: len(labelled)])
    data = TrainingData(
        name=dataset.name,
        recordings=len(labelled),
        unlabelled_recordings=len(unlabelled),
        gestures=dict(sorted(counts.items())),
        validated_by=division.by,
        whole_trials=2 * sum(clip.whole_trial for clip in clips) > counts.total(),
        background=any(clip.order or (clip.known.any() and not clip.whole_trial) for clip in clips),
    )
    live = settings.live or recipe.live == "always"
    card = Card(
        recipe=settings.recipe,
        live=live,
        labels=labels,
        inputs=inputs,
        seed=settings.seed,
        effort=settings.effort,
        data=data,
        width=method.width,
        dilations=method.choose_dilations(inputs),
        members=2 if inputs.layout.bodies and settings.effort >= 1 and not (live or recipe.from_paper) else 1,
        unsigned_view=not (recipe.from_paper or inputs.layout.bodies),
    )
    loop.fingerprint = _fingerprint(clips, card, settings, teacher)
    with compute(threads, settings.seed) as device:
        learner = Learner(card, loop, device, division.held)
        card = run_stages(learner, division.fit, clips[len(labelled) :], settings, teacher)
        loop.report("Saving the model", at_once=True)
        save_model(learner.network.cpu(), card, out)
    return Model.load(out)


def check_destination(out: Path) -> None:
    """Before the work, not after it. A model may replace a model, and nothing else."""
    if out.exists() and not (out.is_dir() and ((out / CARD).exists() or not any(out.iterdir()))):
        raise InputError(f"{out} exists and is not a model. Choose a new folder.")


def _fingerprint(clips: Sequence[Clip], card: Card, settings: Settings, teacher: Model | None) -> str:
    digest = hashlib.sha256(repr((card, settings, teacher and teacher.card)).encode())
    for clip in clips:
        digest.update(repr((clip.participant, clip.marks, clip.order, clip.examinable)).encode())
        digest.update(clip.known.tobytes() + clip.frames.tobytes())
    return digest.hexdigest()
