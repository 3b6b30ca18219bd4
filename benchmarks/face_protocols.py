"""The three protocols of Face Commands (§5.3 and §5.4), on public head-worn data.

python -m benchmarks.face_protocols DATA [retrained left-out false-alarms] [--recipe face-commands] [--effort 1]

The first two divide iu-face's people anew, whatever their splits. The third keeps two of earable-head's five gestures,
and the other three stand in for the movements of daily life.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.dataset import Dataset, Entry
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.training.calibrate import calibrate
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.train import train

OWN_TRIALS = 10  # of each person's trials of a gesture, the first so many are for training
COMMANDS = ("roll_left", "pullback")

Trainer = Callable[[Dataset], Model]


def list_people(dataset: Dataset) -> list[str]:
    return sorted({entry.participant for entry in dataset.entries})


def retrain_each(data: Path, fit: Trainer, threads: int) -> str:
    dataset, seen = read_dataset(data / "iu-face"), Counter[tuple[str, ...]]()
    entries = []
    for entry in dataset.entries:
        key = (entry.participant, *(event.label for event in entry.events))
        seen[key] += 1
        entries.append(replace(entry, split="train" if seen[key] <= OWN_TRIALS else "test"))
    dataset = replace(dataset, entries=tuple(entries))
    model, scores = fit(dataset), []
    for person in list_people(dataset):
        own = set(dataset.select("train", person))
        theirs = replace(dataset, entries=tuple(replace(e, split="calibration") if e in own else e for e in entries))
        fitted = calibrate(model, theirs, person, model.folder.with_name("own"), threads=threads)
        scores.append(evaluate(fitted, dataset.select("test", person)).f1 or 0)
    return f"mean F1 {fmean(scores):.3f}, from {min(scores):.3f} to {max(scores):.3f}"


def leave_each_out(data: Path, fit: Trainer, threads: int) -> str:
    dataset = read_dataset(data / "iu-face")
    dataset = replace(dataset, entries=tuple(replace(entry, split="train") for entry in dataset.entries))
    folds = map(dataset.leave_out, list_people(dataset))
    scores = [evaluate(fit(fold), fold.select("test")).score for fold in folds]
    return f"mean trial accuracy {fmean(scores):.1%}, standard deviation {stdev(scores):.1%}"


def count_false_alarms(data: Path, fit: Trainer, threads: int) -> str:
    def keep_commands(entry: Entry) -> Entry:
        return replace(entry, events=tuple(event for event in entry.events if event.label in COMMANDS))

    dataset = read_dataset(data / "earable-head")
    dataset = replace(dataset, entries=tuple(map(keep_commands, dataset.entries)))
    report = evaluate(fit(dataset), dataset.select("test"))
    minutes = sum(entry.load().duration for entry in dataset.select("test")) / 60
    scores = ", ".join(f"{score.label} F1 {score.f1:.3f}" for score in report.by_label)
    alarms = sum(report.confusion["none"].values())
    return f"{scores}; {alarms} false alarms in {minutes:.0f} minutes"


PROTOCOLS = {"retrained": retrain_each, "left-out": leave_each_out, "false-alarms": count_false_alarms}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("protocols", nargs="*", default=list(PROTOCOLS))
    parser.add_argument("--recipe", default="face-commands")
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    settings = Settings(options.recipe, live=True, effort=options.effort)
    with TemporaryDirectory() as folder:

        def fit(dataset: Dataset) -> Model:
            return train(dataset, Path(folder, "model"), settings, threads=options.threads)

        for name in options.protocols:
            print(f"{name}, {options.recipe}: {PROTOCOLS[name](options.data, fit, options.threads)}", flush=True)


if __name__ == "__main__":
    main()
