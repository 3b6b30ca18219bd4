"""The `kinesics` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from kinesics_ml.errors import InputError
from kinesics_web.cli import elicitation, models, recordings, server, stream, upload

app = typer.Typer(
    help="Gesture research, from the first question to a running recogniser.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (server, recordings, upload, models, elicitation, stream):
    app.add_typer(group.commands)


def main() -> None:
    try:
        app(prog_name="kinesics")
    except (InputError, OSError) as error:
        sys.exit(f"kinesics: {error}")
