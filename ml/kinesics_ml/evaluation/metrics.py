"""Compare predicted events with people's labels. docs/models.md defines each metric."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from rapidfuzz.distance import Levenshtein

from kinesics_ml.evaluation.report import NONE, LabelScore, Outcome, Report
from kinesics_ml.labels.event import MICROSECONDS, Event
from kinesics_ml.recordings.dataset import Entry

MARGIN_US = 500_000  # a nucleus this far outside the true event still matches it
LONGEST_TRIAL_US = 10 * MICROSECONDS
ENOUGH_GESTURES = 50  # with fewer, a 95% interval around a score of 0.9 is wider than ±0.08
ENOUGH_OF_A_LABEL = 3


@dataclass(frozen=True)
class Exam:
    """One recording's labels beside what a model made of it."""

    recording: str
    duration_us: int
    true: tuple[Event, ...]
    predicted: tuple[Event, ...]
    order: tuple[str, ...] = ()
    coverage: tuple[tuple[int, int], ...] | None = None
    verdict: tuple[str, float] | None = None  # label and confidence, where the recording is a cut trial

    @property
    def sequence(self) -> tuple[str, ...]:
        return self.order or tuple(event.label for event in self.true)


def drop_rest_labels(entry: Entry) -> Entry:
    """An event labelled "none" says that its time is reviewed and holds no gesture."""
    rests = tuple((event.start_us, event.end_us) for event in entry.events if event.label.lower() == NONE)
    return replace(
        entry,
        events=tuple(event for event in entry.events if event.label.lower() != NONE),
        order=tuple(label for label in entry.order if label.lower() != NONE),
        coverage=None if entry.coverage is None else entry.coverage + rests,
    )


def can_examine(entry: Entry) -> bool:
    """A model cannot mark its own exam, and time that nobody has reviewed holds no answers."""
    return entry.coverage != () and all(event.origin == "drawn" for event in entry.events)


def is_trial(duration_us: int, gestures: int) -> bool:
    return duration_us <= LONGEST_TRIAL_US and gestures <= 1


def centre(event: Event) -> float:
    return (event.start_us + event.end_us) / 2


def nucleus(event: Event) -> float:
    return centre(event) if event.nucleus_us is None else event.nucleus_us


def pair_events(true: Sequence[Event], predicted: Sequence[Event]) -> list[tuple[Event | None, Event | None]]:
    """One to one, nearest centre first. Pairs with one label, the matches, go before confusions of two labels."""
    guesses = sorted(predicted, key=nucleus)
    nuclei = [nucleus(guess) for guess in guesses]
    candidates = sorted(
        (event.label != guesses[j].label, abs(nuclei[j] - centre(event)), i, j)
        for i, event in enumerate(true)
        for j in range(bisect_left(nuclei, event.start_us - MARGIN_US), bisect_right(nuclei, event.end_us + MARGIN_US))
    )
    partner: dict[int, Event] = {}
    free = dict(enumerate(guesses))
    for *_, i, j in candidates:
        if i not in partner and j in free:
            partner[i] = free.pop(j)
    return [*((event, partner.get(i)) for i, event in enumerate(true)), *((None, guess) for guess in free.values())]


def count_detections(true: Sequence[Event], predicted: Sequence[Event]) -> int:
    """SHREC 2021's rule: a prediction with the same label covers over half of the event. Each detects one at most."""
    free = sorted(predicted, key=lambda guess: guess.start_us)
    for event in true:
        for index, guess in enumerate(free):
            if guess.start_us >= event.end_us:
                break
            shared = min(event.end_us, guess.end_us) - max(event.start_us, guess.start_us)
            if guess.label == event.label and 2 * shared > event.end_us - event.start_us:
                del free[index]
                break
    return len(predicted) - len(free)


def keep_reviewed(exam: Exam) -> Exam:
    """Drop the predictions that lie in time that nobody has reviewed: they are neither right nor wrong."""
    if exam.coverage is None:
        return exam
    spans = [*exam.coverage, *((event.start_us - MARGIN_US, event.end_us + MARGIN_US) for event in exam.true)]
    kept = (guess for guess in exam.predicted if any(start <= nucleus(guess) < end for start, end in spans))
    return replace(exam, predicted=tuple(kept))


def summarise(exams: Sequence[Exam], left_out: int = 0) -> Report:
    exams = [keep_reviewed(exam) for exam in exams]
    trials = all(exam.verdict for exam in exams)
    outcomes = [outcome for exam in exams for outcome in (_judge_trial(exam) if trials else _judge_stream(exam))]
    gestures = sum(len(exam.sequence) for exam in exams)
    edits = sum(Levenshtein.distance(exam.sequence, [guess.label for guess in exam.predicted]) for exam in exams)
    sequence_accuracy = _share(gestures - edits, gestures)
    trial_accuracy = fmean(outcome.true == outcome.predicted for outcome in outcomes) if trials else None

    timed = [exam for exam in exams if not exam.order]
    pairs = [pair for exam in timed for pair in pair_events(exam.true, exam.predicted)]
    matches = [(event, guess) for event, guess in pairs if event and guess and event.label == guess.label]
    errors = [abs(nucleus(guess) - centre(event)) / max(event.end_us - event.start_us, 1) for event, guess in matches]
    delays = [guess.announced_us - event.end_us for event, guess in matches if guess.announced_us is not None]
    timed_gestures = sum(len(exam.true) for exam in timed)
    detections = sum(count_detections(exam.true, exam.predicted) for exam in timed)
    false_alarms = sum(event is None for event, _ in pairs)

    cells = Counter((outcome.true, outcome.predicted) for outcome in outcomes)
    labels = sorted({label for cell in cells for label in cell} - {NONE})
    by_label = tuple(_score(label, {label}, cells) for label in labels)
    pooled = _score("", set(labels), cells)
    headline = trial_accuracy if trials else sequence_accuracy
    return Report(
        recordings=len(exams),
        gestures=gestures,
        left_out=left_out,
        score=float(not edits) if headline is None else max(headline, 0),
        sequence_accuracy=sequence_accuracy,
        trial_accuracy=trial_accuracy,
        precision=pooled.precision,
        recall=pooled.recall,
        f1=pooled.f1,
        nucleus_error=fmean(errors) if errors else None,
        detection_rate=_share(detections, timed_gestures),
        false_positive_rate=_share(sum(len(exam.predicted) for exam in timed) - detections, timed_gestures),
        false_alarms_per_hour=_share(false_alarms * 3600 * MICROSECONDS, sum(map(_background_us, timed))),
        median_delay=median(delays) / MICROSECONDS if delays else None,
        by_label=by_label,
        confusion={true: {guess: cells[true, guess] for guess in (*labels, NONE)} for true in (*labels, NONE)},
        outcomes=tuple(outcomes),
        caution=_caution(gestures, by_label),
    )


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None


def _background_us(exam: Exam) -> int:
    spans = ((0, exam.duration_us),) if exam.coverage is None else exam.coverage
    return sum(
        max(end - start - sum(max(min(end, e.end_us) - max(start, e.start_us), 0) for e in exam.true), 0)
        for start, end in spans
    )


def _judge_trial(exam: Exam) -> Iterator[Outcome]:
    label, confidence = exam.verdict or (NONE, None)
    true = exam.sequence[0] if exam.sequence else NONE
    yield Outcome(
        recording=exam.recording, true=true, predicted=label, start_us=0, end_us=exam.duration_us, confidence=confidence
    )


def _judge_stream(exam: Exam) -> Iterator[Outcome]:
    for event, guess in _pair_by_order(exam) if exam.order else pair_events(exam.true, exam.predicted):
        if place := event or guess:
            yield Outcome(
                recording=exam.recording,
                true=event.label if event else NONE,
                predicted=guess.label if guess else NONE,
                start_us=place.start_us,
                end_us=place.end_us,
                confidence=guess.confidence if guess else None,
            )


def _pair_by_order(exam: Exam) -> Iterator[tuple[Event | None, Event | None]]:
    """Pair by edit distance. A label borrows its partner's times, or has the whole recording's."""
    for block in Levenshtein.opcodes(exam.order, [guess.label for guess in exam.predicted]):
        labels = exam.order[block.src_start : block.src_end]
        guesses = exam.predicted[block.dest_start : block.dest_end]
        yield from ((replace(guess, label=label), guess) for label, guess in zip(labels, guesses, strict=False))
        yield from ((Event(label, 0, exam.duration_us), None) for label in labels[len(guesses) :])
        yield from ((None, guess) for guess in guesses[len(labels) :])


def _score(name: str, labels: set[str], cells: Counter[tuple[str, str]]) -> LabelScore:
    right = sum(cells[label, label] for label in labels)
    true = sum(count for (label, _), count in cells.items() if label in labels)
    predicted = sum(count for (_, label), count in cells.items() if label in labels)
    return LabelScore(
        label=name,
        gestures=true,
        precision=_share(right, predicted),
        recall=_share(right, true),
        f1=_share(2 * right, true + predicted),
    )


def _caution(gestures: int, by_label: Sequence[LabelScore]) -> str:
    if gestures < ENOUGH_GESTURES:
        return f"Too few labels to trust this score: it rests on {gestures} gestures, and needs {ENOUGH_GESTURES}."
    if rare := [score.label for score in by_label if score.gestures < ENOUGH_OF_A_LABEL]:
        return f"Too few labels to trust the scores of {', '.join(rare)}: each has under {ENOUGH_OF_A_LABEL} gestures."
    return ""
