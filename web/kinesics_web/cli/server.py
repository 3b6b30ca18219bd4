"""Commands that run the site."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from kinesics_ml.errors import InputError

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


@contextmanager
def _site(home: Path | None) -> Iterator[None]:
    import django
    from django.db import OperationalError

    _prepare(home)
    django.setup()
    try:
        yield
    except OperationalError as error:
        raise InputError(f"Cannot use the database: {error}") from error


@commands.command()
def serve(host: Host = "127.0.0.1", port: Port = 8000, home: Home = None) -> None:
    """Run the site and its workers."""
    from kinesics_web.serving.supervisor import serve_site

    _prepare(home)
    serve_site(host, port)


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
    except (InputError, OperationalError) as error:
        print(f"kinesics: {error}", file=sys.stderr)
        raise SystemExit(STARTUP_FAILED) from None


@commands.command()
def worker(
    queue: Annotated[Literal["short", "training"] | None, typer.Option(help="Take only these jobs.")] = None,
    home: Home = None,
    alive_file: Annotated[Path | None, typer.Option(help="A file to touch every 10 s, for a health check.")] = None,
    supervised: Supervised = False,
) -> None:
    """Run a Celery worker for each queue, or for one."""
    from importlib.metadata import entry_points

    from kinesics_web.serving.supervisor import WORKERS, supervise

    _prepare(home, supervised)
    if not queue:
        return supervise(
            {name: command + ["--alive-file", str(alive_file)] * bool(alive_file) for name, command in WORKERS.items()}
        )
    # Workers import the web package and never the reverse, so they are found by name.
    entry_points(group="kinesics")["worker"].load()(queue, alive_file)


@commands.command()
def backup(archive: Annotated[Path, typer.Argument(help="The zip file to write.")], home: Home = None) -> None:
    """Write the whole site to one file, even while it runs."""
    with _site(home):
        from kinesics_web.backups.archives import write_backup

        print(f"Wrote {archive}: {write_backup(archive)}", file=sys.stderr)


@commands.command()
def restore(
    archive: Path,
    home: Home = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the site that is there.")] = False,
) -> None:
    """Open a backup, on SQLite or PostgreSQL. Stop the site first."""
    with _site(home):
        from kinesics_web.backups.archives import restore_backup
        from kinesics_web.serving.supervisor import lock_home

        with lock_home():
            print(f"Restored {restore_backup(archive, replace=replace)}", file=sys.stderr)


@commands.command()
def reset_password(username: str, home: Home = None) -> None:
    """Print a link with which someone can choose a new password."""
    with _site(home):
        from django.conf import settings

        from kinesics_web.accounts.models import User
        from kinesics_web.accounts.people import reset_path

        if not (user := User.objects.filter(username__iexact=username).first()):
            raise InputError(f"Nobody is called {username!r} on this site.")
        print((settings.PUBLIC_URL or "http://127.0.0.1:8000") + reset_path(user))
