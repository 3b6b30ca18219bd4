"""Commands that run the site."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

commands = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]
Home = Annotated[Path | None, typer.Option(envvar="KINESICS_HOME", help="The data folder.  [default: ~/.kinesics]")]
Supervised = Annotated[bool, typer.Option("--supervised", hidden=True)]


def _prepare(home: Path | None, supervised: bool = False) -> None:
    from kinesics_web.serving.supervisor import exit_with_supervisor

    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "kinesics_web.settings"
    if home:
        os.environ["KINESICS_HOME"] = str(home)
    if supervised:
        exit_with_supervisor()


@commands.command()
def serve(host: Host = "127.0.0.1", port: Port = 8000, home: Home = None) -> None:
    """Run the site and its workers."""
    from kinesics_web.serving.supervisor import supervise

    _prepare(home)
    supervise(host, port)


@commands.command()
def web(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    home: Home = None,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
    supervised: Supervised = False,
) -> None:
    """Run one web process, without workers."""
    import socket

    from django.db import OperationalError

    from kinesics_web.serving.supervisor import STARTUP_FAILED, listen
    from kinesics_web.serving.web import run_web

    _prepare(home, supervised)
    try:
        run_web(listen(host, port) if fd is None else socket.socket(fileno=fd), host)
    except OperationalError as error:
        print(f"kinesics: Cannot use the database: {error}", file=sys.stderr)
        raise SystemExit(STARTUP_FAILED) from None


@commands.command()
def worker(
    queue: Annotated[Literal["short", "training", "all"], typer.Option(help="Which jobs to take.")] = "all",
    home: Home = None,
    supervised: Supervised = False,
) -> None:
    """Run one Celery worker."""
    from importlib.metadata import entry_points

    _prepare(home, supervised)
    # Workers import the web package and never the reverse, so they are found by name.
    entry_points(group="kinesics")["worker"].load()(queue)
