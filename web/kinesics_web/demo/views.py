from typing import cast

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kinesics_web.accounts.models import User
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.demo.building import build_demo
from kinesics_web.projects.api import ProjectSerializer


@require_POST
def make_demo(request: SignedInRequest) -> HttpResponse:
    return redirect(build_demo(request.user))


class Demo(APIView):
    @extend_schema(request=None, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Make a project of simulated data."""
        return Response(ProjectSerializer(build_demo(cast(User, request.user))).data, 201)
