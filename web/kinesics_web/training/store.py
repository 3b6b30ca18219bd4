"""A model's folder, to and from the site's storage."""

import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from kinesics_ml.errors import InputError
from kinesics_web.projects.models import Project
from kinesics_web.training.models import TrainedModel

if TYPE_CHECKING:
    from kinesics_ml.models.model import Model

MAX_FILE_BYTES = 200 << 20  # our models are a few MB


def attach_folder(trained: TrainedModel, folder: Path) -> list[str]:
    """Store the folder's files, and return the fields of `trained` that now need saving."""
    from kinesics_ml.models.card import MODEL_FILES, read_card

    card, content = read_card(folder), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in MODEL_FILES:
            archive.write(folder / name, name)
    trained.archive.save("model.zip", ContentFile(content.getvalue()), save=False)
    trained.card, trained.live = card.model_dump(mode="json"), card.live
    trained.score = card.validation.score if card.validation else None
    return ["archive", "card", "live", "score"]


def import_model(project: Project, file: UploadedFile) -> TrainedModel:
    from kinesics_ml.models.model import Model

    trained = TrainedModel(project=project, name=PurePosixPath(file.name or "Model").stem[:200])
    with _unzip(file) as folder:
        Model.load(folder)  # refuses a damaged one
        attach_folder(trained, folder)
    trained.save()
    return trained


def require_ready(trained: TrainedModel) -> TrainedModel:
    if not trained.ready:
        raise InputError(f"The model “{trained.name}” has not finished training.")
    return trained


@contextmanager
def unpacked(trained: TrainedModel) -> Iterator[Path]:
    with default_storage.open(str(require_ready(trained).archive.name)) as file, _unzip(file) as folder:
        yield folder


def load_model(trained: TrainedModel) -> "Model":
    """For inference, shared between threads. Its folder is gone: use `unpacked` to train it further."""
    return _load(require_ready(trained).archive.name)


@lru_cache(maxsize=32)
def _load(stored_name: str) -> "Model":
    from kinesics_ml.models.model import Model

    with default_storage.open(stored_name) as file, _unzip(file) as folder:
        return Model.load(folder)


@contextmanager
def _unzip(file: IO[bytes]) -> Iterator[Path]:
    """The model's files, also from a zip of the folder itself."""
    from kinesics_ml.models.card import MODEL_FILES

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "The zip"  # as messages about it will call it
        folder.mkdir()
        try:
            with zipfile.ZipFile(file) as archive:
                members = {PurePosixPath(member.filename).name: member for member in archive.infolist()}
                for name in members.keys() & set(MODEL_FILES):
                    if members[name].file_size > MAX_FILE_BYTES:
                        raise InputError(f"The model's {name} is over the limit of {MAX_FILE_BYTES >> 20} MB.")
                    (folder / name).write_bytes(archive.read(members[name]))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError("This is not a readable zip. Upload a model's folder, zipped.") from error
        yield folder
