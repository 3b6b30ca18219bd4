from dataclasses import asdict
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, views
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_ml.elicitation.charts import CHARTS
from kinesics_ml.elicitation.importing import MAX_COLUMNS, ROLES, Column
from kinesics_ml.elicitation.report import write_results
from kinesics_ml.elicitation.sheets import SHEETS
from kinesics_web.analysis import downloads, gesture_sets, imports, results
from kinesics_web.coding import blindness
from kinesics_web.coding.api import StudyView, gesture_field
from kinesics_web.datasets.models import Dataset
from kinesics_web.projects import access
from kinesics_web.projects.models import Project, Role
from kinesics_web.projects.viewsets import ChildViewSet
from kinesics_web.shell.api import id_field, read
from kinesics_web.studies.models import Referent, Study

FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class Agreement(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """Every agreement measure with its interval, as `kinesics agreement --json` prints them."""
        return Response(results.load_results(self.study).analysis.agreement.to_json())


class Patterns(StudyView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """The index of gestures; area, complexity, valence and ratings by referent; the t-tests of valence."""
        analysis = results.load_results(self.study).analysis
        return Response(
            {
                "index": [{"codes": g, "name": analysis.codebook.describe(g), "n": n} for g, n in analysis.index],
                "areas": analysis.areas,
                "complexity": analysis.complexity,
                "valence": analysis.valence.counts,
                "valence_ratios": analysis.valence.ratios,
                "valence_tests": list(map(asdict, analysis.valence.tests)),
                "ratings": {
                    scale: {name: asdict(e) for name, e in rated.items()} for scale, rated in analysis.ratings.items()
                },
            }
        )


class TwoReferentsSerializer(serializers.Serializer):
    first = serializers.CharField(help_text="A referent's name.")
    second = serializers.CharField()


class ReferentComparison(StudyView):
    @extend_schema(parameters=[TwoReferentsSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """Two referents' agreement rates, their difference and their coagreement, with jackknife intervals."""
        query = read(TwoReferentsSerializer, request.query_params)
        return Response(asdict(results.compare_referents(self.study, **query)))


class TwoGroupsSerializer(serializers.Serializer):
    question = serializers.CharField(help_text="An attribute of the participants.")
    first = serializers.CharField(help_text="The first group's answer.")
    second = serializers.CharField(default="", allow_blank=True, help_text="Empty for everybody else who answered.")


class GroupComparison(StudyView):
    @extend_schema(parameters=[TwoGroupsSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """Two groups' agreement rates and their difference, with bootstrap intervals."""
        return Response(asdict(results.compare_groups(self.study, **read(TwoGroupsSerializer, request.query_params))))


class GesturePinSerializer(serializers.Serializer):
    referent = serializers.CharField()
    gesture = gesture_field(allow_null=True, help_text="Its codes, or null to leave the choice to the scores.")


class CandidateSerializer(serializers.Serializer):
    gesture = gesture_field()
    n = serializers.IntegerField()
    score = serializers.FloatField()
    rate = serializers.FloatField()
    is_frequent = serializers.BooleanField(help_text="Proposed at least 10 times in all, and 3 for this referent.")


class GestureChoiceSerializer(serializers.Serializer):
    referent = serializers.CharField(source="referent.name")
    category = serializers.CharField(source="referent.category")
    gesture = gesture_field(allow_null=True)
    name = serializers.SerializerMethodField()
    reason = serializers.CharField()
    is_pinned = serializers.BooleanField()
    is_paired = serializers.BooleanField(allow_null=True)
    conflicts = serializers.ListField(child=serializers.CharField())
    candidate = CandidateSerializer(allow_null=True)
    runners_up = CandidateSerializer(many=True)
    ties = CandidateSerializer(many=True)

    def get_name(self, choice: Any) -> str:
        return self.context["codebook"].describe(choice.gesture or ())


class GestureSet(StudyView):
    @extend_schema(responses=GestureChoiceSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """One gesture for each referent."""
        analysis = results.load_results(self.study).analysis
        return Response(
            GestureChoiceSerializer(analysis.gesture_set, many=True, context={"codebook": analysis.codebook}).data
        )

    @extend_schema(request=GesturePinSerializer, responses=GestureChoiceSerializer(many=True))
    def post(self, request: Request, study_id: int) -> Response:
        """Choose one referent's gesture yourself. The others are chosen again around it."""
        gesture_sets.pin_gesture(self.study, **read(GesturePinSerializer, request.data))
        return self.get(request, study_id)


class LabelTargetSerializer(serializers.Serializer):
    dataset = id_field(required=False, help_text="Leave it out to make a new data set.")


class GestureLabels(StudyView):
    @extend_schema(request=LabelTargetSerializer, responses=LabelTargetSerializer)
    def post(self, request: Request, study_id: int) -> Response:
        """Turn the gesture set into a data set's labels."""
        chosen = read(LabelTargetSerializer, request.data).get("dataset")
        dataset = access.fetch(request.user, Dataset, chosen, Role.EDITOR) if chosen else None
        return Response({"dataset": gesture_sets.make_labels(self.study, dataset).pk})


class NewStudySerializer(serializers.Serializer):
    study = serializers.IntegerField()


class GestureIdentification(StudyView):
    @extend_schema(request=None, responses={201: NewStudySerializer})
    def post(self, request: Request, study_id: int) -> Response:
        """Make an identification study from the gesture set."""
        return Response({"study": gesture_sets.make_identification_study(self.study, request.user).pk}, status=201)


class ReferentGroupingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Referent
        fields = ["id", "name", "category", "pair", "action"]
        read_only_fields = ["name"]


class ReferentGroupings(mixins.ListModelMixin, mixins.UpdateModelMixin, ChildViewSet):
    """The categories and pairs that the gesture set obeys. Only an imported study's are changed here."""

    queryset = Referent.objects.none()
    serializer_class = ReferentGroupingSerializer
    parent_model, parent_field = Study, "study"

    def perform_update(self, serializer: Any) -> None:
        gesture_sets.require_imported(self.parent)
        serializer.save()


def _path_choice(name: str, values: Any) -> OpenApiParameter:
    return OpenApiParameter(name, str, OpenApiParameter.PATH, enum=list(values))


class ComparedSerializer(serializers.Serializer):
    question = serializers.CharField(required=False, help_text="For `groups`, as in its comparison.")
    first = serializers.CharField(required=False, help_text="For `referents` and `groups`, as in their comparisons.")
    second = serializers.CharField(required=False, allow_blank=True)


class Figure(StudyView):
    @extend_schema(
        parameters=[
            _path_choice("name", [*CHARTS, *downloads.COMPARISONS]),
            _path_choice("ending", downloads.FIGURE_FORMATS),
            ComparedSerializer,
        ],
        responses=FILE,
    )
    def get(self, request: Request, study_id: int, name: str, ending: str) -> HttpResponse:
        """A figure for a paper."""
        return downloads.send_figure(self.study, name, ending, read(ComparedSerializer, request.query_params))


class Table(StudyView):
    @extend_schema(
        parameters=[
            _path_choice("name", [*SHEETS, *downloads.COMPARISONS, "all"]),
            _path_choice("ending", downloads.TABLE_FORMATS),
            ComparedSerializer,
        ],
        responses=FILE,
    )
    def get(self, request: Request, study_id: int, name: str, ending: str) -> HttpResponse:
        """A table. `all.xlsx` holds every one."""
        if name in ("all", *results.REVEALING):
            blindness.show_to_program(self.study, request)
        return downloads.send_table(
            self.study, request.user, name, ending, read(ComparedSerializer, request.query_params)
        )


class StudyReportSerializer(serializers.Serializer):
    methods = serializers.CharField()
    results = serializers.CharField()


class Report(StudyView):
    @extend_schema(responses=StudyReportSerializer)
    def get(self, request: Request, study_id: int) -> Response:
        """The report's paragraphs."""
        found = results.load_results(self.study)
        methods = results.describe_methods(self.study, found)
        return Response({"methods": methods, "results": write_results(found.analysis)})


class ReportFile(StudyView):
    @extend_schema(responses={(200, "text/html"): OpenApiTypes.BINARY})
    def get(self, request: Request, study_id: int) -> HttpResponse:
        """The report with its figures and tables, as one HTML file."""
        return downloads.send_report(self.study)


class StudyColumnSerializer(serializers.Serializer):
    role = serializers.ChoiceField(list(ROLES.items()), allow_blank=True)
    owner = serializers.CharField(max_length=200, allow_blank=True, default="")


class StudyTableSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="CSV or XLSX, long or wide.")
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    has_header = serializers.BooleanField(allow_null=True, default=None)
    columns = serializers.JSONField(
        required=False,
        help_text="A list with `role` and `owner` for each column, as the preview gives it. Guessed if left out.",
    )

    def validate_columns(self, given: Any) -> list[Column]:
        checked = StudyColumnSerializer(data=given, many=True, max_length=MAX_COLUMNS)  # type: ignore[call-arg]
        checked.is_valid(raise_exception=True)
        return [Column(**column) for column in checked.validated_data]


class StudyImportSerializer(StudyTableSerializer):
    as_job = serializers.BooleanField(
        default=False, help_text="For a large table. The job's `result_url` is the study."
    )


class StudyImportJobSerializer(serializers.Serializer):
    job = serializers.IntegerField()


class StudyImport(views.APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=StudyImportSerializer, responses={201: NewStudySerializer, 202: StudyImportJobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a study from a table of answers."""
        project = access.fetch(request.user, Project, project_id, Role.EDITOR)
        sent = read(StudyImportSerializer, request.data)
        table = sent["name"], sent["file"], sent["has_header"], sent.get("columns")
        if sent["as_job"]:
            return Response({"job": imports.start_import(project, request.user, *table).pk}, status=202)
        return Response({"study": imports.import_study(project, *table).pk}, status=201)


class StudyImportPreview(views.APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=StudyTableSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, project_id: int) -> Response:
        """The table's `columns` with their roles, and what would be `found` or the `problem`. Nothing is stored."""
        access.fetch(request.user, Project, project_id, Role.EDITOR)
        sent = read(StudyTableSerializer, request.data)
        return Response(imports.preview_import(sent["file"], sent["has_header"], sent.get("columns")))
