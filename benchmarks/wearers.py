"""Head-worn sensors: trial accuracy for a new wearer and after calibration, and live events on earable-head.

python -m benchmarks.wearers DATA [SET...] [--methods default default-live face-commands aeon] [--seeds 0]

The method `aeon` is its MultiRocket-Hydra classifier, and needs `pip install aeon`.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.annotator import describe
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.evaluation.report import NONE
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.dataset import Dataset, Entry
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.training.calibrate import calibrate
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.train import train

TRIAL_SETS = ("glasses-head", "museeg-face", "iu-face")
STREAM_SET = "earable-head"
METHODS = ("default", "default-live", "face-commands", "aeon")


def score_calibrated(model: Model, dataset: Dataset, folder: Path, threads: int) -> str:
    """Each test person gets a model of their own, from their own calibration trials alone."""
    right, slowest, test = 0.0, 0.0, dataset.select("test")
    for person in sorted({entry.participant for entry in test}):
        started = time.perf_counter()
        fitted = calibrate(model, dataset, person, folder, threads=threads)
        slowest = max(slowest, time.perf_counter() - started)
        report = evaluate(fitted, dataset.select("test", person))
        right += report.score * report.recordings
    return f"calibrated {right / len(test):.1%} (at most {slowest:.0f} s)"


def run_recipe(dataset: Dataset, method: str, seed: int, threads: int) -> str:
    settings = Settings(method.removesuffix("-live"), seed, live=method.endswith("-live"))
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        model = train(dataset, Path(folder, "model"), settings, threads=threads)
        trained = f"trained in {time.perf_counter() - started:.0f} s"
        report = evaluate(model, dataset.select("test"))
        if dataset.name == STREAM_SET:
            return f"{describe([report])}; {trained}"
        calibrated = score_calibrated(model, dataset, Path(folder, "own"), threads)
        return f"new wearer {report.score:.1%}, {calibrated}; {trained}"


def run_aeon(dataset: Dataset, seed: int, threads: int) -> str:
    """For its second figure, it trains again with the calibration trials of all the test people."""
    from aeon.classification.convolution_based import MultiRocketHydraClassifier

    frames = min(entry.load().frames for entry in dataset.entries)

    def as_arrays(entries: Sequence[Entry]) -> tuple[np.ndarray, np.ndarray]:
        values = np.stack([np.nan_to_num(entry.load().values[:frames].T) for entry in entries])
        return values, np.array([entry.events[0].label if entry.events else NONE for entry in entries])

    new, calibrated = (
        MultiRocketHydraClassifier(n_jobs=threads, random_state=seed)
        .fit(*as_arrays(dataset.select("train") + extra))
        .score(*as_arrays(dataset.select("test")))
        for extra in ((), dataset.select("calibration"))
    )
    return f"new wearer {new:.1%}, calibrated {calibrated:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=[*TRIAL_SETS, STREAM_SET])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    for name in options.sets:
        dataset = read_dataset(options.data / name)
        for method in options.methods:
            if name == STREAM_SET and method in ("default", "aeon"):  # neither is causal
                continue
            for seed in options.seeds:
                if method == "aeon":
                    result = run_aeon(dataset, seed, options.threads)
                else:
                    result = run_recipe(dataset, method, seed, options.threads)
                print(f"{name}, {method}, seed {seed}: {result}", flush=True)


if __name__ == "__main__":
    main()
