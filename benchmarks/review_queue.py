"""A simulated annotator labels shrec2021's streams, in the review queue's order and in random order.

python -m benchmarks.review_queue DATA [--seeds 0 1 2] [--counts 18 36 54]

The annotator copies the published labels. After each batch a quick model is trained. "Model" is its accuracy on
the test split. "Labels" is that of the 108 training streams: right where they were labelled, and the model's elsewhere.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.annotator import change_train, unlabel
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.evaluation.review import review_priority
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.dataset import Dataset
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.training.check import count_gestures
from kinesics_ml.training.settings import QUICK, Settings
from kinesics_ml.training.train import train


def train_on(dataset: Dataset, names: list[str], seed: int, threads: int) -> Model:
    labelled = change_train(dataset, lambda entry: entry if entry.name in names else unlabel(entry))
    with TemporaryDirectory() as folder:
        return train(labelled, Path(folder), Settings(seed=seed, rounds=0, effort=QUICK), threads=threads)


def score(model: Model, dataset: Dataset, names: list[str]) -> tuple[float, float]:
    rest = evaluate(model, [entry for entry in dataset.select("train") if entry.name not in names])
    mistakes = (1 - rest.score) * rest.gestures
    return evaluate(model, dataset.select("test")).score, 1 - mistakes / count_gestures(dataset.select("train")).total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--counts", type=int, nargs="+", default=[18, 36, 54])
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    dataset = read_dataset(options.data / "shrec2021")
    recordings = {entry.name: entry.load() for entry in dataset.select("train")}
    scores = defaultdict(list)
    for seed in options.seeds:
        shuffled = random.Random(seed).sample(list(recordings), len(recordings))
        queued = shuffled[: options.counts[0]]
        model = train_on(dataset, queued, seed, options.threads)
        scores[len(queued), "both"].append(score(model, dataset, queued))
        for count in options.counts[1:]:
            priority = {n: review_priority(model.annotate(recordings[n])) for n in shuffled if n not in queued}
            queued += sorted(priority, key=priority.__getitem__, reverse=True)[: count - len(queued)]
            model, control = (train_on(dataset, names, seed, options.threads) for names in (queued, shuffled[:count]))
            scores[count, "queue"].append(score(model, dataset, queued))
            scores[count, "random"].append(score(control, dataset, shuffled[:count]))
    for (count, order), runs in scores.items():
        of_model, of_labels = map(fmean, zip(*runs, strict=True))
        print(f"{count} labelled, {order}: model {of_model:.1%}, labels {of_labels:.1%}")


if __name__ == "__main__":
    main()
