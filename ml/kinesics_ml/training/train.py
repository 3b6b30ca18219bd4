"""Trains a model on a data set."""

import copy
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.metrics import drop_rest_labels
from kinesics_ml.models.card import CARD, Card, Round, TrainingData
from kinesics_ml.models.decoding import find_spans
from kinesics_ml.models.inputs import Inputs
from kinesics_ml.models.model import Model
from kinesics_ml.models.network import Network
from kinesics_ml.models.saving import save_model
from kinesics_ml.recordings.dataset import Dataset
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.training.check import check_trainable, count_gestures
from kinesics_ml.training.clips import Clip, Mark, choose_inputs, load_clip
from kinesics_ml.training.learner import Learner
from kinesics_ml.training.loop import Loop, compute
from kinesics_ml.training.pseudo_labels import add_guesses, choose_thresholds, give_times, has_unlabelled_time
from kinesics_ml.training.settings import Listener, Settings
from kinesics_ml.training.validation import Division, decode, divide, fit_confidence

WIDTH = 96
DILATIONS = (1, 2, 4, 8, 1, 2, 4, 8)
RATE = 6e-3
BODY_STEPS = 2000
SIGNAL_STEPS = 1000
ROUNDS = 3
ROUND_SHARE = 0.4  # of the first stage's steps, for each pseudo-label round
FINISH_SHARE = 0.2  # and for the last stage, which learns from the validation part too
USUAL_GESTURE = 1.0  # seconds, where no label has times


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
    inputs = choose_inputs(labelled[0].load(), labelled)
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
    card = Card(
        recipe=settings.recipe,
        live=settings.live,
        labels=labels,
        inputs=inputs,
        seed=settings.seed,
        effort=settings.effort,
        data=data,
        width=WIDTH,
        dilations=DILATIONS,
    )
    loop.fingerprint = _fingerprint(clips, card, settings, teacher)
    with compute(threads, settings.seed) as device:
        learner = Learner(Network(card).to(device), card, loop, division.held)
        card = _run_stages(learner, division, clips[len(labelled) :], settings, teacher)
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


def _run_stages(
    learner: Learner, division: Division, unlabelled: Sequence[Clip], settings: Settings, teacher: Model | None
) -> Card:
    card, loop = learner.card, learner.loop
    steps = max(round(settings.effort * (BODY_STEPS if card.inputs.layout.bodies else SIGNAL_STEPS)), 4)
    round_steps, finish_steps = (max(round(share * steps), 1) for share in (ROUND_SHARE, FINISH_SHARE))
    rounds = (1 if teacher else ROUNDS) if settings.rounds is None else settings.rounds
    if not any(map(has_unlabelled_time, [*division.fit, *unlabelled])):
        rounds = 0
    loop.planned = steps + rounds * round_steps + finish_steps * bool(division.held)

    clips = division.fit
    learner.fit_scales(clips)
    if any(clip.order for clip in clips):
        learner.learn(clips, steps // 2, RATE, "Learning from the order of the gestures")
        clips = _give_times(learner, clips)
        learner.learn(clips, steps - steps // 2, RATE, "Learning from the labels")
    else:
        learner.learn(clips, steps, RATE, "Learning from the labels")
    report, loss = learner.validate(), learner.validation_loss()
    loop.rounds.append(Round(number=0, score=report and report.score))

    best = clips
    for number in range(1, rounds + 1):
        weights = copy.deepcopy(learner.network.state_dict())
        guessed, added = _guess_labels(learner, [*clips, *unlabelled], teacher)
        learner.learn(guessed, round_steps, RATE * 0.7, f"Pseudo-label round {number}", number)
        new_report, new_loss = learner.validate(), learner.validation_loss()
        kept = not (report and new_report) or (new_report.score, -new_loss) > (report.score, -loss)
        loop.rounds.append(Round(number=number, score=new_report and new_report.score, pseudo_labels=added, kept=kept))
        if not kept:
            learner.network.load_state_dict(weights)
            loop.done += (rounds - number) * round_steps
            break
        best, report, loss = guessed, new_report, new_loss

    if report:
        card = card.model_copy(update={"confidence_scale": fit_confidence(report)})
        learner.card = card
        report = learner.validate()
        everything = [*best, *_give_times(learner, division.held)]
        last = loop.rounds[-1].number
        learner.learn(everything, finish_steps, RATE * 0.3, "Learning from the validation part too", last, scored=False)
    return card.model_copy(update={"validation": report, "curve": tuple(loop.curve), "rounds": tuple(loop.rounds)})


def _give_times(learner: Learner, clips: Sequence[Clip]) -> list[Clip]:
    inputs = learner.card.inputs
    lengths = [(mark.end - mark.start) / inputs.frames_per_step for clip in clips for mark in clip.marks]
    usual = median(lengths or [USUAL_GESTURE / inputs.step])
    timed = []
    for clip in clips:
        if clip.order:
            learner.loop.report("Finding the gestures' times")
            outputs = learner.predict(clip)
            spans = [span for span, _ in decode(outputs, learner.card)] if lengths else []
            clip = give_times(clip, outputs, spans, inputs.frames_per_step, usual)
        timed.append(clip)
    return timed


def _guess_labels(learner: Learner, clips: Sequence[Clip], teacher: Model | None) -> tuple[list[Clip], dict[str, int]]:
    """The clips with pseudo-labels in their unlabelled time, and how many each label got."""
    card, source = learner.card, teacher.card if teacher else learner.card
    size = source.inputs.step * card.inputs.rate  # the learner's frames in one of the source's steps
    readings = {}
    for clip in filter(has_unlabelled_time, clips):
        learner.loop.report("Annotating the unlabelled recordings")
        outputs = teacher.outputs(_as_recording(clip, card.inputs)) if teacher else learner.predict(clip)
        spans = [span for span, _ in decode(outputs, source)] if source.live else find_spans(outputs)
        readings[clip] = spans, np.exp(outputs.frame[:, 0])
    thresholds = choose_thresholds([span for spans, _ in readings.values() for span in spans])
    kinds = {kind: card.labels.index(label) + 1 for kind, label in enumerate(source.labels, 1) if label in card.labels}
    guessed, counts = [], Counter[str]()
    for clip in clips:
        if clip in readings:
            spans, background = readings[clip]
            guesses = [
                (Mark(kinds.get(kind, 0), start * size, end * size), kind in kinds and score >= thresholds[kind])
                for kind, start, end, score in spans
            ]
            steps = np.minimum(np.arange(len(clip)) / size, len(background) - 1).astype(int)
            clip, added = add_guesses(clip, guesses, background[steps], round(0.25 * card.inputs.rate))
            counts.update(card.labels[mark.kind - 1] for mark in added)
        guessed.append(clip)
    # People's labels make up at least half of each batch, however many guesses there are.
    drawn = sum(len(clip.marks) for clip in clips)
    weight = min(drawn / max(counts.total(), 1), 1)
    weighted = [new if old.marks else replace(new, weight=weight) for old, new in zip(clips, guessed, strict=True)]
    return weighted, dict(sorted(counts.items()))


def _as_recording(clip: Clip, inputs: Inputs) -> Recording:
    return Recording(np.arange(len(clip)) / inputs.rate, clip.frames, inputs.channels, inputs.layout, inputs.rate)
