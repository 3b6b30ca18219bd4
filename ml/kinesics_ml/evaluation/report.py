"""What an evaluation found. A model's card stores one."""

from pydantic import BaseModel

NONE = "none"  # stands for "no gesture" wherever a label is expected


class LabelScore(BaseModel, frozen=True):
    label: str
    gestures: int
    precision: float | None
    recall: float | None
    f1: float | None


class Outcome(BaseModel, frozen=True):
    """A true event, a predicted one, or a pair of them. The times are the true event's, where there is one."""

    recording: str
    true: str
    predicted: str
    start_us: int
    end_us: int
    confidence: float | None = None


class Report(BaseModel, frozen=True):
    """A metric is None where the labels give it no meaning: order-only labels have no nucleus error, for one."""

    recordings: int
    gestures: int
    left_out: int = 0  # recordings whose labels came from a model, or that nobody has reviewed
    score: float  # the headline: trial accuracy for cut trials, else sequence accuracy, and never below 0
    sequence_accuracy: float | None
    trial_accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    nucleus_error: float | None
    detection_rate: float | None
    false_positive_rate: float | None
    false_alarms_per_hour: float | None
    median_delay: float | None  # seconds
    by_label: tuple[LabelScore, ...]
    confusion: dict[str, dict[str, int]]  # true label, then predicted label
    outcomes: tuple[Outcome, ...]
    caution: str
