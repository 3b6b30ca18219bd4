from typing import Any

from django.db.models import Prefetch, QuerySet
from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, views
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_ml.errors import InputError
from kinesics_web.projects import access
from kinesics_web.projects.models import Project, Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import read
from kinesics_web.shell.files import send_bytes, send_file
from kinesics_web.studies import erasing, review
from kinesics_web.studies.models import Answer, Clip, Decision, Participant, Proposal, Study


class ParticipantFlagSerializer(serializers.Serializer):
    kind = serializers.CharField()
    reason = serializers.CharField()


class StudyParticipantSerializer(serializers.ModelSerializer):
    version = serializers.IntegerField(source="version.number", read_only=True, allow_null=True, default=None)
    flags = ParticipantFlagSerializer(many=True, read_only=True)
    lapsed = serializers.BooleanField(source="has_lapsed", read_only=True)

    class Meta:
        model = Participant
        read_only_fields = ["id", "study", "name", "state", "over_quota", "simulated", "attributes", "allows_clips"]
        read_only_fields += ["started_at", "seen_at"]
        fields = [*read_only_fields, "version", "flags", "lapsed", "decision", "excluded"]

    def update(self, participant: Participant, changes: dict[str, Any]) -> Participant:
        review.decide(Participant.objects.filter(pk=participant.pk), changes.get("decision"), changes.get("excluded"))
        participant.refresh_from_db(fields=["decision", "excluded"])
        return participant


class StudyProposalSerializer(serializers.ModelSerializer):
    clip = serializers.CharField(source="clip.get_absolute_url", read_only=True, allow_null=True)

    class Meta:
        model = Proposal
        fields = ["id", "participant", "referent", "number", "text", "ratings", "clip"]


class ParticipantAnswerSerializer(serializers.ModelSerializer):
    class Meta:
        model = Answer
        fields = ["turn", "kind", "title", "value", "seconds", "created_at"]


class ParticipantDetailSerializer(StudyParticipantSerializer):
    answers = ParticipantAnswerSerializer(many=True, read_only=True)
    proposals = StudyProposalSerializer(many=True, read_only=True)

    class Meta(StudyParticipantSerializer.Meta):
        fields = [*StudyParticipantSerializer.Meta.fields, "answers", "proposals"]


class ParticipantDecisionsSerializer(serializers.Serializer):
    participants = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=10_000
    )
    decision = serializers.ChoiceField(Decision.choices, required=False)
    excluded = serializers.BooleanField(required=False, allow_null=True)


class ParticipantIdentitySerializer(serializers.Serializer):
    worker_id = serializers.CharField(source="worker.value", allow_null=True)
    details = serializers.DictField(source="worker.extras", allow_null=True)
    code = serializers.CharField()


class WorkerErasureSerializer(serializers.Serializer):
    worker_id = serializers.CharField(max_length=200)


class ParticipantCountSerializer(serializers.Serializer):
    participants = serializers.IntegerField(help_text="How many it concerned.")


@extend_schema_view(
    list=extend_schema(
        parameters=[
            OpenApiParameter("show", enum=list(review.FILTERS)),
            OpenApiParameter("search", description="A pseudonym, a completion code or, for editors, a worker id."),
        ]
    )
)
class StudyParticipants(mixins.ListModelMixin, ChildViewSet):
    """The people who have started a study."""

    queryset = Participant.objects.none()
    serializer_class = StudyParticipantSerializer
    parent_model, parent_field = Study, "study"

    def filter_queryset(self, queryset: Any) -> Any:
        query = self.request.query_params
        found = review.find_participants(self.parent, query.get("show", "all"), query.get("search", ""))
        return found.select_related("version").defer("version__design")

    @extend_schema(request=ParticipantDecisionsSerializer, responses=ParticipantCountSerializer)
    @action(["POST"], detail=False)
    def decisions(self, request: Request, study_id: int) -> Response:
        """Approve, reject or leave out several people at once."""
        changes = read(ParticipantDecisionsSerializer, request.data)
        chosen = self.parent.participants.filter(pk__in=changes.pop("participants"))
        return Response({"participants": review.decide(chosen, **changes)})

    @extend_schema(
        parameters=[OpenApiParameter("decision", enum=Decision.values, default="approved")],
        responses={(200, "text/plain"): OpenApiTypes.STR},
    )
    @action(["GET"], detail=False, read_role=Role.EDITOR)
    def ids(self, request: Request, study_id: int) -> HttpResponse:
        """The worker ids to approve, one on each line. People who came without one are listed by their code."""
        decision = request.query_params.get("decision", Decision.APPROVED)
        if decision not in Decision.values:
            raise InputError(f"The decision is one of {', '.join(Decision.values)}.")
        lines = "".join(f"{each}\n" for each in review.list_ids(self.parent, decision))
        return send_bytes(lines.encode(), f"{self.parent.name} {decision}.txt")


class Participants(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """One participant with their answers. Deleting erases them at once and for good."""

    queryset = Participant.objects.none()
    serializer_class = ParticipantDetailSerializer

    def get_queryset(self) -> QuerySet[Participant]:
        proposals = Prefetch("proposals", Proposal.objects.select_related("clip").order_by("pk"))
        return super().get_queryset().prefetch_related(proposals)

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        form = self.get_serializer(self.get_object(), data=request.data, partial=True)
        form.is_valid(raise_exception=True)
        return Response(self.get_serializer(form.save()).data)

    def perform_destroy(self, instance: Participant) -> None:
        erasing.erase(Participant.objects.filter(pk=instance.pk))

    @extend_schema(responses=ParticipantIdentitySerializer)
    @action(["GET"], detail=True, read_role=Role.EDITOR)
    def identity(self, request: Request, pk: int) -> Response:
        """Who this is at the recruiting service."""
        return Response(ParticipantIdentitySerializer(self.get_object()).data)


class StudyProposals(mixins.ListModelMixin, MemberViewSet):
    """The proposals of everyone who is not left out."""

    queryset = Proposal.objects.none()
    serializer_class = StudyProposalSerializer

    def filter_queryset(self, queryset: Any) -> Any:
        study = access.fetch(self.request.user, Study, self.kwargs["study_id"])
        return (
            queryset.filter(participant__study=study, participant__excluded=False).select_related("clip").order_by("pk")
        )


class ClipFile(views.APIView):
    @extend_schema(responses={(200, "video/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A participant's camera clip. It shows a face, so it needs the annotator role."""
        clip = access.fetch(request.user, Clip, pk, Role.ANNOTATOR)
        return send_file(request._request, clip.file, f"clip.{clip.ending}", inline=True)


class WorkerErasure(views.APIView):
    @extend_schema(request=WorkerErasureSerializer, responses=ParticipantCountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Erase a person from all of the project's studies, also those in the trash."""
        project = access.fetch(request.user, Project, project_id, Role.EDITOR)
        worker_id = read(WorkerErasureSerializer, request.data)["worker_id"]
        return Response({"participants": erasing.erase_worker(project, worker_id)})
