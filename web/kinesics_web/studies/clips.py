"""Camera clips, from people who gave their separate consent."""

from typing import Any

from django.core.files import File
from django.db import transaction

from kinesics_ml.errors import InputError
from kinesics_web.studies import media
from kinesics_web.studies.design import DesignReferent
from kinesics_web.studies.models import Clip, Participant, ParticipantState
from kinesics_web.studies.steps import list_steps
from kinesics_web.studies.taking_part import design_of

MAX_CLIP_BYTES = 4_000_000  # the page films at most 10 s at 1 Mbit/s


def replace_clip(participant: Participant, turn: int, number: int, file: "File[Any] | None") -> None:
    """Store the clip for a proposal of the open page in place of any earlier take. None only removes that take."""
    if not participant.allows_clips:
        raise InputError("You have not agreed to camera clips in this study.")
    design = design_of(participant)
    is_open = participant.state == ParticipantState.ANSWERING and turn == participant.turn
    item = list_steps(design, participant.order)[participant.step].item if is_open else None
    if not isinstance(item, DesignReferent) or not 0 <= number < design.count_proposals(item)[1]:
        raise InputError("This page takes no clip now. It may have been answered already.")
    clip = Clip(participant=participant, turn=turn, number=number)
    if file:
        clip.ending = media.find_ending(file)
        if clip.ending not in media.VIDEOS or file.size > MAX_CLIP_BYTES:
            raise InputError(f"A clip must be a WebM or MP4 video of at most {MAX_CLIP_BYTES // 10**6} MB.")
        clip.file.save(f"clip.{clip.ending}", file, save=False)
    try:
        with transaction.atomic():
            if not Participant.objects.select_for_update().filter(pk=participant.pk, turn=turn):
                raise InputError("This page has been answered already.")
            participant.clips.filter(turn=turn, number=number).delete()
            if file:
                clip.save()
    except Exception:
        clip.file.delete(save=False)
        raise
