"""A simulated annotator labels shrec2021's streams, in the review queue's order and in random order.

python -m benchmarks.review_queue DATA [--seeds 0] [--counts 18 27 36 54]

The annotator copies the published labels. After each batch a quick model is trained, and scored on the test split.
"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.annotator import change_train, unlabel
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.evaluation.review import review_priority
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.dataset import Dataset
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.training.settings import QUICK, Settings
from kinesics_ml.training.train import train


def train_on(dataset: Dataset, names: list[str], seed: int, threads: int) -> Model:
    labelled = change_train(dataset, lambda entry: entry if entry.name in names else unlabel(entry))
    with TemporaryDirectory() as folder:
        return train(labelled, Path(folder), Settings(seed=seed, rounds=0, effort=QUICK), threads=threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--counts", type=int, nargs="+", default=[18, 27, 36, 54])
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    dataset = read_dataset(options.data / "shrec2021")
    recordings = {entry.name: entry.load() for entry in dataset.select("train")}
    for seed in options.seeds:
        shuffled = random.Random(seed).sample(list(recordings), len(recordings))
        queued = shuffled[: options.counts[0]]
        model = train_on(dataset, queued, seed, options.threads)
        print(f"seed {seed}, {len(queued)} labelled: both {evaluate(model, dataset.select('test')).score:.1%}")
        for count in options.counts[1:]:
            priority = {n: review_priority(model.annotate(recordings[n])) for n in shuffled if n not in queued}
            queued += sorted(priority, key=priority.__getitem__, reverse=True)[: count - len(queued)]
            model, control = (train_on(dataset, names, seed, options.threads) for names in (queued, shuffled[:count]))
            by_queue, by_chance = (evaluate(one, dataset.select("test")).score for one in (model, control))
            print(f"seed {seed}, {count} labelled: queue {by_queue:.1%}, random {by_chance:.1%}", flush=True)


if __name__ == "__main__":
    main()
