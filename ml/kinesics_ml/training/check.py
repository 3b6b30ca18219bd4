"""Whether a data set can be trained on. It reads no samples, and needs no torch."""

from collections import Counter
from collections.abc import Iterable
from statistics import median

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.metrics import drop_rest_labels
from kinesics_ml.models.recipes import RECIPES
from kinesics_ml.recordings.dataset import Dataset, Entry
from kinesics_ml.training.settings import Settings

FEWEST_EXAMPLES = 3  # two to learn from and one to check; a few labels may be rarer, but not most
MOST_LABELS = 1000


def count_gestures(entries: Iterable[Entry]) -> Counter[str]:
    return Counter(label for entry in entries for label in entry.order or [event.label for event in entry.events])


def check_trainable(dataset: Dataset, settings: Settings = Settings()) -> None:  # noqa: B008
    """Raises an InputError that says what to add."""
    entries = [drop_rest_labels(entry) for entry in dataset.select("train")]
    if not entries:
        raise InputError(
            f"Nothing is labelled for training yet. Label at least {FEWEST_EXAMPLES} examples of each gesture in "
            "recordings of the train split, and mark those recordings complete."
        )
    counts = count_gestures(entries)
    if not counts:
        raise InputError(
            f"No training recording has a label. Label at least {FEWEST_EXAMPLES} examples of each gesture."
        )
    if RECIPES[settings.recipe].from_paper and any(entry.order for entry in entries):
        raise InputError(f"The recipe “{settings.recipe}” needs labels with times. The default recipe does not.")
    if len(counts) > MOST_LABELS:
        raise InputError(f"There are {len(counts)} different labels, and a model learns at most {MOST_LABELS}.")
    if median(counts.values()) < FEWEST_EXAMPLES:
        short = [f"{FEWEST_EXAMPLES - n} more of {label}" for label, n in sorted(counts.items()) if n < FEWEST_EXAMPLES]
        raise InputError(f"Too few labels: each gesture needs {FEWEST_EXAMPLES} examples. Add {', '.join(short)}.")
    if all(entry.coverage == () and not entry.order for entry in entries):
        raise InputError(
            "Nothing shows what “no gesture” looks like. Label every gesture in a training recording, or in a stretch "
            "of one, and mark it complete."
        )
