"""Who may see and change which sheet. Every page, API view, count and socket asks here.

While someone has an open blind sheet on a recording, all other labels on it are withheld from them, whatever their
role. An editor sees them after handing in, and an annotator only once they are settled. Other people's blind sheets
are only ever shown to editors.
"""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from kinesics_web.annotation.models import Purpose, Sheet, Stage
from kinesics_web.datasets.models import Recording
from kinesics_web.projects import access
from kinesics_web.projects.models import Membership, Role
from kinesics_web.shell.batches import in_batches

EDITORS = [Role.EDITOR, Role.OWNER]
TRUSTED = Q(crowd=None) | Q(crowd__verdict=True) | Q(crowd__verdict=None, crowd__passes=True)


def unsettled_sheets() -> QuerySet[Sheet]:
    """The blind work that a recording waits for. What a crowd annotator left open, or failed at, holds nothing up."""
    waiting = Q(stage=Stage.HANDED_IN) | Q(stage=Stage.OPEN, crowd=None)
    return Sheet.objects.filter(TRUSTED, waiting, purpose=Purpose.BLIND)


def withheld_from(user: Any) -> QuerySet[Any]:
    """The ids of the recordings that the user is annotating blind, for `exclude(recording__in=...)`."""
    edits_in = Membership.objects.filter(user=user, grants__in=EDITORS).values("project")
    waits = Q(stage=Stage.HANDED_IN) & ~Q(recording__dataset__project__in=edits_in)
    return Sheet.objects.filter(Q(stage=Stage.OPEN) | waits, annotator=user).values_list("recording", flat=True)


def is_withheld(user: Any, recording: Recording) -> bool:
    return withheld_from(user).filter(recording=recording).exists()


def visible_sheets(user: Any) -> QuerySet[Sheet]:
    sheets = access.visible(user, Sheet)
    if not user.is_authenticated:
        return sheets
    of_others = Q(purpose=Purpose.SHARED) | Q(role__in=EDITORS)
    return sheets.filter(Q(annotator=user) | (of_others & ~Q(recording__in=withheld_from(user))))


def fetch_sheet(user: Any, pk: int) -> Sheet:
    sheet = get_object_or_404(visible_sheets(user).select_related(Sheet.project_path), pk=pk)
    access.project_of(sheet)
    return sheet


def open_sheet(user: Any, recording: Recording) -> Sheet:
    """The sheet that the user works on: their own until it is settled, else the shared one."""
    own = recording.sheets.filter(annotator=user).exclude(stage=Stage.SETTLED).first()
    if own:
        own.role = recording.role
    return own or shared_sheet(recording)


def shared_sheet(recording: Recording) -> Sheet:
    """For a caller who has seen to it that the recording is not withheld."""
    sheet = recording.sheets.get_or_create(purpose=Purpose.SHARED)[0]
    sheet.recording, sheet.role = recording, recording.role
    return sheet


def fetch_to_settle(user: Any, pk: int) -> Recording:
    recording = access.fetch(user, Recording, pk, Role.EDITOR)
    if is_withheld(user, recording):
        raise PermissionDenied("You are annotating this recording blind. Hand in your own work first.")
    return recording


def may_write(user: Any, sheet: Sheet) -> bool:
    return sheet.can_annotate and (sheet.is_shared or sheet.annotator_id == user.pk)


def require_writer(user: Any, sheet: Sheet) -> Sheet:
    if not may_write(user, access.require(sheet, Role.ANNOTATOR)):
        raise PermissionDenied("Only its annotator can change a blind sheet.")
    return sheet


def lock_shared_sheets(recordings: Iterable[Recording]) -> dict[int, Sheet]:
    """By recording id, made where there is none yet. Call it in a transaction."""
    found: dict[int, Sheet] = {}
    for batch in in_batches(sorted(recordings, key=lambda recording: recording.pk)):
        Sheet.objects.bulk_create([Sheet(recording=recording) for recording in batch], ignore_conflicts=True)
        locked = Sheet.objects.select_for_update().filter(recording__in=batch, purpose=Purpose.SHARED)
        found |= {sheet.recording_id: sheet for sheet in locked}
    return found
