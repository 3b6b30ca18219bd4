from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.jobs import queue
from kinesics_web.jobs.models import Job
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet


class JobSerializer(serializers.ModelSerializer):
    ended = serializers.BooleanField(read_only=True)

    class Meta:
        model = Job
        fields = [
            *("id", "project", "title", "state", "ended", "progress", "seconds_left", "message", "cancel_requested"),
            *("log", "details", "error", "result_url", "created_at", "started_at", "ended_at"),
        ]
        read_only_fields = fields


class ProjectJobs(mixins.ListModelMixin, ChildViewSet):
    """A project's jobs, newest first."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer


class Jobs(mixins.RetrieveModelMixin, MemberViewSet):
    """A job. Ask again until `ended` is true."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: int) -> Response:
        """Stop the job."""
        queue.cancel_job(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Run a failed or cancelled job again."""
        queue.retry_job(self.get_object())
        return self.retrieve(request)
