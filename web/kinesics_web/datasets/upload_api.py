"""The API for bringing files in. Only editors see uploads."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_ml.recordings.readers.reading import Reading
from kinesics_web.datasets import serializers as shapes
from kinesics_web.datasets import uploads
from kinesics_web.datasets.api import BYTES, AnyAccept, InDataset
from kinesics_web.datasets.models import SavedReading, Upload, UploadedFile
from kinesics_web.projects.models import Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import read
from kinesics_web.shell.files import send_file


class DatasetUploads(mixins.ListModelMixin, mixins.CreateModelMixin, InDataset):
    """Uploads of recordings, annotation files, videos and zips.

    One that is made with files is read at once, by its `job`. One without waits for its files and its start.
    """

    queryset = Upload.objects.none()
    serializer_class = shapes.UploadSerializer
    read_role = Role.EDITOR

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = uploads.create_upload(self.parent, self.request.user, **serializer.validated_data)


class Uploads(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """An upload. Deleting it deletes its original files and keeps the recordings."""

    queryset = Upload.objects.none()
    serializer_class = shapes.UploadSerializer
    read_role = Role.EDITOR

    def perform_destroy(self, instance: Upload) -> None:
        uploads.delete_upload(instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def start(self, request: Request, pk: int) -> Response:
        """Start the job that reads its files."""
        upload = self.get_object()
        uploads.start_import(upload, request.user)
        return Response(self.get_serializer(upload).data)


class UploadFiles(mixins.ListModelMixin, ChildViewSet):
    """An upload's files, and what became of each."""

    queryset = UploadedFile.objects.none()
    serializer_class = shapes.UploadedFileSerializer
    parent_model = Upload
    parent_field = "upload"
    read_role = Role.EDITOR

    @extend_schema(request=shapes.NewFilesSerializer, responses={204: None})
    def create(self, request: Request, upload_id: int) -> Response:
        """Add up to 100 files to an upload that has not been started."""
        uploads.add_files(self.parent, read(shapes.NewFilesSerializer, request.data)["files"])
        return Response(status=204)


class UploadedFiles(mixins.RetrieveModelMixin, MemberViewSet):
    """One uploaded file, with what was understood of it."""

    queryset = UploadedFile.objects.none()
    serializer_class = shapes.UploadedFileSerializer
    content_negotiation_class = AnyAccept
    read_role = Role.EDITOR

    @extend_schema(responses=BYTES)
    @action(detail=True)
    def original(self, request: Request, pk: int) -> HttpResponseBase:
        """The file, byte for byte."""
        file = uploads.require_unblinded(request.user, self.get_object())
        return send_file(request, file.original, file.name)

    @extend_schema(request=shapes.RereadingSerializer, responses=shapes.UploadSerializer)
    @action(detail=True, methods=["post"], url_path="read")
    def read_again(self, request: Request, pk: int) -> Response:
        """Answer its question or correct it, and read it again. A recording that people have worked on is kept."""
        file = self.get_object()
        asked = read(shapes.RereadingSerializer, request.data)
        upload = uploads.read_again(file, Reading.parse(asked["reading"]), request.user, reuse=asked["reuse"])
        return Response(shapes.UploadSerializer(upload).data)


class SavedReadings(mixins.ListModelMixin, mixins.DestroyModelMixin, InDataset):
    """The corrections that are applied to new files with the same columns."""

    queryset = SavedReading.objects.none()
    serializer_class = shapes.SavedReadingSerializer
    read_role = Role.EDITOR
