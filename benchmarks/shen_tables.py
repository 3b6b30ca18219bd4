"""Tables II and III of Shen et al. on shrec2021's test split, with the paper's recipes and one seed.

python -m benchmarks.shen_tables DATA [2] [3] [--labelled 27 54 81] [--teachers shen] [--effort 1]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.annotator import describe, keep_labels
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.train import train

TABLE_TWO = ("shen-baseline", "shen-ctc", "shen-many-to-many", "shen")
TEACHERS = {"shen-baseline": 1.0, "shen": 3.0}  # times the effort; with less, CTC gives nothing but blanks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", type=int, nargs="*", default=[2, 3])
    parser.add_argument("--labelled", type=int, nargs="+", default=[27, 54, 81])
    parser.add_argument("--teachers", nargs="+", choices=TEACHERS, default=list(TEACHERS))
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    dataset = read_dataset(options.data / "shrec2021")
    with TemporaryDirectory() as folder:

        def run(title: str, labelled: int, recipe: str, rounds: int, teacher: Model | None = None) -> Model:
            model = train(
                keep_labels(dataset, labelled),
                Path(folder, recipe),
                Settings(recipe, rounds=rounds, effort=options.effort * (TEACHERS.get(recipe, 1) if rounds else 1)),
                threads=options.threads,
                teacher=teacher,
            )
            kept = "" if all(one.kept for one in model.card.rounds) else "  (validation undid the round)"
            print(f"{title}: {describe([evaluate(model, dataset.select('test'))])}{kept}", flush=True)
            return model

        for recipe in TABLE_TWO if 2 in options.tables else ():
            run(f"Table II, {recipe}", len(dataset.entries), recipe, 0)
        for count in options.labelled if 3 in options.tables else ():
            run(f"Table III, {count} labelled, ST-GCN before", count, "st-gcn", 0)
            for recipe in options.teachers:
                teacher = run(f"Table III, {count} labelled, the annotator {recipe}", count, recipe, 1)
                run(f"Table III, {count} labelled, ST-GCN after {recipe}", count, "st-gcn", 1, teacher)


if __name__ == "__main__":
    main()
