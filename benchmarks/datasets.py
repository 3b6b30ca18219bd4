"""Importing long recordings, reading windows of them, and listing 10,000 recordings, on a running site.

python -m benchmarks.datasets [--hours 1 10] [--recordings 10000]
"""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
import psutil

from tests.recording_files import logger_csv, zipped
from tests.site import Site

RATE, CHANNELS = 100, 20


def write_recording(path: Path, hours: float) -> None:
    random, rows = np.random.default_rng(0), round(hours * 3600 * RATE)
    with path.open("wb") as file:
        for first in range(0, rows, 100_000):
            times = np.arange(first, min(first + 100_000, rows)) / RATE
            values = np.sin(times[:, None] * np.arange(1, CHANNELS + 1) / 7) + random.normal(
                0, 0.1, (len(times), CHANNELS)
            )
            table = pl.DataFrame({"time": times, **{f"c{at}": values[:, at].round(5) for at in range(CHANNELS)}})
            table.write_csv(file, include_header=not first)


@contextmanager
def peak_memory(process: psutil.Process) -> Iterator[list[int]]:
    """The list gets the process's resident bytes every 10 ms."""
    sizes: list[int] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()


def import_file(site: Site, path: Path) -> int:
    """Returns the new data set."""
    dataset = site.owner.post(f"/api/projects/{site.new_project()}/datasets/", name=path.name)["id"]
    worker, web = site.child("short"), site.child("web")
    cpu, start = sum(sum(process.cpu_times()[:2]) for process in (worker, web)), time.perf_counter()
    with path.open("rb") as file, peak_memory(worker) as sizes, peak_memory(web) as web_sizes:
        upload = site.owner.call("POST", f"/api/datasets/{dataset}/uploads/", files={"files": file})
        job = site.owner.wait_for_job(upload["job"], 3600)
    seconds, cpu = time.perf_counter() - start, sum(sum(process.cpu_times()[:2]) for process in (worker, web)) - cpu
    print(
        f"{path.name} ({path.stat().st_size / 1e6:.0f} MB): sent and imported in {seconds:.2f} s ({cpu:.2f} s of CPU); "
        f"peak memory {max(sizes) / 1e6:.0f} MB in the worker, {max(web_sizes) / 1e6:.0f} MB on the web"
    )
    print(" ", job["message"])
    return dataset


def time_request(site: Site, what: str, path: str, **params: Any) -> None:
    seconds = []
    for _ in range(9):
        start = time.perf_counter()
        response = site.owner.http.get(path, params=params).raise_for_status()
        seconds.append(time.perf_counter() - start)
    print(f"  {what}: median {median(seconds) * 1000:.0f} ms of 9, {len(response.content) / 1000:.0f} kB")


def write_many(path: Path, count: int) -> None:
    files = {f"recordings/r{number}.csv": logger_csv() + f"2000,{number},0\n" for number in range(count)}
    files["recordings.csv"] = "recording,participant,split\n" + "".join(
        f"r{number},p{number % 50},{('train', 'train', 'test', 'unlabelled')[number % 4]}\n" for number in range(count)
    )
    files["labels.csv"] = "recording,label,start,end\n" + "".join(
        f"r{number},g{(number + at) % 12},{at / 2},{at / 2 + 0.3}\n"
        for number in range(count)
        if number % 4 < 3
        for at in range(4)
    )
    path.write_bytes(zipped(files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, nargs="*", default=[1, 10])
    parser.add_argument("--recordings", type=int, default=10_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, Site(scratch) as site:
        folder = Path(scratch)
        write_recording(folder / "warm-up.csv", 0.01)
        import_file(site, folder / "warm-up.csv")
        for hours in arguments.hours:
            path = folder / f"{hours:g} h.csv"
            write_recording(path, hours)
            recording = site.owner.get(f"/api/datasets/{import_file(site, path)}/recordings/")["results"][0]["id"]
            path.unlink()
            for what, window in {"all of it": {}, "10 min": {"end": 600}, "10 s": {"start": 20, "end": 30}}.items():
                time_request(
                    site, f"{what} in 1,500 points", f"/api/recordings/{recording}/signal/", points=1500, **window
                )
        if arguments.recordings:
            write_many(folder / "many.zip", arguments.recordings)
            dataset = import_file(site, folder / "many.zip")
            time_request(site, "the data set's page", f"/datasets/{dataset}/")
            time_request(
                site,
                "searched, filtered and sorted",
                f"/datasets/{dataset}/",
                q="r1",
                progress="complete",
                order="-gestures",
            )
            time_request(site, "its last page", f"/datasets/{dataset}/", page=10**6)
            time_request(site, "100 recordings by the API", f"/api/datasets/{dataset}/recordings/")


if __name__ == "__main__":
    main()
