"""Files on an S3 server."""

import io
from typing import Any

from botocore.exceptions import ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

READ_AHEAD_BYTES = 1 << 20


class Bucket(S3Storage):
    """django-storages downloads a whole file to open it. A window of a ten-hour recording needs only a range."""

    def _open(self, name: str, mode: str = "rb") -> File:
        return File(io.BufferedReader(_Ranges(self.bucket.Object(name)), READ_AHEAD_BYTES), name)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # names are random


class _Ranges(io.RawIOBase):
    def __init__(self, stored: Any) -> None:
        self.stored, self.position = stored, 0
        try:
            self.size = stored.content_length
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                raise FileNotFoundError(stored.key) from error
            raise

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def readall(self) -> bytes:
        return self._fetch(self.size)

    def readinto(self, buffer: Any) -> int:
        content = self._fetch(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def _fetch(self, count: int) -> bytes:
        if self.position >= self.size or not count:
            return b""
        content = self.stored.get(Range=f"bytes={self.position}-{self.position + count - 1}")["Body"].read()
        self.position += len(content)
        return content
