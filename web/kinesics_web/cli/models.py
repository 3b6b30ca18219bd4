"""Commands that train and use models."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kinesics_ml.errors import InputError
from kinesics_ml.models.recipes import RECIPES

if TYPE_CHECKING:
    from kinesics_ml.evaluation.report import Report
    from kinesics_ml.models.model import Model
    from kinesics_ml.recordings.dataset import Dataset, Entry
    from kinesics_ml.recordings.recording import Recording
    from kinesics_ml.training.settings import Listener, Progress

commands = typer.Typer()

SplitName = Literal["train", "unlabelled", "calibration", "test"]
ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder.")]
DatasetFolder = Annotated[Path, typer.Argument(metavar="DATASET", help="A data set's folder.")]
Out = Annotated[Path, typer.Option(help="The folder for the new model.")]
Split = Annotated[SplitName | None, typer.Option(case_sensitive=False, help="Only this split's recordings.")]
Participant = Annotated[str | None, typer.Option(help="Only this participant's recordings.")]
Effort = Annotated[float, typer.Option(help="Scales the number of training steps; 0.1 gives a quick first model.")]
Threads = Annotated[int | None, typer.Option(min=1, help="The CPU threads to use.")]


@commands.command()
def train(
    dataset: DatasetFolder,
    out: Out,
    recipe: Annotated[str, typer.Option(help=f"One of: {', '.join(RECIPES)}.")] = "default",
    seed: int = 0,
    rounds: Annotated[int | None, typer.Option(help="The most pseudo-label rounds; 0 turns them off.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Train a causal model, which can run on a stream.")] = False,
    effort: Effort = 1.0,
    teacher: Annotated[Path | None, typer.Option(help="A model that makes the pseudo-labels.")] = None,
    checkpoints: Annotated[Path | None, typer.Option(help="A folder from which a stopped run resumes.")] = None,
    threads: Threads = None,
) -> None:
    """Train a model on a data set's train and unlabelled splits."""
    from kinesics_ml.models.model import Model
    from kinesics_ml.training.check import check_trainable
    from kinesics_ml.training.settings import Settings

    settings, data = Settings(recipe, seed, rounds, live, effort), _read_dataset(dataset)
    check_trainable(data, settings)  # before torch, which takes seconds to load
    from kinesics_ml.training.train import train as train_model

    with _show_progress() as progress:
        model = train_model(
            data,
            out,
            settings,
            progress=progress,
            checkpoints=checkpoints,
            threads=threads,
            teacher=Model.load(teacher) if teacher else None,
        )
    if report := model.card.validation:
        typer.echo(f"Validation score {report.score:.1%} on {report.gestures} gestures. {report.caution}", err=True)
    typer.echo(f"Saved the model in {out}", err=True)


@commands.command()
def calibrate(
    model: ModelFolder,
    dataset: DatasetFolder,
    participant: Annotated[str, typer.Option(help="Whose calibration recordings to learn from.")],
    out: Out,
    effort: Effort = 1.0,
    threads: Threads = None,
) -> None:
    """Fit a model to one participant."""
    from kinesics_ml.models.model import Model
    from kinesics_ml.training.calibrate import calibrate as calibrate_model

    start, data = Model.load(model), _read_dataset(dataset)
    with _show_progress() as progress:
        calibrate_model(start, data, participant, out, effort=effort, progress=progress, threads=threads)
    typer.echo(f"Saved the model in {out}", err=True)


@commands.command()
def annotate(
    model: ModelFolder,
    sources: Annotated[list[Path], typer.Argument(metavar="DATASET | FILE...", help="A data set, or recordings.")],
    split: Split = None,
    participant: Participant = None,
) -> None:
    """Find the gestures in recordings, as CSV."""
    from kinesics_ml.labels.event import to_seconds
    from kinesics_ml.models.model import Model
    from kinesics_ml.tables import format_csv

    loaded = Model.load(model)
    header = ["recording", "label", "start", "end", "nucleus", "confidence"] + ["announced"] * loaded.card.live
    rows: list[list[str | float]] = []
    for name, recording in _read_recordings(loaded, sources, split, participant):
        for event in loaded.annotate(recording):
            times = [to_seconds(time or 0) for time in (event.start_us, event.end_us, event.nucleus_us)]
            announced = [] if event.announced_us is None else [to_seconds(event.announced_us)]
            rows.append([name, event.label, *times, round(event.confidence or 0, 4), *announced])
    sys.stdout.write(format_csv(header, rows))


@commands.command()
def classify(
    model: ModelFolder,
    sources: Annotated[list[Path], typer.Argument(metavar="DATASET | FILE...", help="A data set, or recordings.")],
    split: Split = None,
    participant: Participant = None,
) -> None:
    """Give each cut trial one label, as CSV. "none" means no gesture."""
    from kinesics_ml.models.model import Model
    from kinesics_ml.tables import format_csv

    loaded = Model.load(model)
    rows: list[list[str | float]] = []
    for name, recording in _read_recordings(loaded, sources, split, participant):
        label, confidence = loaded.classify(recording)
        rows.append([name, label, round(confidence, 4)])
    sys.stdout.write(format_csv(["recording", "label", "confidence"], rows))


@commands.command()
def evaluate(
    model: ModelFolder,
    dataset: DatasetFolder,
    split: Annotated[SplitName, typer.Option(case_sensitive=False, help="The split to score on.")] = "test",
    participant: Participant = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole report as JSON.")] = False,
) -> None:
    """Score a model on a data set's labels."""
    from kinesics_ml.evaluation.evaluate import evaluate as evaluate_model
    from kinesics_ml.models.model import Model

    report = evaluate_model(Model.load(model), _select(_read_dataset(dataset), split, participant))
    typer.echo(report.model_dump_json(indent=2) if as_json else "\n".join(_describe(report)))


def _read_dataset(folder: Path) -> "Dataset":
    from kinesics_ml.recordings.folders import read_dataset

    dataset = read_dataset(folder)
    for problem in dataset.problems:
        typer.echo(problem, err=True)
    return dataset


def _select(dataset: "Dataset", split: SplitName | None, participant: str | None) -> "tuple[Entry, ...]":
    if entries := dataset.select(split, participant):
        return entries
    whose = "" if participant is None else f" of the participant “{participant}”"
    where = "" if split is None else f" in the {split} split"
    raise InputError(f"{dataset.name} has no recording{whose}{where}.")


def _read_recordings(
    model: "Model", sources: list[Path], split: SplitName | None, participant: str | None
) -> "Iterator[tuple[str, Recording]]":
    from kinesics_ml.recordings.readers import read_recording

    loaders: list[tuple[str, Callable[[], Recording]]] = []
    for source in sources:
        if source.is_dir() or source.suffix.lower() == ".zip":
            loaders += [(entry.name, entry.load) for entry in _select(_read_dataset(source), split, participant)]
        elif split or participant:
            raise InputError(f"--split and --participant choose from a data set's folder, and {source} is not one.")
        else:
            namesakes = sum(other.stem == source.stem for other in sources) > 1
            loaders.append((str(source) if namesakes else source.stem, partial(read_recording, source)))
    for name, load in loaders:
        recording = load()
        try:
            model.card.inputs.columns(recording.channels, recording.layout, recording.rate)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        yield name, recording


@contextmanager
def _show_progress() -> "Iterator[Listener]":
    """A bar on a terminal, and a line for each tenth in a log."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    shown = set()
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)

        def show(progress: "Progress") -> None:
            bar.update(task, completed=progress.fraction, description=progress.message)
            if not console.is_terminal and (key := (progress.message, int(10 * progress.fraction))) not in shown:
                shown.add(key)
                typer.echo(f"{progress.fraction:4.0%} {progress.message}", err=True)

        yield show


def _describe(report: "Report") -> Iterator[str]:
    yield f"{report.gestures} gestures in {report.recordings} recordings"
    if report.left_out:
        yield f"{report.left_out} more recordings are left out: not reviewed, or labelled by a model"
    for title, value, form in (
        ("Trial accuracy", report.trial_accuracy, ".1%"),
        ("Sequence accuracy", report.sequence_accuracy, ".1%"),
        ("F1", report.f1, ".3f"),
        ("Nucleus error", report.nucleus_error, ".3f"),
        ("Detection rate", report.detection_rate, ".3f"),
        ("False-positive rate", report.false_positive_rate, ".3f"),
        ("False alarms an hour", report.false_alarms_per_hour, ".1f"),
        ("Median delay (s)", report.median_delay, ".3f"),
    ):
        if value is not None:
            yield f"{title:22}{value:{form}}"
    width = max([len("Label"), *(len(score.label) for score in report.by_label)])
    yield f"\n{'Label':{width}}  Gestures  Precision     Recall         F1"
    for score in report.by_label:
        shares = ("–" if share is None else f"{share:.3f}" for share in (score.precision, score.recall, score.f1))
        yield f"{score.label:{width}}  {score.gestures:8}" + "".join(f"{share:>11}" for share in shares)
    if report.caution:
        yield f"\n{report.caution}"
