"""The API of sheets, edits, the gallery and blind work."""

from typing import Any, Literal

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework import generics, serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from kinesics_ml.errors import InputError
from kinesics_web.accounts.models import User
from kinesics_web.annotation import blind, edits, gallery, progress, sheets, suggestions
from kinesics_web.annotation.agreement import BlindReport, report_agreement
from kinesics_web.annotation.models import Edit, Sheet
from kinesics_web.annotation.values import NewEdit, RowId, SavedEdit, Shape, Share, SheetState
from kinesics_web.datasets.models import Dataset, Label, Recording
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.shell.parsing import parse


class EditConflict(Shape):
    detail: str


class HistoryQuery(Shape):
    before: RowId | None = None
    limit: int = Field(50, ge=1, le=1000)


class SheetHistory(Shape):
    edits: list[SavedEdit]
    more: bool


class AcceptanceThreshold(Shape):
    threshold: Share


class NextQuery(Shape):
    after: RowId | None = None


class NextRecording(Shape):
    recording: int | None


class GalleryQuery(Shape):
    order: Literal["recording", "shortest", "longest", "doubtful"] = "recording"
    page: int = Field(1, ge=1, le=10**6)


class BlindAssignment(Shape):
    annotators: list[RowId] = Field(min_length=1, max_length=1000, description="The ids of users.")
    per_recording: int = Field(2, ge=1, le=20)
    recordings: list[RowId] | None = Field(None, description="By default, those that are not complete.")


class SheetCount(Shape):
    count: int


class ListedSheetSerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True)

    class Meta:
        model = Sheet
        fields = ["id", "recording", "purpose", "stage", "author", "annotator", "crowd", "revision", "event_count"]


class EditingView(APIView):
    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, edits.ConflictError):
            return Response({"detail": str(error)}, status=409)
        return super().handle_exception(error)

    def sheet_to_write(self, pk: int) -> Sheet:
        return sheets.require_writer(self.request.user, sheets.fetch_sheet(self.request.user, pk))


def _saved(edit: Edit) -> Response:
    return Response(edits.describe_edit(edit), status=201)


SAVED = {201: SavedEdit, 409: EditConflict}


class OwnSheet(APIView):
    @extend_schema(responses=SheetState)
    def get(self, request: Any, pk: int) -> Response:
        """The labels that you work on: your blind sheet until it is settled, else the shared one."""
        return Response(
            edits.describe_sheet(sheets.open_sheet(request.user, access.fetch(request.user, Recording, pk)))
        )


class RecordingSheets(generics.ListAPIView):
    """The recording's sheets that you may see."""

    queryset = Sheet.objects.none()
    serializer_class = ListedSheetSerializer

    def get_queryset(self) -> Any:
        recording = access.fetch(self.request.user, Recording, self.kwargs["pk"])
        return sheets.visible_sheets(self.request.user).filter(recording=recording).select_related("annotator", "crowd")


class OneSheet(APIView):
    @extend_schema(responses=SheetState)
    def get(self, request: Any, pk: int) -> Response:
        """A sheet's events, suggestions, complete stretches and order, each with its version."""
        return Response(edits.describe_sheet(sheets.fetch_sheet(request.user, pk)))


class Edits(EditingView):
    @extend_schema(
        parameters=[OpenApiParameter("before", int, description="A revision."), OpenApiParameter("limit", int)],
        responses=SheetHistory,
    )
    def get(self, request: Any, pk: int) -> Response:
        """The history, newest first."""
        history = sheets.fetch_sheet(request.user, pk).edits.all()
        asked = parse(HistoryQuery, request.GET.dict())
        found = list((history.filter(revision__lt=asked.before) if asked.before else history)[: asked.limit + 1])
        return Response(
            {"edits": list(map(edits.describe_edit, found[: asked.limit])), "more": len(found) > asked.limit}
        )

    @extend_schema(request=NewEdit, responses=SAVED)
    def post(self, request: Any, pk: int) -> Response:
        """Save an edit. If something in it has changed since its `base`, nothing is saved and the answer is 409."""
        return _saved(edits.save_edit(self.sheet_to_write(pk), request.user.username, parse(NewEdit, request.data)))


class Revert(EditingView):
    @extend_schema(request=None, responses=SAVED)
    def post(self, request: Any, pk: int, key: str) -> Response:
        """Undo anyone's edit, unless what it changed has been changed again."""
        sheet = self.sheet_to_write(pk)
        return _saved(edits.revert_edit(sheet, request.user.username, get_object_or_404(sheet.edits, key=key)))


class Restore(EditingView):
    @extend_schema(request=None, responses={201: SavedEdit})
    def post(self, request: Any, pk: int, key: str) -> Response:
        """Bring back what an edit deleted."""
        sheet = self.sheet_to_write(pk)
        return _saved(edits.restore_deleted(sheet, request.user.username, get_object_or_404(sheet.edits, key=key)))


class AcceptAll(EditingView):
    @extend_schema(request=AcceptanceThreshold, responses={201: SavedEdit})
    def post(self, request: Any, pk: int) -> Response:
        """Accept a model's suggestions from this confidence up. Their events get the origin `pseudo`."""
        sheet = self.sheet_to_write(pk)
        threshold = parse(AcceptanceThreshold, request.data).threshold
        return _saved(suggestions.accept_above(sheet, request.user.username, threshold))


class HandIn(EditingView):
    @extend_schema(request=None, responses=SheetState)
    def post(self, request: Any, pk: int) -> Response:
        """Finish your blind sheet."""
        blind.hand_in(sheet := self.sheet_to_write(pk))
        return Response(edits.describe_sheet(sheet))


class Reopen(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Any, pk: int) -> Response:
        """Give a blind sheet back to its annotator."""
        blind.reopen(access.require(sheets.fetch_sheet(request.user, pk), Role.EDITOR))
        return Response(status=204)


class Consensus(APIView):
    @extend_schema(request=None, responses=SheetState)
    def post(self, request: Any, pk: int) -> Response:
        """Put what most blind annotators agree on into the shared sheet, and the rest beside it as suggestions."""
        recording = sheets.fetch_to_settle(request.user, pk)
        return Response(edits.describe_sheet(blind.propose(recording, request.user.username)))


class Settle(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Any, pk: int) -> Response:
        """End the blind work on a recording, once every disagreement is decided. The shared sheet becomes complete."""
        blind.settle(sheets.fetch_to_settle(request.user, pk), request.user.username)
        return Response(status=204)


class Next(APIView):
    @extend_schema(parameters=[OpenApiParameter("after", int, description="One to skip.")], responses=NextRecording)
    def get(self, request: Any, pk: int) -> Response:
        """Your blind work if you have any, else an unfinished recording, with the most doubtful suggestions first."""
        dataset = access.fetch(request.user, Dataset, pk)
        recording = progress.next_recording(dataset, request.user, parse(NextQuery, request.GET.dict()).after)
        return Response({"recording": recording and recording.pk})


class LabelGallery(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("order", enum=list(gallery.ORDERS)), OpenApiParameter("page", int)],
        responses=gallery.Gallery,
    )
    def get(self, request: Any, pk: int) -> Response:
        """A label's shared events, each with a clip and how odd it is."""
        label = access.fetch(request.user, Label, pk)
        asked = parse(GalleryQuery, request.GET.dict())
        return Response(gallery.build_gallery(label, request.user, asked.order, asked.page).model_dump())


class Blind(APIView):
    @extend_schema(responses=BlindReport)
    def get(self, request: Any, pk: int) -> Response:
        """Progress and agreement of the blind work."""
        dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
        return Response(report_agreement(dataset, request.user).model_dump())

    @extend_schema(request=BlindAssignment, responses={201: SheetCount})
    def post(self, request: Any, pk: int) -> Response:
        """Give each recording to `per_recording` of the annotators, counting those who have it already."""
        dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
        asked = parse(BlindAssignment, request.data)
        recordings = blind.choose_recordings(dataset, "unfinished" if asked.recordings is None else "all")
        if unknown := set(asked.recordings or ()) - set(recordings):
            raise InputError(f"This data set has no recording with the id {min(unknown)}.")
        annotators = [User(pk=annotator) for annotator in set(asked.annotators)]
        chosen = recordings if asked.recordings is None else asked.recordings
        return Response({"count": blind.assign(dataset, chosen, annotators, asked.per_recording)}, status=201)


class Withdraw(APIView):
    @extend_schema(responses={200: SheetCount})
    def delete(self, request: Any, pk: int, annotator: int) -> Response:
        """Take back the recordings that this user has not started."""
        return Response({"count": blind.withdraw(access.fetch(request.user, Dataset, pk, Role.EDITOR), annotator)})


class SettleAgreed(APIView):
    @extend_schema(request=None, responses=SheetCount)
    def post(self, request: Any, pk: int) -> Response:
        """Settle up to 200 recordings on which the annotators leave nothing to decide. Repeat it until none is left."""
        dataset = access.fetch(request.user, Dataset, pk, Role.EDITOR)
        return Response({"count": blind.settle_agreed(dataset, request.user)})
