"""What is most worth a person's time."""

from collections.abc import Sequence

from kinesics_ml.evaluation.metrics import pair_events
from kinesics_ml.labels.event import Event

CONFIDENT = 0.9


def review_priority(suggestions: Sequence[Event]) -> float:
    """The number of mistakes to expect among one recording's suggestions. The site's queue is in this order."""
    return sum(1 - (event.confidence or 0) for event in suggestions)


def find_disputes(labels: Sequence[Event], suggestions: Sequence[Event]) -> list[tuple[Event, Event]]:
    """Each label that a confident suggestion calls something else, with that suggestion, surest first."""
    disputes = [
        (label, guess)
        for label, guess in pair_events(labels, suggestions)
        if label and guess and label.label != guess.label and (guess.confidence or 0) >= CONFIDENT
    ]
    return sorted(disputes, key=lambda pair: -(pair[1].confidence or 0))
