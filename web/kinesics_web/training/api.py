from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_ml.errors import InputError
from kinesics_ml.models.recipes import RECIPES
from kinesics_web.datasets.models import Dataset, Split
from kinesics_web.jobs.api import JobSerializer
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import id_field, read
from kinesics_web.shell.files import send_bytes, send_file
from kinesics_web.training import reports, starting, store
from kinesics_web.training.models import Score, TrainedModel

FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}


class ModelSummarySerializer(serializers.ModelSerializer):
    ready = serializers.BooleanField(read_only=True, help_text="False until `job` has trained it.")

    class Meta:
        model = TrainedModel
        fields = ["id", "name", "project", "dataset", "job", "parent", "live", "ready", "held_out", "suggests"]
        fields += ["score", "test_score", "created_at"]
        read_only_fields = [name for name in fields if name not in ("name", "suggests")]


class ModelScoreSerializer(serializers.ModelSerializer):
    part = serializers.CharField(help_text="The `split` that lists its outcomes.")
    report = serializers.SerializerMethodField()

    class Meta:
        model = Score
        fields = ["part", "dataset", "split", "participant", "report"]

    def get_report(self, score: Score) -> dict[str, Any] | None:
        return reports.without_outcomes(score.report)


class ModelDetailSerializer(ModelSummarySerializer):
    card = serializers.SerializerMethodField()
    test_report = serializers.SerializerMethodField()
    scores = serializers.SerializerMethodField(help_text="Its reports on other recordings than its own test split.")

    class Meta(ModelSummarySerializer.Meta):
        fields = [*ModelSummarySerializer.Meta.fields, "card", "test_report", "scores"]

    def get_card(self, trained: TrainedModel) -> dict[str, Any]:
        return trained.card and trained.card | {"validation": reports.without_outcomes(trained.card["validation"])}

    def get_test_report(self, trained: TrainedModel) -> dict[str, Any] | None:
        return reports.without_outcomes(trained.test_report)

    @extend_schema_field(ModelScoreSerializer(many=True))
    def get_scores(self, trained: TrainedModel) -> Any:
        return ModelScoreSerializer(reports.list_scores(trained), many=True).data


class ChosenDatasetSerializer(serializers.Serializer):
    dataset = id_field()


class EffortSerializer(serializers.Serializer):
    effort = serializers.FloatField(default=1.0, help_text="Scales the number of training steps. 0.1 is a first look.")


class TrainingSerializer(ChosenDatasetSerializer, EffortSerializer):
    name = serializers.CharField(max_length=120, default="", allow_blank=True)
    live = serializers.BooleanField(default=False, help_text="A causal model, which can run on a stream.")
    recipe = serializers.ChoiceField(list(RECIPES), default="default")
    seed = serializers.IntegerField(default=0)
    rounds = serializers.IntegerField(default=None, allow_null=True, help_text="The most pseudo-label rounds.")
    teacher = id_field(default=None, help_text="A model that makes the pseudo-labels.", allow_null=True)


class TrainingRunsSerializer(TrainingSerializer):
    repeat = serializers.ChoiceField(["seeds", "participants"])


class ExamSerializer(serializers.Serializer):
    dataset = id_field(default=None, help_text="By default, the model's own.", allow_null=True)
    split = serializers.ChoiceField(Split.choices, default=Split.TEST)
    participant = serializers.CharField(max_length=200, default="", allow_blank=True, help_text="By default, everyone.")


class CalibrationSerializer(ChosenDatasetSerializer, EffortSerializer):
    participant = serializers.CharField(max_length=200, allow_blank=True)


class ModelUploadSerializer(serializers.Serializer):
    file = serializers.FileField()


class ConfusionCellSerializer(serializers.Serializer):
    split = serializers.CharField(default="validation", help_text='Or "test", or the `part` of one of its scores.')
    true = serializers.CharField(help_text='A label, or "none" for false alarms.')
    predicted = serializers.CharField(help_text='A label, or "none" for misses.')


class ModelOutcomeSerializer(serializers.Serializer):
    recording = serializers.IntegerField()
    name = serializers.CharField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    confidence = serializers.FloatField(allow_null=True)


def _find_dataset(project_id: int, pk: int) -> Dataset:
    if not (dataset := access.outside_trash(Dataset).filter(project=project_id, pk=pk).first()):
        raise InputError(f"This project has no data set {pk}.")
    return dataset


class ProjectModels(mixins.ListModelMixin, ChildViewSet):
    """A project's models."""

    queryset = TrainedModel.objects.none()
    serializer_class = ModelSummarySerializer

    def get_queryset(self) -> QuerySet[TrainedModel]:
        return super().get_queryset().defer("card", "test_report", "learnt_from")

    @extend_schema(request=TrainingSerializer, responses={201: ModelSummarySerializer})
    def create(self, request: Request, project_id: int) -> Response:
        """Start training. An annotator then suggests labels for the data set, and for its new recordings."""
        return Response(ModelSummarySerializer(self._train(TrainingSerializer)[0]).data, 201)

    @extend_schema(request=TrainingRunsSerializer, responses={201: ModelSummarySerializer(many=True)})
    @action(detail=False, methods=["post"], pagination_class=None)
    def runs(self, request: Request, project_id: int) -> Response:
        """Train with three seeds, or leaving out each participant in turn. Each run is a job."""
        return Response(ModelSummarySerializer(self._train(TrainingRunsSerializer), many=True).data, 201)

    @extend_schema(request=ModelUploadSerializer, responses={201: ModelSummarySerializer})
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def upload(self, request: Request, project_id: int) -> Response:
        """Add a model from its folder, zipped."""
        trained = store.import_model(self.parent, **read(ModelUploadSerializer, request.data))
        return Response(ModelSummarySerializer(trained).data, 201)

    def _train(self, serializer: type[TrainingSerializer]) -> list[TrainedModel]:
        from kinesics_ml.training.settings import Settings

        given = read(serializer, self.request.data)
        dataset, name = _find_dataset(self.parent.pk, given.pop("dataset")), given.pop("name")
        repeat, teacher = given.pop("repeat", "once"), None
        if (pk := given.pop("teacher")) and not (teacher := self.parent.models.filter(pk=pk, deleted_at=None).first()):
            raise InputError(f"This project has no model {pk}.")
        return starting.start_training(dataset, self.user, Settings(**given), name=name, repeat=repeat, teacher=teacher)


class Models(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """A model with its card. Deleting moves it to the trash."""

    queryset = TrainedModel.objects.none()
    serializer_class = ModelDetailSerializer

    def perform_update(self, serializer: Any) -> None:
        # Only these fields: a worker may be storing the others.
        TrainedModel.objects.filter(pk=serializer.instance.pk).update(**serializer.validated_data)
        serializer.instance.refresh_from_db()

    def perform_destroy(self, instance: TrainedModel) -> None:
        starting.discard(instance)

    @extend_schema(request=ChosenDatasetSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def suggest(self, request: Request, pk: int) -> Response:
        """Suggest labels for a data set's recordings, except those in the test split."""
        trained = self.get_object()
        dataset = _find_dataset(trained.project_id, read(ChosenDatasetSerializer, request.data)["dataset"])
        return Response(JobSerializer(starting.start_suggesting(trained, self.user, dataset)).data, 202)

    @extend_schema(request=ExamSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def evaluate(self, request: Request, pk: int) -> Response:
        """Score the model on its own test split, for its `test_report`, or on other recordings, for its `scores`."""
        trained, exam = self.get_object(), read(ExamSerializer, request.data)
        exam["dataset"] = exam["dataset"] and _find_dataset(trained.project_id, exam["dataset"])
        return Response(JobSerializer(starting.start_evaluation(trained, self.user, **exam)).data, 202)

    @extend_schema(request=CalibrationSerializer, responses={201: ModelSummarySerializer})
    @action(detail=True, methods=["post"])
    def calibrate(self, request: Request, pk: int) -> Response:
        """Fit a copy of the model to one participant's calibration recordings."""
        base, given = self.get_object(), read(CalibrationSerializer, request.data)
        dataset = _find_dataset(base.project_id, given["dataset"])
        trained = starting.start_calibration(base, self.user, dataset, given["participant"], given["effort"])
        return Response(ModelSummarySerializer(trained).data, 201)

    @extend_schema(request=EffortSerializer, responses={201: ModelSummarySerializer})
    @action(detail=True, methods=["post"])
    def teach(self, request: Request, pk: int) -> Response:
        """Train a live model, and fine-tune it on this model's pseudo-labels."""
        trained = starting.start_recogniser(self.get_object(), self.user, **read(EffortSerializer, request.data))
        return Response(ModelSummarySerializer(trained).data, 201)

    @extend_schema(parameters=[ConfusionCellSerializer], responses=ModelOutcomeSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def outcomes(self, request: Request, pk: int) -> Response:
        """The events in one cell of the confusion matrix."""
        trained, cell = self.get_object(), read(ConfusionCellSerializer, request.query_params)
        return Response(reports.list_outcomes(trained, self.user, **cell))

    @extend_schema(responses=FILE)
    @action(detail=True, read_role=Role.EDITOR)
    def download(self, request: Request, pk: int) -> HttpResponseBase:
        """The model's folder, zipped."""
        trained = store.require_ready(self.get_object())
        return send_file(request, trained.archive, f"{trained.name}.zip")

    @extend_schema(responses=FILE)
    @action(detail=True, read_role=Role.EDITOR)
    def onnx(self, request: Request, pk: int) -> HttpResponseBase:
        """The network with its features, as one ONNX file."""
        from kinesics_ml.models.card import NETWORK

        trained = self.get_object()
        with store.unpacked(trained) as folder:
            return send_bytes((folder / NETWORK).read_bytes(), f"{trained.name}.onnx")

    @extend_schema(responses=FILE)
    @action(detail=True, url_path="pseudo-labels", read_role=Role.EDITOR)
    def pseudo_labels(self, request: Request, pk: int) -> HttpResponseBase:
        """What the model found in its data set's unreviewed time, as a labels.csv whose origin is "pseudo"."""
        trained = self.get_object()
        if not trained.pseudo_labels:
            raise Http404("This model has not suggested labels for its data set.")
        return send_file(request, trained.pseudo_labels, f"{trained.name} pseudo-labels.csv")
