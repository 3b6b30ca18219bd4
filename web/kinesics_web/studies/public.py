"""The public link of a study: its page, and the calls that the page makes. None of them needs an account."""

from contextlib import suppress
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, ConfigDict, Field
from rest_framework import exceptions, parsers, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.projects import access
from kinesics_web.shell.api import read
from kinesics_web.shell.files import send_file
from kinesics_web.shell.links import remember_ticket
from kinesics_web.shell.parsing import parse_json
from kinesics_web.studies import clips, taking_part
from kinesics_web.studies.design import Line
from kinesics_web.studies.models import Participant, Study, StudyKind, StudyState
from kinesics_web.studies.screens import SurveyScreen
from kinesics_web.studies.steps import SurveyValue

COOKIE = "kinesics_survey"
COOKIE_DAYS = 90
MAX_CALL_BYTES = 128_000

Call = TypeVar("Call", bound=BaseModel)


class SurveyStart(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ticket: Line = ""
    consents: bool
    terms: Line = Field(
        default="", description="From the consent page. If its text has changed since, it is shown again."
    )
    clips: bool = Field(default=False, description="The separate consent to camera clips.")
    worker_id: Line = Field(default="", description="Only where the link's own query string lacks the id.")


class SurveyAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ticket: Line
    turn: int = Field(ge=0, le=10**6)
    nonce: str = Field(
        default="", pattern=r"^[A-Za-z0-9_-]{0,64}$", description="Random, and the same when you send again."
    )
    value: SurveyValue = SurveyValue()


class SurveyClipSerializer(serializers.Serializer):
    ticket = serializers.CharField(max_length=1000)
    turn = serializers.IntegerField(min_value=0, max_value=10**6)
    number = serializers.IntegerField(min_value=0, max_value=100, help_text="The proposal's place on the page, from 0.")
    file = serializers.FileField(required=False, help_text="Leave it out to remove the clip.")


class TooLarge(exceptions.APIException):
    status_code = 413


def _refuse_past(limit: int, size: int) -> None:
    if size > limit:
        raise TooLarge(f"This is more than {limit // 1000:,} kB, the limit for this call.")


def _find_study(slug: str) -> Study:
    return get_object_or_404(access.outside_trash(Study).exclude(kind=StudyKind.IMPORTED), slug=slug)


def _find_participant(slug: str, ticket: str) -> Participant:
    uid = taking_part.read_ticket(slug, ticket)
    if uid:  # the ticket is signed for this study, so its uid is enough
        with suppress(Participant.DoesNotExist):
            return access.outside_trash(Participant).select_related("study").get(uid=uid)
    raise PermissionDenied("This study does not know you any more. Please open its link again.")


def _remember(response: HttpResponseBase, slug: str, screen: SurveyScreen) -> None:
    remember_ticket(response, COOKIE, screen.ticket, f"/s/{slug}/", COOKIE_DAYS)


@login_not_required
@never_cache
@require_safe
def show_survey(request: HttpRequest, slug: str) -> HttpResponse:
    screen = taking_part.arrive(_find_study(slug), request.COOKIES.get(COOKIE, ""), request.GET)
    response = render(request, "studies/survey.html", {"screen": screen.model_dump()})
    _remember(response, slug, screen)
    return response


@login_not_required
@require_safe
def send_media(request: HttpRequest, slug: str, digest: str, ending: str) -> HttpResponseBase:
    study, name = _find_study(slug), f"{digest}.{ending}"
    if study.state == StudyState.DRAFT:
        access.fetch(request.user, Study, study.pk)
    response = send_file(request, get_object_or_404(study.media, name=name).file, name, inline=True)
    response["Cache-Control"] = "private, max-age=86400, immutable"  # the name comes from the content
    return response


class PublicView(views.APIView):
    """The ticket travels in the body and not in a cookie, so another site cannot answer for a person."""

    authentication_classes = ()
    permission_classes = ()
    parser_classes: Any = (parsers.JSONParser,)

    def read_json(self, model: type[Call]) -> Call:
        body = self.request.read(MAX_CALL_BYTES + 1)
        _refuse_past(MAX_CALL_BYTES, len(body))
        return parse_json(model, body)

    def send(self, screen: SurveyScreen, *, remember: bool = False) -> Response:
        response = Response(screen.model_dump(), headers={"Cache-Control": "no-store"})
        if remember:
            _remember(response, self.kwargs["slug"], screen)
        return response

    def handle_exception(self, error: Exception) -> Response:
        return super().handle_exception(Http404() if isinstance(error, Participant.DoesNotExist) else error)


class Screen(PublicView):
    @extend_schema(
        tags=["taking part"],
        parameters=[OpenApiParameter("X-Ticket", str, OpenApiParameter.HEADER)],
        responses=SurveyScreen,
    )
    def get(self, request: Request, slug: str) -> Response:
        """The page that a person is on. Pass the link's query string on. It stores nothing."""
        ticket = request.headers.get("X-Ticket") or request.COOKIES.get(COOKIE, "")
        return self.send(taking_part.arrive(_find_study(slug), ticket, request.query_params))


class Start(PublicView):
    @extend_schema(tags=["taking part"], request=SurveyStart, responses=SurveyScreen)
    def post(self, request: Request, slug: str) -> Response:
        """Give or refuse consent. Pass the link's query string on. Giving it reserves a place."""
        study, call = _find_study(slug), self.read_json(SurveyStart)
        if not call.consents:
            return self.send(taking_part.decline(study, call.ticket, request.query_params))
        screen = taking_part.start(
            study, call.ticket, request.query_params, typed_id=call.worker_id, clips=call.clips, terms=call.terms
        )
        # A form on another site can post plain text, and must not be able to replace a person's cookie.
        return self.send(screen, remember=request.content_type.startswith("application/json"))


class Answers(PublicView):
    @extend_schema(tags=["taking part"], request=SurveyAnswer, responses=SurveyScreen)
    def post(self, request: Request, slug: str) -> Response:
        """Answer a page and get the next. Sending the same answer again is safe."""
        call = self.read_json(SurveyAnswer)
        return self.send(taking_part.answer(_find_participant(slug, call.ticket), call.turn, call.nonce, call.value))


class Clips(PublicView):
    parser_classes = (parsers.MultiPartParser,)

    @extend_schema(tags=["taking part"], request=SurveyClipSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Store, replace or remove the camera clip of a proposal on the open page."""
        declared = request.headers.get("Content-Length", "")
        _refuse_past(clips.MAX_CLIP_BYTES + 10_000, int(declared) if declared.isdecimal() else 0)
        call = read(SurveyClipSerializer, request.data)
        clips.replace_clip(_find_participant(slug, call["ticket"]), call["turn"], call["number"], call.get("file"))
        return Response(status=204)


class NextPerson(PublicView):
    @extend_schema(tags=["taking part"], request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """On a shared computer, forget who took part last."""
        if not _find_study(slug).shared_computer:
            raise PermissionDenied("This study is not set up for a shared computer.")
        response = Response(status=204)
        response.delete_cookie(COOKIE, path=f"/s/{slug}/", samesite="Lax")
        return response
