"""Getting at an uploaded file in a worker, and noting what became of it."""

import logging
import shutil
from pathlib import Path

from kinesics_ml.errors import InputError
from kinesics_web.datasets.models import FileState, UploadedFile
from kinesics_web.jobs.running import Run

MAX_PROBLEMS = 200  # kept for one file; the count is of them all
OUTCOME = ["kind", "state", "message", "problems", "problem_count", "listing", "understood", "columns_key", "recording"]

logger = logging.getLogger(__name__)


def fetch_copy(run: Run, file: UploadedFile, folder: str = "files") -> Path:
    """A copy on this machine, since the storage may be elsewhere."""
    path = run.folder / folder / file.path
    if not path.is_file() or path.stat().st_size != file.size:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with file.original.open("rb") as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy, 1 << 20)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise InputError(f"{file.path}: a file and a folder have the same name.") from None
    return path


def settle(file: UploadedFile, state: FileState, message: str = "", problems: list[str] | None = None) -> None:
    file.state, file.message = state, message.replace("\0", "")
    file.problems = [problem.replace("\0", "") for problem in (problems or [])[:MAX_PROBLEMS]]
    file.problem_count = len(problems or [])


def fail(file: UploadedFile, error: Exception) -> None:
    """Not even a fault in a reader may stop the other files. One of the machine does, so that the job can be rerun."""
    if isinstance(error, OSError | MemoryError):
        raise error
    if not isinstance(error, InputError):
        logger.error("Could not read uploaded file %s", file.pk, exc_info=error)
        error = InputError(f"A fault in Kinesics kept it from being read ({type(error).__name__}).")
    settle(file, FileState.FAILED, str(error))
