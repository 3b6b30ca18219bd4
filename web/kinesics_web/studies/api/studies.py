from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field
from rest_framework import mixins, parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.projects import access, trash
from kinesics_web.projects.models import Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import read
from kinesics_web.shell.files import send_bytes
from kinesics_web.shell.links import public_link
from kinesics_web.shell.parsing import parse
from kinesics_web.studies import creating, exports, media, packing, versions
from kinesics_web.studies.design import Design
from kinesics_web.studies.identification import IdentificationResults, export_confusion, measure_identification
from kinesics_web.studies.models import Referent, Study, StudyKind, Version
from kinesics_web.studies.preview import PreviewCall, preview
from kinesics_web.studies.progress import StudyProgress, measure_progress
from kinesics_web.studies.recruiting import Recruiting
from kinesics_web.studies.screens import SurveyScreen


class StudySerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField(help_text="What participants open, with the service's placeholders.")

    class Meta:
        model = Study
        fields = ["id", "project", "name", "kind", "state", "source", "quota", "lapse_minutes", "shared_computer"]
        fields += ["link", "created_at"]
        read_only_fields = ["project", "kind", "source"]

    def get_link(self, study: Study) -> str | None:
        if study.kind == StudyKind.IMPORTED:
            return None
        return Recruiting(**study.recruiting).link(public_link(self.context["request"], study.public_path))

    def update(self, study: Study, changes: dict[str, Any]) -> Study:
        return creating.change_settings(study, **changes)


class NewStudySerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    template = serializers.ChoiceField(list(creating.TEMPLATES), default="blank")


class StudyUploadSerializer(serializers.Serializer):
    file = serializers.FileField()


class StudyMediaSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="Put it in a referent's or a gesture's `media`.")
    url = serializers.CharField()


class StudyExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField(["csv", "xlsx"], default="csv")
    table = serializers.ChoiceField(exports.TABLES, default="proposals", help_text="For CSV. A workbook holds all.")
    everyone = serializers.BooleanField(default=False, help_text="Also the answers of people who are left out.")
    worker_ids = serializers.BooleanField(default=False, help_text="Needs the editor role.")


class SavedDesign(BaseModel):
    design: Design
    revision: int = Field(description="Send it back when you save.")
    version: int
    participants: int = Field(description="How many people have started on this version.")


class DesignChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    design: Design
    revision: int = Field(description="As you read it. The save is refused if someone has saved since.")
    corrects: bool = Field(
        default=False, description="The edits only correct wording, so old and new answers stay together."
    )


def describe_version(study: Study, version: Version) -> SavedDesign:
    return SavedDesign(
        design=versions.load_design(version.pk),
        revision=study.revision,
        version=version.number,
        participants=version.participants.count(),
    )


class ProjectStudies(mixins.ListModelMixin, ChildViewSet):
    """A project's studies."""

    queryset = Study.objects.none()
    serializer_class = StudySerializer

    @extend_schema(request=NewStudySerializer, responses={201: StudySerializer})
    def create(self, request: Request, project_id: int) -> Response:
        """A draft from a template."""
        study = creating.create_study(self.parent, **read(NewStudySerializer, request.data))
        return Response(self.get_serializer(study).data, status=201)

    @extend_schema(request=StudyUploadSerializer, responses={201: StudySerializer})
    @action(["POST"], detail=False, url_path="from-file", parser_classes=[parsers.MultiPartParser])
    def from_file(self, request: Request, project_id: int) -> Response:
        """A draft from a study's file."""
        study = packing.unpack_study(self.parent, read(StudyUploadSerializer, request.data)["file"])
        return Response(self.get_serializer(study).data, status=201)


class Studies(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """A study. Set `state` to open or close it. Deleting moves it to the trash."""

    queryset = Study.objects.none()
    serializer_class = StudySerializer

    def perform_destroy(self, instance: Study) -> None:
        trash.move_to_trash(instance)

    def get_designed(self) -> Study:
        study = self.get_object()
        if study.kind == StudyKind.IMPORTED:
            raise Http404("An imported study has no design.")
        return study

    @extend_schema(responses=SavedDesign)
    @action(["GET"], detail=True)
    def design(self, request: Request, pk: int) -> Response:
        """What new participants get."""
        study = self.get_designed()
        return Response(describe_version(study, versions.current_version(study)).model_dump())

    @extend_schema(request=DesignChange, responses=SavedDesign)
    @design.mapping.put
    def save_design(self, request: Request, pk: int) -> Response:
        """Save the design. Those who have started stay on their version."""
        study = self.get_designed()
        change = parse(DesignChange, request.data)
        version = versions.save_design(study, change.design, revision=change.revision, corrects=change.corrects)
        return Response(describe_version(study, version).model_dump())

    @extend_schema(responses=SavedDesign)
    @action(["GET"], detail=True, url_path="versions/<int:number>")
    def version(self, request: Request, pk: int, number: int) -> Response:
        """The design exactly as the participants of a version saw it."""
        study = self.get_designed()
        if not (version := study.versions.filter(number=number).first()):
            raise Http404
        return Response(describe_version(study, version).model_dump())

    @extend_schema(request=PreviewCall, responses=SurveyScreen)
    @action(["POST"], detail=True, write_role=Role.VIEWER)
    def preview(self, request: Request, pk: int) -> Response:
        """Walk through the saved design, or one that you send. It stores nothing."""
        return Response(preview(self.get_designed(), parse(PreviewCall, request.data)).model_dump())

    @extend_schema(request=StudyUploadSerializer, responses={201: StudyMediaSerializer})
    @action(["POST"], detail=True, parser_classes=[parsers.MultiPartParser])
    def media(self, request: Request, pk: int) -> Response:
        """Upload a picture or a video. The next save drops it unless the design shows it."""
        study = self.get_designed()
        name = media.store_media(study, read(StudyUploadSerializer, request.data)["file"]).name
        return Response({"name": name, "url": media.find_url(study, name)}, status=201)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def file(self, request: Request, pk: int) -> HttpResponse:
        """The design and its media as a zip, without answers or recruiting codes."""
        study = self.get_designed()
        return send_bytes(packing.pack_study(study), f"{study.name}.study.zip")

    @extend_schema(responses=Recruiting)
    @action(["GET"], detail=True, read_role=Role.EDITOR)
    def recruiting(self, request: Request, pk: int) -> Response:
        """Where people come from, and how they get back."""
        return Response(Recruiting(**self.get_designed().recruiting).model_dump())

    @extend_schema(request=Recruiting, responses=Recruiting)
    @recruiting.mapping.put
    def set_recruiting(self, request: Request, pk: int) -> Response:
        study = self.get_designed()
        return Response(
            creating.change_settings(study, recruiting=parse(Recruiting, request.data).model_dump()).recruiting
        )

    @extend_schema(responses=StudyProgress)
    @action(["GET"], detail=True)
    def progress(self, request: Request, pk: int) -> Response:
        """The funnel and the latest answers."""
        return Response(measure_progress(self.get_object()).model_dump())

    @extend_schema(responses=IdentificationResults)
    @action(["GET"], detail=True)
    def results(self, request: Request, pk: int) -> Response:
        """The accuracy and the confusion matrix of an identification study."""
        return Response(measure_identification(self.get_object()).model_dump())

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def confusion(self, request: Request, pk: int) -> HttpResponse:
        """The same results as a table."""
        study = self.get_object()
        return send_bytes(export_confusion(measure_identification(study)), f"{study.name}.csv")

    @extend_schema(parameters=[StudyExportSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def answers(self, request: Request, pk: int) -> HttpResponse:
        """The answers as a table."""
        study = self.get_object()
        asked = read(StudyExportSerializer, request.query_params.dict())
        if asked["worker_ids"]:
            access.require(study, Role.EDITOR)
        form = asked.pop("format")
        name = f"{study.name} {asked['table']}.csv" if form == "csv" else f"{study.name}.xlsx"
        return send_bytes(exports.export_answers(study, form=form, **asked), name)


class StudyReferentSerializer(serializers.ModelSerializer):
    proposals = serializers.IntegerField(source="counted", read_only=True)

    class Meta:
        model = Referent
        fields = ["id", "name", "category", "pair", "action", "retired", "proposals"]


class Referents(mixins.ListModelMixin, ChildViewSet):
    """A study's referents, with those that only earlier versions asked for. Edit them through the design."""

    queryset = Referent.objects.none()
    serializer_class = StudyReferentSerializer
    parent_model, parent_field = Study, "study"

    def get_queryset(self) -> QuerySet[Referent]:
        counted = Count("proposals", filter=Q(proposals__participant__excluded=False))
        return super().get_queryset().annotate(counted=counted).order_by("position", "pk")
