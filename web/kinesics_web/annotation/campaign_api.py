"""The API of crowd campaigns. Only editors see it, since it holds ids from recruiting services."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers

from kinesics_web.annotation import blind, crowd
from kinesics_web.annotation.models import Campaign, CrowdAnnotator
from kinesics_web.datasets.models import Dataset
from kinesics_web.projects import trash
from kinesics_web.projects.models import Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import id_field
from kinesics_web.shell.links import public_link
from kinesics_web.shell.parsing import parse
from kinesics_web.studies.recruiting import Recruiting


@extend_schema_field(Recruiting.model_json_schema())
class RecruitingField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        return parse(Recruiting, super().to_internal_value(data)).model_dump()


class RecordingIds(serializers.ListField):
    child = id_field()

    def to_representation(self, recordings: Any) -> list[int]:
        return [
            recording.pk for recording in recordings.all() if recording.dataset_id == recordings.instance.dataset_id
        ]


class CampaignSerializer(serializers.ModelSerializer):
    recruiting = RecruitingField(required=False)
    recordings = RecordingIds(required=False, help_text="By default, those that are not complete.")
    gold = RecordingIds(required=False, help_text="Complete recordings, to hide among the others.")
    practice = id_field(source="practice_id", required=False, allow_null=True)
    link = serializers.SerializerMethodField(help_text="What to paste into the recruiting service.")

    class Meta:
        model = Campaign
        fields = ["id", "dataset", "name", "link", "is_open", "instructions", "recruiting", "recordings", "practice"]
        fields += ["gold", "per_recording", "per_person", "gold_per_person", "pass_mark", "created_at"]
        read_only_fields = ["dataset"]

    def get_link(self, campaign: Campaign) -> str:
        return Recruiting(**campaign.recruiting).link(public_link(self.context["request"], campaign.public_path))

    def create(self, data: dict[str, Any]) -> Campaign:
        if "recordings" not in data:
            data["recordings"] = blind.choose_recordings(data["dataset"], "unfinished")
        return self.update(Campaign(), data)

    def update(self, campaign: Campaign, data: dict[str, Any]) -> Campaign:
        work, gold = data.pop("recordings", None), data.pop("gold", None)
        for name, value in data.items():
            setattr(campaign, name, value)
        return crowd.save_campaign(campaign, work, gold)


class DatasetCampaigns(mixins.ListModelMixin, mixins.CreateModelMixin, ChildViewSet):
    """A data set's crowd campaigns."""

    queryset = Campaign.objects.none()
    serializer_class = CampaignSerializer
    parent_model, parent_field = Dataset, "dataset"
    read_role = Role.EDITOR

    def get_queryset(self) -> QuerySet[Campaign]:
        return super().get_queryset().prefetch_related("recordings", "gold")

    def perform_create(self, serializer: Any) -> None:
        serializer.save(dataset=self.parent)


class Campaigns(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """A crowd campaign. Deleting moves it to the trash."""

    queryset = Campaign.objects.none()
    serializer_class = CampaignSerializer
    read_role = Role.EDITOR

    def perform_destroy(self, instance: Campaign) -> None:
        trash.move_to_trash(instance)


class CrowdAnnotatorSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="__str__", read_only=True)
    counts = serializers.BooleanField(read_only=True, help_text="Whether agreement and consensus use their work.")
    code = serializers.CharField(read_only=True, help_text="Their completion code, where the campaign names none.")

    class Meta:
        model = CrowdAnnotator
        read_only_fields = ["worker_id", "extras", "score", "started_at", "finished_at", "sheets"]
        fields = ["id", "name", "code", "counts", "verdict", *read_only_fields]


class CampaignPeople(mixins.ListModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, ChildViewSet):
    """Who came. `verdict` overrules their score on gold. Deleting erases them and their work at once."""

    queryset = CrowdAnnotator.objects.none()
    serializer_class = CrowdAnnotatorSerializer
    parent_model, parent_field = Campaign, "campaign"
    read_role = Role.EDITOR

    def get_queryset(self) -> QuerySet[CrowdAnnotator]:
        return super().get_queryset().prefetch_related("sheets")

    def perform_destroy(self, instance: CrowdAnnotator) -> None:
        instance.erase()
