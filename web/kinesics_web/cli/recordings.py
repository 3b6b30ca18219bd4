"""Commands for recordings."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

commands = typer.Typer()


@commands.command()
def inspect(
    file: Annotated[Path, typer.Argument(help="A recording, an annotation file or a data-set folder.")],
    rate: Annotated[float | None, typer.Option(metavar="HZ", help="For a file with missing or ruined times.")] = None,
    time_column: Annotated[str | None, typer.Option(help='The column of times; "" ignores them all.')] = None,
    time_unit: Annotated[str | None, typer.Option(help="s, ms, us, ns or days.")] = None,
    decimal_mark: Annotated[str | None, typer.Option(help="A point or a comma.")] = None,
    layout: Annotated[str | None, typer.Option(help="What the channels mean, such as mediapipe21.")] = None,
    stream: Annotated[str | None, typer.Option(help="The stream of an XDF file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what Kinesics understands of a file."""
    reading = {"rate": rate, "time_column": time_column, "time_unit": time_unit, "layout": layout, "stream": stream}
    facts = _describe(file, reading | {"decimal_mark": decimal_mark})
    if as_json:
        typer.echo(json.dumps(facts, ensure_ascii=False))
        return
    for name, value in facts.items():
        if name in ("notes", "problems"):
            typer.echo("".join(f"{name[:-1]:<12}{line}\n" for line in value), nl=False)
        elif name == "reading":
            unit = f" ({value['time_unit']})" if "time_unit" in value else ""
            typer.echo(f"{'times':<12}{value['time_column'] or 'none'}{unit}")
        elif value and name not in ("columns", "events"):
            items = [f"{key} ({number})" for key, number in value.items()] if isinstance(value, dict) else value
            typer.echo(f"{name:<12}{', '.join(items) if isinstance(items, list) else items}")


def _describe(file: Path, reading: dict[str, Any]) -> dict[str, Any]:
    from kinesics_ml.labels.formats.choosing import read_labels
    from kinesics_ml.labels.marks import place_marks
    from kinesics_ml.recordings.archives import is_archive
    from kinesics_ml.recordings.folders import read_dataset
    from kinesics_ml.recordings.readers.reading import Reading
    from kinesics_ml.recordings.readers.understand import understand

    if file.is_dir() or is_archive(file):
        dataset = read_dataset(file)
        return {
            "format": "Data-set folder",
            "splits": Counter(entry.split for entry in dataset.entries),
            "labels": Counter(event.label for entry in dataset.entries for event in entry.events),
            "problems": list(dataset.problems),
        }
    if labels := read_labels(file):
        fields = ("recording", "tier", "label", "start", "end", "unit")
        return {
            "format": labels.format,
            "tiers": list(filter(None, labels.tiers)),
            "labels": Counter(mark.label for mark in labels.marks),
            "orders": {name or file.stem: len(order) for name, order in labels.orders.items()},
            "events": [{name: getattr(mark, name) for name in fields} for mark in labels.marks],
            "problems": labels.problems + place_marks(mark for mark in labels.marks if mark.unit != "clock")[1],
        }
    return understand(file, Reading.parse(reading)).settled(reading).as_json()
