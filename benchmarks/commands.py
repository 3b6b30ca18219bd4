"""The commands that need no server, beside their Python calls: `python -m benchmarks.commands`.

Each runs on a usual input and on ten times that. A command's time includes starting Python and loading its libraries.
"""

import argparse
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZipFile

from benchmarks.datasets import write_recording
from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.elicitation.importing import guess_columns, import_proposals, read_study_table
from kinesics_ml.elicitation.suggestions import Suggester
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.folders import read_dataset, write_dataset
from kinesics_ml.recordings.readers import read_recording
from kinesics_ml.recordings.simulation import eyewear_dataset
from kinesics_ml.tables import read_table, write_csv

RELEASED = Path(__file__).parents[1] / "tests/deployment/released/1.zip"
REFERENTS = 15
MOVES = ["raise", "lower", "tilt", "turn", "close", "open", "puff", "wrinkle", "shake", "purse", "wiggel", "lift"]
PARTS = ["my eyebrows", "head", "the left eye", "both eyes", "mouth", "my cheeks", "nose", "lips", "jaw", "tongue"]
MANNERS = ["", "", "twice", "slowly", "and hold it", "to the right", "for 2 seconds", "then smile", "while nodding"]


class Case(NamedTuple):
    title: str
    command: list[str | Path]
    call: Callable[[], object]


def write_study(path: Path, people: int) -> None:
    chance = random.Random(people)
    rows = [
        [
            f"P{person}",
            f"Referent {referent}",
            " ".join(map(chance.choice, (MOVES, PARTS, MANNERS, MANNERS))).strip(),
            f"sign {referent + int(chance.paretovariate(0.8))}",
        ]
        for person in range(people)
        for referent in range(REFERENTS)
    ]
    path.write_bytes(write_csv(["participant", "referent", "proposal", "code"], rows))


def measure_agreement(path: Path) -> object:
    table = read_study_table(path, path.name, has_header=True)
    study = import_proposals(table, guess_columns(table))
    return Analysis(study.referents, study.proposals).agreement


def suggest_codes(path: Path) -> object:
    suggester = Suggester(load_codebook("facs"))
    return [suggester.suggest(row.cell(2), row.cell(1), limit=1) for row in read_table(path).rows]


def list_cases(folder: Path, scale: int, model: Path) -> Iterator[Case]:
    study, recording, dataset = (folder / f"{scale} {name}" for name in ("study.csv", "recording.csv", "data set"))
    write_study(study, 100 * scale)
    write_recording(recording, scale / 10)
    write_dataset(eyewear_dataset(people=2, recordings=2 * scale, gestures=8), dataset)
    proposals, recordings = f"{100 * scale * REFERENTS:,} proposals", f"{4 * scale} recordings"

    yield Case(f"agreement, {proposals}", ["agreement", study, "--json"], lambda: measure_agreement(study))
    yield Case(f"suggest-codes, {proposals}", ["suggest-codes", study], lambda: suggest_codes(study))
    yield Case(f"inspect, {6 * scale} min of 20 channels", ["inspect", recording], lambda: read_recording(recording))
    yield Case(f"inspect, {recordings}", ["inspect", dataset], lambda: read_dataset(dataset))

    def run_on_each(method: str) -> object:
        run = getattr(Model.load(model), method)
        return [run(entry.load()) for entry in read_dataset(dataset).entries]

    yield Case(f"annotate, {recordings}", ["annotate", model, dataset], lambda: run_on_each("annotate"))
    yield Case(f"classify, {recordings}", ["classify", model, dataset], lambda: run_on_each("classify"))
    yield Case(
        f"evaluate, {2 * scale} recordings",
        ["evaluate", model, dataset, "--split", "train"],
        lambda: evaluate(Model.load(model), read_dataset(dataset).select("train")),
    )


def unpack_released_model(folder: Path) -> Path:
    with ZipFile(RELEASED) as backup:
        stored = [member for member in backup.infolist() if "trainedmodel" in member.filename]
        ZipFile(backup.open(max(stored, key=lambda member: member.file_size))).extractall(folder)
    return folder


def time_command(arguments: list[str | Path]) -> float:
    began = time.perf_counter()
    ended = subprocess.run([sys.executable, "-m", "kinesics_web", *arguments], capture_output=True, check=False)
    assert ended.returncode == 0, ended.stderr.decode()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", type=Path, help="of the simulated eyewear; else the one in the first release's fixture"
    )
    model = parser.parse_args().model
    print(f"{'':38}{'command':>9}{'Python':>9}")
    print(f"{'--help':38}{min(time_command(['--help']) for _ in range(3)):7.2f} s")
    with TemporaryDirectory() as folder:
        model = model or unpack_released_model(Path(folder, "model"))
        for scale in (1, 10):
            for case in list_cases(Path(folder), scale, model):
                command, began = time_command(case.command), time.perf_counter()
                case.call()
                print(f"{case.title:38}{command:7.2f} s{time.perf_counter() - began:7.2f} s", flush=True)


if __name__ == "__main__":
    main()
