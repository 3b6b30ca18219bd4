"""The stages of a training: people's labels, pseudo-label rounds, and at last the validation part too."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from kinesics_ml.evaluation.metrics import ENOUGH_GESTURES
from kinesics_ml.evaluation.report import Report
from kinesics_ml.models.card import Card, Round
from kinesics_ml.models.decoding import Span
from kinesics_ml.models.model import Model
from kinesics_ml.models.recipes import RECIPES
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.training.clips import Clip, Mark
from kinesics_ml.training.learner import Learner
from kinesics_ml.training.lures import find_lures, has_background
from kinesics_ml.training.mirroring import find_mirror_images, has_one_hand
from kinesics_ml.training.pseudo_labels import add_guesses, choose_thresholds, give_times, has_unlabelled_time
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.validation import decode, fit_confidence

ROUNDS = 3
ROUND_SHARE, ROUND_PACE = 0.4, 0.7  # of the first stage's steps, and of its learning rate
FINISH_SHARE, FINISH_PACE = 0.2, 0.3
FULL_STEPS = 800  # a briefer run gets gentler augmentation, and its first quarter tells nothing of mirrors or lures
GENTLEST = 0.5
USUAL_GESTURES = 400  # what a recipe's number of steps for bodies is meant for
FEWEST, MOST = 0.7, 1.6  # times that number, for fewer and for more gestures
USUAL_LENGTH = 1.0  # seconds, where no label has times


def run_stages(
    learner: Learner, clips: Sequence[Clip], unlabelled: Sequence[Clip], settings: Settings, teacher: Model | None
) -> Card:
    card, loop = learner.card, learner.loop
    steps = _plan_steps(learner, settings.effort)
    round_steps, finish_steps = (max(round(share * steps), 1) for share in (ROUND_SHARE, FINISH_SHARE))
    rounds = (1 if teacher else ROUNDS) if settings.rounds is None else settings.rounds
    if not any(map(has_unlabelled_time, [*clips, *unlabelled])):
        rounds = 0
    loop.planned = steps + rounds * round_steps + finish_steps * bool(learner.held)

    clips = _learn_from_labels(learner, clips, steps)
    report, loss = learner.validate(), learner.validation_loss()
    loop.rounds.append(Round(number=0, score=report.score if report else None))
    best, top = clips, report
    for number in range(1, rounds + 1):
        weights = copy.deepcopy(learner.network.state_dict())
        guessed, added = _run_round(learner, clips, unlabelled, round_steps, number, teacher)
        new_report, new_loss = learner.validate(), learner.validation_loss()
        kept, go_on = judge_round(top, new_report, new_loss < loss)
        score = new_report.score if new_report else None
        loop.rounds.append(Round(number=number, score=score, pseudo_labels=dict(sorted(added.items())), kept=kept))
        if kept:
            best, report, loss = guessed, new_report, new_loss
            top = report if report and top and report.score >= top.score else top
        else:
            learner.network.load_state_dict(weights)
        if not go_on:
            loop.done += (rounds - number) * round_steps
            break

    if report:
        card = learner.card = card.model_copy(update={"confidence_scale": fit_confidence(report)})
        report = learner.validate()
        learner.learn(
            [*best, *_give_times(learner, learner.held)],
            finish_steps,
            "Learning from the validation part too",
            pace=FINISH_PACE,
            round_number=loop.rounds[-1].number,
            scored=False,
        )
    return card.model_copy(update={"validation": report, "curve": tuple(loop.curve), "rounds": tuple(loop.rounds)})


def judge_round(best: Report | None, new: Report | None, lower_loss: bool) -> tuple[bool, bool]:
    """Whether to keep a round, and whether to try another.

    A small validation part cannot show a small gain, and one mistake more in it is chance, so it only stops harm.
    """
    if not (best and new):
        return True, True
    if best.gestures < ENOUGH_GESTURES:
        harmless = (best.score - new.score) * best.gestures < 1.5
        return harmless, harmless
    return new.score >= best.score, new.score > best.score or (new.score == best.score and lower_loss)


def _plan_steps(learner: Learner, effort: float) -> int:
    """More gestures earn more steps. A brief run gets more than its share, as it must first get going."""
    card, method = learner.card, learner.method
    plenty = np.clip((sum(card.data.gestures.values()) / USUAL_GESTURES) ** 0.4, FEWEST, MOST)
    steps = method.body_steps * plenty / card.members**0.7 if card.inputs.layout.bodies else method.signal_steps
    return max(round(steps * max(effort**0.8, effort)), 4)


def _learn_from_labels(learner: Learner, clips: Sequence[Clip], steps: int) -> Sequence[Clip]:
    """Gives the clips back, the order-only ones with times."""
    learner.fit_scales(clips)
    first = round(learner.method.warm_start * steps)
    thorough = steps >= FULL_STEPS and not learner.method.recipe.from_paper
    mirrored = thorough and has_one_hand(learner.card)
    if not learner.method.recipe.from_paper:
        learner.strength = float(np.clip((steps / FULL_STEPS) ** 0.5, GENTLEST, 1))
    if first:
        learner.learn(clips, first, "Warming up with cross-entropy", warm=True)
    elif any(clip.order for clip in clips):
        first = steps // 2
        learner.learn(clips, first, "Learning from the order of the gestures")
        clips = _give_times(learner, clips)
    elif mirrored or (thorough and any(has_background(clip, learner.card) for clip in clips)):
        first = steps // 4
        learner.learn(clips, first, "Learning from the labels")
    if mirrored:
        learner.mirror_images = find_mirror_images(clips, learner.predict, learner.card)
    if thorough:
        clips = [find_lures(clip, learner) for clip in clips]
    learner.learn(clips, steps - first, "Learning from the labels")
    return clips


def _run_round(
    learner: Learner, clips: Sequence[Clip], unlabelled: Sequence[Clip], steps: int, number: int, teacher: Model | None
) -> tuple[Sequence[Clip], Counter[str]]:
    message, everything = f"Pseudo-label round {number}", [*clips, *unlabelled]
    if learner.method.guesses_as_it_learns and not teacher:
        pool = list(filter(has_unlabelled_time, everything))
        return clips, learner.learn(clips, steps, message, pace=ROUND_PACE, round_number=number, unlabelled=pool)
    guessed, added = _guess_labels(learner, everything, teacher)
    learner.learn(guessed, steps, message, pace=ROUND_PACE, round_number=number)
    return guessed, added


def _usual_length(clips: Sequence[Clip], kind: int | None = None) -> float | None:
    lengths = [mark.end - mark.start for clip in clips for mark in clip.marks if kind in (None, mark.kind)]
    return median(lengths) if lengths else None


def _give_times(learner: Learner, clips: Sequence[Clip]) -> list[Clip]:
    inputs, usual = learner.card.inputs, _usual_length(clips)
    timed = []
    for clip in clips:
        if clip.order:
            learner.loop.report("Finding the gestures' times")
            outputs = learner.predict(clip)
            spans = [span for span, _ in decode(outputs, learner.card)] if usual else []
            steps = (usual or USUAL_LENGTH * inputs.rate) / inputs.frames_per_step
            clip = give_times(clip, outputs, spans, inputs.frames_per_step, steps)
        timed.append(clip)
    return timed


def _guess_labels(learner: Learner, clips: Sequence[Clip], teacher: Model | None) -> tuple[list[Clip], Counter[str]]:
    """The clips with pseudo-labels in their unlabelled time, and how many each label got."""
    card, inputs, source = learner.card, learner.card.inputs, teacher.card if teacher else learner.card
    readings = {}
    for clip in filter(has_unlabelled_time, clips):
        learner.loop.report("Annotating the unlabelled recordings")
        if teacher:
            times = np.arange(len(clip)) / inputs.rate
            outputs = teacher.outputs(Recording(times, clip.frames, inputs.channels, inputs.layout, inputs.rate))
        else:
            outputs = learner.predict(clip)
        readings[clip] = [span for span, _ in decode(outputs, source)], np.exp(outputs.frame[:, 0])
    thresholds = choose_thresholds([span for spans, _ in readings.values() for span in spans])
    kinds = {kind: card.labels.index(label) + 1 for kind, label in enumerate(source.labels, 1) if label in card.labels}
    size = source.inputs.step * inputs.rate  # the learner's frames in one of the source's steps
    recipe = RECIPES[source.recipe]
    # A bare spike has no edges, so it borrows its label's usual length.
    spread = {kind: _usual_length(clips, own) for kind, own in kinds.items() if recipe.from_paper and recipe.ctc}

    def to_guess(span: Span) -> tuple[Mark, bool]:
        start, end = span.start * size, span.end * size
        widen = max((spread.get(span.kind) or 0) - (end - start), 0) / 2
        sure = span.kind in kinds and span.score >= thresholds[span.kind]
        return Mark(kinds.get(span.kind, 0), start - widen, end + widen), sure

    guessed, counts = [], Counter[str]()
    for clip in clips:
        if clip in readings:
            spans, background = readings[clip]
            steps = np.minimum(np.arange(len(clip)) / size, len(background) - 1).astype(int)
            clip, added = add_guesses(clip, list(map(to_guess, spans)), background[steps], round(0.25 * inputs.rate))
            counts.update(card.labels[mark.kind - 1] for mark in added)
        guessed.append(clip)
    # People's labels make up at least half of each batch, however many guesses there are.
    weight = min(sum(len(clip.marks) for clip in clips) / max(counts.total(), 1), 1)
    return [new if old.marks else replace(new, weight=weight) for old, new in zip(clips, guessed, strict=True)], counts
