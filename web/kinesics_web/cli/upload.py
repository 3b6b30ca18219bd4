"""`kinesics upload`: send files to a running site."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from os.path import commonpath
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kinesics_ml.errors import InputError

if TYPE_CHECKING:
    import httpx

FILES_PER_REQUEST = 50

commands = typer.Typer()


@commands.command()
def upload(
    paths: Annotated[list[Path], typer.Argument(exists=True, help="Recordings, annotation files, folders or zips.")],
    to: Annotated[
        str, typer.Option(metavar="URL", help="The address of a data set's page, or a project's for a new one.")
    ],
    token: Annotated[str, typer.Option(envvar="KINESICS_TOKEN", help="An API token from your account page.")],
    participant: str = "",
    split: Annotated[str, typer.Option(help="train, unlabelled, calibration or test.")] = "",
    complete: Annotated[bool, typer.Option("--complete", help="What has no label is background.")] = False,
    rate: Annotated[float | None, typer.Option(metavar="HZ", help="For files with missing or ruined times.")] = None,
    time_column: str | None = None,
    time_unit: Annotated[str | None, typer.Option(help="s, ms, us, ns or days.")] = None,
    decimal_mark: Annotated[str | None, typer.Option(help="A point or a comma.")] = None,
    layout: str | None = None,
    stream: Annotated[str | None, typer.Option(help="The stream of XDF files.")] = None,
    tier: Annotated[list[str] | None, typer.Option(help="A tier of the annotation files; repeat it for more.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each file's outcome as JSON.")] = False,
) -> None:
    """Upload files to a data set, and say what became of each. Exits with 1 if any was not imported."""
    import httpx
    from rich.console import Console
    from rich.progress import Progress

    site, kind, number = _read_address(to)
    files = dict(_list_files(paths))
    if not files:
        raise InputError("There are no files to upload.")
    reading: dict[str, object] = {
        "rate": rate,
        "time_column": time_column,
        "time_unit": time_unit,
        "decimal_mark": decimal_mark,
    }
    reading |= {"layout": layout, "stream": stream, "tiers": tier}
    options = {"participant": participant, "split": split.lower(), "complete": complete, "reading": reading}
    client = httpx.Client(base_url=site, headers={b"Authorization": f"Bearer {token.strip()}".encode()}, timeout=600)
    with client, Progress(console=Console(stderr=True), transient=True) as progress:
        if kind == "projects":
            named = {"name": paths[0].resolve().stem}
            number = _call(client, "POST", f"/api/projects/{number}/datasets/", json=named)["id"]
        made = _call(client, "POST", f"/api/datasets/{number}/uploads/", json=options)["id"]
        names = list(files)
        for at in progress.track(range(0, len(names), FILES_PER_REQUEST), description="Sending"):
            _send(client, made, {name: files[name] for name in names[at : at + FILES_PER_REQUEST]})
        job = {"id": _call(client, "POST", f"/api/uploads/{made}/start/")["job"]}
        reading_task = progress.add_task("Reading", total=1)
        while not (job := _call(client, "GET", f"/api/jobs/{job['id']}/"))["ended"]:
            progress.update(reading_task, completed=job["progress"])
            time.sleep(0.2)
        if job["state"] != "done":
            raise InputError(job["error"] or "The import was cancelled.")
        outcomes = list(_list_outcomes(client, made))
    for file in outcomes:
        lines = [f"{file['state']:<10} {file['path']}  {file['message']}".strip(), *file["problems"]]
        typer.echo(json.dumps(file, ensure_ascii=False) if as_json else "\n           ".join(lines))
    typer.echo(f"{job['message']} See {site}/uploads/{made}/", err=True)
    raise typer.Exit(int(any(file["state"] in ("failed", "question") for file in outcomes)))


def _read_address(address: str) -> tuple[str, str, int]:
    if match := re.match(r"(https?://[\w.:\[\]-]+)/(datasets|projects)/(\d+)", address):
        return match[1], match[2], int(match[3])
    raise InputError("--to needs the address of a data set or a project, such as http://localhost:8000/datasets/1/")


def _list_files(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    """Each under its path from the folder that all of `paths` share."""
    from kinesics_ml.recordings.archives import is_clutter

    paths = [path.resolve() for path in paths]
    root = Path(commonpath([path.parent for path in paths]))
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            name = file.relative_to(root).as_posix()
            if file.is_file() and not is_clutter(PurePosixPath(name)):
                yield name, file


def _send(client: "httpx.Client", upload: int, files: dict[str, Path]) -> None:
    with ExitStack() as stack:
        opened = [("files", ("file", stack.enter_context(path.open("rb")))) for path in files.values()]
        _call(client, "POST", f"/api/uploads/{upload}/files/", data={"paths": list(files)}, files=opened)


def _list_outcomes(client: "httpx.Client", upload: int) -> Iterator[dict[str, Any]]:
    number, more = 0, True
    while more:
        number += 1
        page = _call(client, "GET", f"/api/uploads/{upload}/files/", params={"page": number, "page_size": 1000})
        yield from page["results"]
        more = bool(page["next"])


def _call(client: "httpx.Client", method: str, path: str, **options: Any) -> Any:
    import httpx

    try:
        response = client.request(method, path, **options)
    except httpx.HTTPError as error:
        raise InputError(f"{client.base_url} cannot be reached: {error}") from None
    answer = response.json() if "json" in response.headers.get("Content-Type", "") else None
    if not response.is_success or (answer is None and response.content):
        reason = answer.get("detail", answer) if isinstance(answer, dict) else response.reason_phrase
        raise InputError(f"The site answered {response.status_code}: {reason}")
    return answer
