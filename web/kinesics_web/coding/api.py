from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, views
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_ml.elicitation import proposals as library
from kinesics_web.coding import blindness, codebooks, codings, queues
from kinesics_web.coding.items import STATES, read_study
from kinesics_web.coding.models import BASES, Code, Combination, Frequency, Source
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import Pages, id_field, read
from kinesics_web.studies.models import Study

MAX_GESTURES = 12  # in a proposal, and codes in a gesture


class StudyView(views.APIView):
    """A view under /api/studies/ID/."""

    read_role = Role.VIEWER
    write_role = Role.EDITOR

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        role = self.read_role if request.method in SAFE_METHODS else self.write_role
        self.study = access.fetch(request.user, Study, kwargs["study_id"], role)


def gesture_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=200), min_length=1, max_length=MAX_GESTURES, **options
    )


class CodebookSerializer(serializers.Serializer):
    base = serializers.ChoiceField(list(BASES.items()))


class CodebookView(StudyView):
    write_role = Role.ANNOTATOR

    @extend_schema(responses={200: CodebookSerializer, 204: None})
    def get(self, request: Request, study_id: int) -> Response:
        """What the study's codebook started from, once one is chosen."""
        codebook = codebooks.find_codebook(self.study)
        return Response(CodebookSerializer(codebook).data) if codebook else Response(status=204)

    @extend_schema(request=CodebookSerializer, responses=CodebookSerializer)
    def put(self, request: Request, study_id: int) -> Response:
        """Choose the codebook. An editor can choose again, which replaces every code, until something is coded."""
        codebooks.require_may_start(self.study)
        chosen = read(CodebookSerializer, request.data)
        codebooks.start_codebook(self.study, chosen["base"])
        return Response(chosen)


class CodeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Code
        fields = ["id", "code", "name", "area", "valence", "opposite", "facs", "merged_into"]


class CodeFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="CSV or XLSX with the column code, and perhaps name, area and valence.")


class StudyCodes(mixins.ListModelMixin, mixins.CreateModelMixin, ChildViewSet):
    """A study's codes. Coders can add one."""

    queryset = Code.objects.none()
    serializer_class = CodeSerializer
    parent_model, parent_field = Study, "study"
    write_role = Role.ANNOTATOR

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = codebooks.save_code(Code(study=self.parent, **serializer.validated_data))

    @extend_schema(request=CodeFileSerializer, responses={204: None})
    @action(["post"], detail=False, parser_classes=[MultiPartParser], write_role=Role.EDITOR)
    def upload(self, request: Request, study_id: int) -> Response:
        """Add the codes of a table."""
        codebooks.add_codes_from_file(self.parent, read(CodeFileSerializer, request.data)["file"])
        return Response(status=204)


class CodebookGestureSerializer(serializers.Serializer):
    codes = gesture_field()
    name = serializers.CharField()
    full_name = serializers.CharField()


class NamedGestures(StudyView):
    @extend_schema(responses=CodebookGestureSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """What a coder chooses from: each code that is not merged, and the movements that take several codes."""
        codebook = codebooks.Codes(self.study).codebook
        gestures = [*codebook.compounds, *((code.code,) for code in codebook.codes)]
        return Response(
            [
                {"codes": g, "name": codebook.describe(g), "full_name": "" if g[1:] else codebook[g[0]].name}
                for g in gestures
            ]
        )


class CodeMergeSerializer(serializers.Serializer):
    into = id_field()


class Codes(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """One code. Codings follow a change of its name, and only an unused code can be deleted."""

    queryset = Code.objects.none()
    serializer_class = CodeSerializer

    def get_queryset(self) -> QuerySet[Code]:
        return super().get_queryset().select_related("study")

    def perform_update(self, serializer: Any) -> None:
        for field, value in serializer.validated_data.items():
            setattr(serializer.instance, field, value)
        codebooks.save_code(serializer.instance)

    def perform_destroy(self, instance: Code) -> None:
        codebooks.delete_code(instance)

    @extend_schema(request=CodeMergeSerializer, responses={204: None})
    @action(["post"], detail=True)
    def merge(self, request: Request, pk: int) -> Response:
        """Count this code as another from now on."""
        codebooks.merge_code(self.get_object(), read(CodeMergeSerializer, request.data)["into"])
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @merge.mapping.delete
    def unmerge(self, request: Request, pk: int) -> Response:
        """Undo the merge."""
        codebooks.undo_merge(self.get_object())
        return Response(status=204)


class FactoringSerializer(serializers.Serializer):
    gestures = serializers.ListField(
        child=gesture_field(), max_length=MAX_GESTURES, help_text="The codes of each gesture. None marks it invalid."
    )
    combination = serializers.ChoiceField(Combination.choices, allow_blank=True, default="together")
    frequency = serializers.ChoiceField(Frequency.choices, allow_blank=True, default="once")


class CodedProposalsSerializer(serializers.Serializer):
    proposals = serializers.ListField(child=id_field(), min_length=1, max_length=100_000)


class CodingSerializer(CodedProposalsSerializer, FactoringSerializer):
    suggested = serializers.BooleanField(default=False, help_text="Whether this is a suggestion, accepted as it was.")


class CodingOptionSerializer(serializers.Serializer):
    coding = FactoringSerializer()
    name = serializers.CharField()
    reason = serializers.CharField(help_text="Why it is suggested, or which coders chose it.")


class CodingTaskSerializer(CodedProposalsSerializer):
    text = serializers.CharField()
    referents = serializers.ListField(child=serializers.CharField())
    clip = serializers.CharField(allow_null=True)
    frequency = serializers.ChoiceField(Frequency.choices)
    is_second_opinion = serializers.BooleanField()
    options = CodingOptionSerializer(many=True)


class CodingQueueSerializer(serializers.Serializer):
    total = serializers.IntegerField()
    done = serializers.IntegerField()
    waiting = serializers.IntegerField()
    tasks = CodingTaskSerializer(many=True)


class QueueQuerySerializer(serializers.Serializer):
    skip = serializers.IntegerField(min_value=0, max_value=10**6, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=20, default=1)
    proposal = id_field(required=False, help_text="Only this proposal, even if it is done.")


class Codings(StudyView):
    read_role = write_role = Role.ANNOTATOR
    source = Source.PERSON

    @extend_schema(parameters=[QueueQuerySerializer], responses=CodingQueueSerializer)
    def get(self, request: Request, study_id: int) -> Response:
        """What waits for you. Identical texts come as one task."""
        query = read(QueueQuerySerializer, request.query_params)
        if self.source == Source.SETTLED:
            blindness.show_to_program(self.study, request)
            return Response(CodingQueueSerializer(queues.queue_disputes(self.study, request.user, **query)).data)
        return Response(CodingQueueSerializer(queues.queue_texts(self.study, request.user, **query)).data)

    @extend_schema(request=CodingSerializer, responses={204: None})
    def post(self, request: Request, study_id: int) -> Response:
        """Store your decision on these proposals, in place of any earlier one."""
        sent = read(CodingSerializer, request.data)
        coding = library.Coding(tuple(map(tuple, sent["gestures"])), sent["combination"], sent["frequency"])
        codings.store_coding(self.study, request.user, sent["proposals"], coding, self.source, sent["suggested"])
        return Response(status=204)


class Settlements(Codings):
    read_role = write_role = Role.EDITOR
    source = Source.SETTLED


class WithdrawCodings(StudyView):
    write_role = Role.ANNOTATOR
    source = Source.PERSON

    @extend_schema(request=CodedProposalsSerializer, responses={204: None})
    def post(self, request: Request, study_id: int) -> Response:
        """Take back the decision on these proposals."""
        proposals = read(CodedProposalsSerializer, request.data)["proposals"]
        codings.withdraw_coding(self.study, request.user, proposals, self.source)
        return Response(status=204)


class WithdrawSettlements(WithdrawCodings):
    write_role = Role.EDITOR
    source = Source.SETTLED


class FinishCoding(StudyView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, study_id: int) -> Response:
        """For an editor: see everybody's codings from now on, and give no more second opinions."""
        blindness.finish_coding(self.study, request.user)
        return Response(status=204)


class CodedProposalSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    participant = serializers.CharField()
    referent = serializers.CharField()
    text = serializers.CharField()
    coding_state = serializers.ChoiceField(list(STATES.items()), source="state")
    mine = FactoringSerializer(allow_null=True)
    final = FactoringSerializer(allow_null=True, help_text="Empty where it would break a coder's blindness.")


class ProposalFilterSerializer(serializers.Serializer):
    search = serializers.CharField(default="", allow_blank=True, help_text="Part of a text, a referent or a code.")
    state = serializers.ChoiceField(list(STATES.items()), default="", allow_blank=True)


class CodedProposals(StudyView):
    pagination_class = Pages

    @extend_schema(parameters=[ProposalFilterSerializer], responses=CodedProposalSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """Every proposal that counts, with your coding and the final one."""
        blindness.show_to_program(self.study, request)
        found, _ = codings.search_proposals(
            self.study, request.user, **read(ProposalFilterSerializer, request.query_params)
        )
        pages = Pages()
        return pages.get_paginated_response(
            CodedProposalSerializer(pages.paginate_queryset(found, request), many=True).data
        )


class ReliabilityView(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """κ and α between coders: on `signs`, on signs with identical `texts` counted once, and on `frequency`."""
        measured = codings.measure_coders(read_study(self.study).items)
        return Response({name: asdict(reliability) for name, reliability in measured.items()})
