"""How far the work on a data set has come, as one user may know it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    QuerySet,
    Sum,
    TextChoices,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Greatest

from kinesics_ml.labels.event import to_seconds
from kinesics_web.annotation.models import Event, Purpose, Sheet, Stage, Step, Suggestion
from kinesics_web.annotation.sheets import unsettled_sheets, withheld_from
from kinesics_web.datasets.models import Dataset, Label, Recording


class Progress(TextChoices):
    NEW = "new", "Not started"
    SUGGESTED = "suggested", "To review"
    STARTED = "started", "In progress"
    ASSIGNED = "assigned", "Yours, blind"
    BLIND = "blind", "Being annotated blind"
    COMPLETE = "complete", "Complete"


def with_progress(recordings: QuerySet[Recording], user: Any) -> QuerySet[Any]:
    """Adds `progress`, `gestures`, `covered_us`, `waiting` (suggestions) and `priority`, to filter and sort by."""

    def count(field: str) -> Coalesce:
        kind: Any = Sheet._meta.get_field(field)
        return Coalesce(f"own__{field}", f"shared__{field}", Value(kind.default), output_field=kind)

    unsettled = unsettled_sheets().filter(recording=OuterRef("pk"))
    return (
        recordings.annotate(
            shared=FilteredRelation("sheets", condition=Q(sheets__purpose=Purpose.SHARED)),
            own=FilteredRelation(
                "sheets", condition=Q(sheets__annotator=user, sheets__stage__in=[Stage.OPEN, Stage.HANDED_IN])
            ),
        )
        .annotate(
            gestures=Greatest(count("event_count"), count("step_count")),
            covered_us=count("covered_us"),
            waiting=count("waiting"),
            priority=count("priority"),
        )
        .annotate(
            progress=Case(
                When(own__stage=Stage.OPEN, then=Value(Progress.ASSIGNED)),
                When(Exists(unsettled), then=Value(Progress.BLIND)),
                When(covered_us__gte=F("duration_us"), then=Value(Progress.COMPLETE)),
                When(waiting__gt=0, then=Value(Progress.SUGGESTED)),
                When(Q(gestures__gt=0) | Q(covered_us__gt=0), then=Value(Progress.STARTED)),
                default=Value(Progress.NEW),
            )
        )
    )


@dataclass(frozen=True)
class LabelCount:
    label: Label
    gestures: int  # events, and steps of orders
    seconds: float  # of the events
    mean_seconds: float | None


def count_labels(dataset: Dataset, user: Any) -> list[LabelCount]:
    def shared(model: type[Event | Step]) -> QuerySet[Any]:
        rows = model.objects.filter(sheet__recording__dataset=dataset, sheet__purpose=Purpose.SHARED)
        return rows.exclude(sheet__recording__in=withheld_from(user))

    superseded = Q(sheet__step_count__lte=F("sheet__event_count"))
    steps = Counter(dict(shared(Step).exclude(superseded).values_list("label").annotate(Count("pk"))))
    sums = shared(Event).values_list("label")
    sums = sums.annotate(n=Count("pk"), own=Count("pk", filter=superseded), us=Sum(F("end_us") - F("start_us")))
    events = {label: rest for label, *rest in sums}
    counts = []
    for label in dataset.labels.all():
        timed, counted, microseconds = events.get(label.pk, (0, 0, 0))
        seconds = to_seconds(int(microseconds))
        counts.append(LabelCount(label, counted + steps[label.pk], seconds, seconds / timed if timed else None))
    return counts


def next_recording(dataset: Dataset, user: Any, after: int | None = None) -> Recording | None:
    """The user's blind work if they have any, else what is unfinished, with the most doubtful suggestions first.

    A complete recording is unfinished while a model disputes one of its labels, or offers times for its order.
    """
    recordings = with_progress(dataset.recordings.all(), user)
    queue = recordings.filter(progress=Progress.ASSIGNED)
    if not queue.exists():
        disputes = Suggestion.objects.filter(sheet=OuterRef("shared__pk"), decision="open").exclude(disputes="")
        questioned = Q(waiting__gt=0) & (Q(shared__step_count__gt=F("shared__event_count")) | Exists(disputes))
        queue = recordings.exclude(progress=Progress.BLIND).filter(~Q(progress=Progress.COMPLETE) | questioned)
    queue = queue.order_by("-priority", "pk")
    if skipped := queue.filter(pk=after).first():
        later = Q(priority__lt=skipped.priority) | Q(priority=skipped.priority, pk__gt=after)
        return queue.filter(later).first() or queue.exclude(pk=after).first()
    return queue.first()
