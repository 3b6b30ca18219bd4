"""A crowd annotator's way through a campaign: practice, recordings with gold ones hidden among them, and a code."""

import random
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_ml.labels.consensus import Agreement, compare
from kinesics_web.annotation.labels import read_labels, settled_labels
from kinesics_web.annotation.models import Campaign, CrowdAnnotator, Purpose, Sheet, Stage
from kinesics_web.annotation.sheets import TRUSTED
from kinesics_web.datasets.models import Dataset, Recording
from kinesics_web.projects.access import outside_trash
from kinesics_web.shell.batches import in_batches
from kinesics_web.studies.recruiting import Arrival, Exit, Recruiting

COOKIE = "kinesics_annotator"
PATIENCE = timedelta(hours=1)  # after this long away, someone's place on a recording goes to the next person


def answer_keys(dataset: Dataset) -> QuerySet[Recording]:
    """The recordings that can serve for practice or as gold: complete, and with timed events."""
    sheets = Sheet.objects.filter(purpose=Purpose.SHARED, event_count__gt=0, covered_us=F("recording__duration_us"))
    return dataset.recordings.filter(pk__in=sheets.values("recording"))


@transaction.atomic
def save_campaign(campaign: Campaign, work: Collection[int] | None, gold: Collection[int] | None) -> Campaign:
    """The recordings are given by id. None leaves them as they are."""
    dataset = campaign.dataset
    if not dataset.labels.exists():
        raise InputError("Add the labels to the data set first: a crowd can only choose among them.")
    if not set(work or ()) <= set(dataset.recordings.values_list("pk", flat=True)):
        raise InputError("The recordings must be in the campaign's data set.")
    discarded = Recording.objects.filter(dataset__taken_from=dataset)
    answers = set(gold or ())
    if campaign.practice_id and not discarded.filter(pk=campaign.practice_id).exists():
        answers.add(campaign.practice_id)
    if lacking := answers - set(answer_keys(dataset).values_list("pk", flat=True)):
        raise InputError(f"Recording {min(lacking)} cannot be gold or practice: it must be labelled and complete.")
    campaign.save()
    for relation, ids in ((campaign.recordings, work), (campaign.gold, gold)):
        if ids is not None:
            relation.through.objects.filter(campaign=campaign, recording__dataset=dataset).delete()
            for batch in in_batches(set(ids)):
                relation.add(*batch)
    if campaign.practice in campaign.gold.all():
        raise InputError("People are shown the answers to the practice recording, so it cannot be gold too.")
    if not _pool(campaign).exists():
        raise InputError("There is no recording to annotate, besides the gold and practice ones.")
    return campaign


def find_campaign(slug: str) -> Campaign:
    return get_object_or_404(outside_trash(Campaign), slug=slug)


def make_ticket(person: CrowdAnnotator) -> str:
    return signing.dumps(person.uid.hex, salt=COOKIE)


def find_person(slug: str, cookies: Mapping[str, str]) -> CrowdAnnotator | None:
    try:
        uid = signing.loads(cookies.get(COOKIE, ""), salt=COOKIE)
    except signing.BadSignature:
        return None
    return outside_trash(CrowdAnnotator).select_related("campaign").filter(campaign__slug=slug, uid=uid).first()


def find_worker(campaign: Campaign, arrival: Arrival | None) -> CrowdAnnotator | None:
    """People who type their id change its case, and must not come to agree with themselves."""
    return campaign.people.filter(worker_id__iexact=arrival.worker_id).first() if arrival else None


def fetch_task(slug: str, cookies: Mapping[str, str], pk: int) -> Sheet:
    """The one rule of access for a crowd: your own sheets, until you have finished."""
    person = find_person(slug, cookies)
    if not person or person.finished_at:
        raise Http404
    return get_object_or_404(person.sheets.select_related("recording"), pk=pk, recording__dataset__deleted_at=None)


def note_activity(sheet: Sheet) -> None:
    """Someone who is still editing keeps their place."""
    CrowdAnnotator.objects.filter(sheets=sheet).update(seen_at=timezone.now())


def has_room(campaign: Campaign) -> bool:
    return campaign.is_open and _wanted(campaign).exists()


@transaction.atomic
def admit(campaign: Campaign, arrival: Arrival | None) -> CrowdAnnotator:
    """Someone who returns with the same id goes on where they were."""
    Campaign.objects.select_for_update().get(pk=campaign.pk)
    if known := find_worker(campaign, arrival):
        return known
    if not has_room(campaign):
        raise InputError("This task takes no more people.")
    person = campaign.people.create(passes=not campaign.usable_gold.exists(), **(vars(arrival) if arrival else {}))
    advance(person)
    return person


@transaction.atomic
def advance(person: CrowdAnnotator) -> Sheet | None:
    """The person's open sheet, or a new one, or None when they are done. Recordings are given out one at a time."""
    campaign = Campaign.objects.select_for_update().get(pk=person.campaign_id)
    person.refresh_from_db()
    if person.finished_at:
        return None
    sheets = list(person.sheets.select_related("recording"))
    sheet = next((sheet for sheet in sheets if sheet.stage == Stage.OPEN), None)
    if not sheet:
        if person.sheets.filter(purpose=Purpose.GOLD).exists():
            person.score = score_sheets(person.sheets.filter(purpose=Purpose.GOLD))
            person.passes = person.score >= campaign.pass_mark
        sheet = _give_next(campaign, person, [sheet.purpose for sheet in sheets])
        person.finished_at = None if sheet else timezone.now()
    person.seen_at = timezone.now()
    person.save(update_fields=["score", "passes", "seen_at", "finished_at"])
    return sheet


def score_sheets(sheets: QuerySet[Sheet]) -> float:
    """Event F1 against the shared labels of the same recordings."""
    recordings = Recording.objects.filter(pk__in=sheets.values("recording"))
    truth, rows, total = settled_labels(recordings), recordings.in_bulk(), Agreement()
    for pk, labels in read_labels(sheets).values():
        total.add(compare(truth[pk].events, labels.events, rows[pk].duration_us, rows[pk].rate))
    return 1.0 if total.f1 is None else total.f1


def count_tasks(campaign: Campaign) -> int:
    """The most that one person gets after practice. It is fewer if the recordings run out."""
    gold = min(campaign.gold_per_person, campaign.usable_gold.count())
    return min(campaign.per_person, _pool(campaign).count()) + gold


def leave(person: CrowdAnnotator) -> Exit:
    """Someone who fails on gold has still done the work, and gets the usual code unless the campaign names another."""
    recruiting = Recruiting(**person.campaign.recruiting)
    failed = not person.counts and recruiting.failed_check
    return recruiting.leave("failed_check" if failed else "completed", person.worker_id, person.code)


def count_done(campaign: Campaign) -> tuple[int, int]:
    """The annotations that count, and the number that the campaign asks for."""
    sheets = Sheet.objects.filter(TRUSTED, crowd__campaign=campaign, purpose=Purpose.BLIND, covered_us__gt=0)
    done = sheets.filter(recording__dataset=campaign.dataset_id).count()
    return done, _pool(campaign).count() * campaign.per_recording


def _pool(campaign: Campaign) -> QuerySet[Recording]:
    listed = campaign.recordings.filter(dataset=campaign.dataset_id)
    return listed.exclude(pk__in=campaign.gold.values("pk")).exclude(pk=campaign.practice_id or 0)


def _wanted(campaign: Campaign) -> QuerySet[Any]:
    """The recordings that need another person, those nearest to being finished first."""
    at_work = Q(crowd__finished_at=None, crowd__seen_at__gt=timezone.now() - PATIENCE) & ~Q(crowd__verdict=False)
    holding = Sheet.objects.filter(
        (TRUSTED & Q(covered_us__gt=0)) | at_work, crowd__campaign=campaign, recording=OuterRef("pk")
    )
    people = Coalesce(Subquery(holding.order_by().values("recording").annotate(n=Count("pk")).values("n")), 0)
    settled = Sheet.objects.filter(crowd__campaign=campaign, stage=Stage.SETTLED).values("recording")
    wanted = _pool(campaign).exclude(pk__in=settled).annotate(people=people).filter(people__lt=campaign.per_recording)
    return wanted.order_by("-people", "pk")


def _give_next(campaign: Campaign, person: CrowdAnnotator, done: list[str]) -> Sheet | None:
    if not done and (practice := campaign.usable_practice):
        return person.sheets.create(recording=practice, purpose=Purpose.PRACTICE)
    seen = person.sheets.values("recording")
    work_left = campaign.per_person - done.count(Purpose.BLIND)
    work = _wanted(campaign).exclude(pk__in=seen).first() if work_left > 0 else None
    gold = list(campaign.usable_gold.exclude(pk__in=seen))
    gold_left = min(campaign.gold_per_person - done.count(Purpose.GOLD), len(gold))
    # Drawn in proportion to what is left, gold is equally likely at every position.
    dice = random.SystemRandom()
    if gold_left > 0 and (not work or dice.random() < gold_left / (gold_left + work_left)):
        return person.sheets.create(recording=dice.choice(gold), purpose=Purpose.GOLD)
    return person.sheets.create(recording=work, purpose=Purpose.BLIND) if work else None
