"""The default recipe on streams of hand gestures: accuracy on the test split, and the cost of training.

python -m benchmarks.annotator DATA [ROW...] [--seeds 0 1 2] [--threads 2] [--keep FOLDER]
"""

import argparse
import resource
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.evaluation.report import Report
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.dataset import Dataset, Entry
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.training.settings import QUICK, Settings
from kinesics_ml.training.stages import ROUND_SHARE, ROUNDS
from kinesics_ml.training.train import train

FIGURES = ("sequence_accuracy", "f1", "nucleus_error", "detection_rate", "false_positive_rate", "median_delay")


def change_train(dataset: Dataset, change: Callable[[Entry], Entry]) -> Dataset:
    return replace(dataset, entries=tuple(change(e) if e.split == "train" else e for e in dataset.entries))


def unlabel(entry: Entry) -> Entry:
    return replace(entry, split="unlabelled", events=(), coverage=())


def keep_labels(dataset: Dataset, count: int) -> Dataset:
    """Streams 1 to `count` keep their labels."""
    return change_train(dataset, lambda entry: entry if int(entry.name) <= count else unlabel(entry))


def keep_order(dataset: Dataset) -> Dataset:
    return change_train(dataset, lambda e: replace(e, events=(), order=tuple(event.label for event in e.events)))


def as_other_hand(entry: Entry) -> Entry:
    """The recording in a mirror. A swipe to the left becomes one to the right."""

    def load() -> Recording:
        recording = entry.load()
        signs = np.array([-1 if name.endswith("_x") else 1 for name in recording.channels], np.float32)
        return replace(recording, values=recording.values * signs)

    swap = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
    return replace(entry, load=load, events=tuple(replace(e, label=swap.get(e.label, e.label)) for e in entry.events))


def describe(reports: Sequence[Report]) -> str:
    known = [name for name in FIGURES if all(getattr(report, name) is not None for report in reports)]
    return "  ".join(f"{name} {fmean(getattr(report, name) for report in reports):.3f}" for name in known)


def calibration_error(report: Report) -> float:
    """The gap between confidence and precision, averaged over five bins of confidence."""
    judged = [(o.confidence, o.true == o.predicted) for o in report.outcomes if o.confidence is not None]
    confidence, right = np.array(judged).T
    return float(abs(np.bincount((confidence * 4.999).astype(int), confidence - right)).sum() / len(judged))


def time_an_hour(model: Model, recording: Recording) -> float:
    frames = round(3600 * recording.rate)
    values = recording.values[np.arange(frames) % recording.frames]
    hour = replace(recording, times=np.arange(frames) / recording.rate, values=values)
    started = time.perf_counter()
    model.annotate(hour)
    return time.perf_counter() - started


ROWS: dict[str, tuple[str, Callable[[Dataset], Dataset], Settings]] = {
    "shrec2021": ("shrec2021", lambda dataset: dataset, Settings()),
    "quick": ("shrec2021", lambda dataset: dataset, Settings(effort=QUICK)),
    "live": ("shrec2021", lambda dataset: dataset, Settings(live=True)),
    "order-only": ("shrec2021", keep_order, Settings()),
    "27-labelled": ("shrec2021", lambda dataset: keep_labels(dataset, 27), Settings()),
    # At least as many steps as the row above makes with all of its rounds.
    "27-alone": ("shrec2021", lambda d: keep_labels(d, 27), Settings(rounds=0, effort=1 + ROUNDS * ROUND_SHARE / 1.2)),
    "ipn-hand": ("ipn-hand", lambda dataset: dataset, Settings()),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; all by default")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    options = parser.parse_args()
    for row in options.rows or ROWS:
        name, change, settings = ROWS[row]
        dataset = change(read_dataset(options.data / name))
        test, reports = dataset.select("test"), []
        for seed in options.seeds:
            with TemporaryDirectory() as scratch:
                folder = (options.keep or Path(scratch)) / f"{row}-{seed}"
                started = time.perf_counter()
                train(dataset, folder, replace(settings, seed=seed), threads=options.threads)
                seconds = time.perf_counter() - started
                model = Model.load(folder, options.threads)
            reports.append(evaluate(model, test))
            print(f"{row}, seed {seed}: {describe(reports[-1:])}")
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"  {model.card.curve[-1].step} steps in {seconds:.0f} s, peak so far {peak:.2f} GB", end="; ")
            print(f"calibration error {calibration_error(reports[-1]):.3f}", end="; ")
            print(f"rounds kept {sum(one.kept for one in model.card.rounds[1:])}", flush=True)
            if row == "shrec2021":
                print(f"  mirrored: {describe([evaluate(model, [as_other_hand(entry) for entry in test])])}")
                print(f"  annotating an hour: {time_an_hour(model, test[0].load()):.1f} s")
        print(f"{row}, mean of {len(reports)}: {describe(reports)}", flush=True)


if __name__ == "__main__":
    main()
