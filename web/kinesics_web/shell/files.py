"""Storing users' files, and sending them back."""

import mimetypes
import re
from collections.abc import AsyncIterator
from typing import IO, Any
from uuid import uuid4

from asgiref.sync import sync_to_async
from django.db import models, transaction
from django.db.models.fields.files import FieldFile
from django.db.models.signals import post_delete
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 1 << 20


def _random_name(row: models.Model, filename: str) -> str:
    name = uuid4().hex
    return f"{row._meta.label_lower}/{name[:2]}/{name}"


class StoredFile(models.FileField):
    """A file that is stored under a random name and deleted with its row. Keep the user's name in another field."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{**kwargs, "upload_to": _random_name})

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["upload_to"]
        return name, path, args, kwargs

    def contribute_to_class(self, cls: type[models.Model], name: str, *args: Any, **kwargs: Any) -> None:
        super().contribute_to_class(cls, name, *args, **kwargs)
        post_delete.connect(self._delete_file, sender=cls)

    def _delete_file(self, instance: models.Model, **kwargs: Any) -> None:
        if stored := getattr(instance, self.name).name:
            transaction.on_commit(lambda: self.storage.delete(stored))


def send_bytes(content: bytes, filename: str, *, inline: bool = False) -> HttpResponse:
    return HttpResponse(content, headers=_headers(filename, inline))


def send_file(request: HttpRequest, file: FieldFile, filename: str, *, inline: bool = False) -> HttpResponseBase:
    """Stream a stored file, or the range of it that a video player asks for."""
    size, headers = file.size, {**_headers(filename, inline), "Accept-Ranges": "bytes"}
    start, end, status = 0, size, 200
    if asked := re.fullmatch(r"bytes=(\d{1,18})-(\d{0,18})", request.headers.get("Range", "")):
        start, end, status = int(asked[1]), min(int(asked[2] or size) + 1, size), 206
        if start >= end:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    headers["Content-Length"] = str(end - start)
    return StreamingHttpResponse(_read(file.open("rb"), start, end), status=status, headers=headers)


def _headers(filename: str, inline: bool) -> dict[str, str]:
    filename = re.sub(r"[\x00-\x1f\x7f/\\]", "_", filename)
    return {
        "Content-Type": mimetypes.guess_type("file" + filename[-12:])[0] or "application/octet-stream",
        "Content-Disposition": content_disposition_header(not inline, filename) or "",
        "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; media-src 'self'",
        "Cache-Control": "private, no-cache",
    }


async def _read(file: IO[bytes], start: int, end: int) -> AsyncIterator[bytes]:
    read = sync_to_async(file.read, thread_sensitive=False)
    with file:
        file.seek(start)
        for at in range(start, end, CHUNK_BYTES):
            yield await read(min(CHUNK_BYTES, end - at))
