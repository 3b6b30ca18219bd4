"""The sentences of a methods section that say how a study was run."""

from django.contrib.humanize.templatetags.humanize import apnumber
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from kinesics_web.studies.design import Design
from kinesics_web.studies.models import Decision, Participant, ParticipantState, Study, StudyKind
from kinesics_web.studies.recruiting import Recruiting
from kinesics_web.studies.versions import current_design, load_design, used_versions

_ORDERS = {
    "fixed": "in a fixed order",
    "random": "in a random order",
    "latin": "in an order from a balanced Latin square",
}
_SOURCES = {"open": "an open link", "generic": "a link that carried their id"}


def describe_method(study: Study) -> str:
    if study.kind == StudyKind.IMPORTED:
        return ""
    versions = used_versions(study)
    design = load_design(versions[-1].pk) if versions else current_design(study)
    sentences = [*_describe_people(study), *_describe_procedure(design)]
    if len(versions) > 1:
        sentences.append(
            f"The design was edited while the study ran: participants saw {apnumber(len(versions))} versions, "
            "and this describes the last."
        )
    return " ".join(sentences)


def _count(number: int, noun: str) -> str:
    return f"{apnumber(number)} {noun}{pluralize(number)}"


def _describe_people(study: Study) -> list[str]:
    people = list(study.participants.only("study", "state", "excluded", "decision", "simulated"))
    recruiting = Recruiting(**study.recruiting)
    sentences = [
        f"Participants came through {_SOURCES.get(recruiting.service, recruiting.title)} and answered online; "
        f"{len(people)} gave their consent."
    ]
    if simulated := sum(person.simulated for person in people):
        sentences.append(f"Of these, {simulated} {pluralize(simulated, 'is,are')} simulated.")
    reasons = [_explain_exclusion(person) for person in people if person.excluded]
    if reasons:
        parts = [f"{reasons.count(reason)} {reason}" for reason in sorted(set(reasons))]
        sentences.append(f"We left out {get_text_list(list(parts), 'and')}.")
    if unfinished := sum(person.state == ParticipantState.ANSWERING and not person.excluded for person in people):
        sentences.append(f"The answers so far of {unfinished} who did not finish are included.")
    return sentences


def _explain_exclusion(person: Participant) -> str:
    if person.state == ParticipantState.SCREENED_OUT:
        return "who did not pass the screening"
    if person.state == ParticipantState.FAILED_CHECK:
        return "who failed the attention checks"
    return "whom we rejected on review" if person.decision == Decision.REJECTED else "for other reasons"


def _describe_procedure(design: Design) -> list[str]:
    sentences = []
    texts = {"a briefing": design.briefing, "a design reference": design.reference}
    if read := [name for name, text in texts.items() if text]:
        sentences.append(f"They read {' and '.join(read)}.")
    if design.quiz:
        tries = f"{apnumber(design.quiz_tries)} {pluralize(design.quiz_tries, 'try,tries')}"
        sentences.append(f"They had {tries} to pass a comprehension quiz of {_count(len(design.quiz), 'question')}.")
    order = _ORDERS[design.order]
    if design.gestures:
        sentences.append(
            f"They saw {_count(len(design.gestures), 'gesture')} {order}, "
            f"and chose for each one of {_count(len(design.referents), 'referent')}."
        )
    else:
        ranges = [design.count_proposals(referent) for referent in design.referents]
        fewest, most = min(low for low, _ in ranges), max(high for _, high in ranges)
        amount = ("" if fewest == most else f"{apnumber(fewest)} to ") + _count(most, "gesture")
        pairs = ", with pairs kept together" if design.pairs_together and design.order != "fixed" else ""
        sentences.append(
            f"They saw {_count(len(design.referents), 'referent')} {order}{pairs}, "
            f"and described {amount} for each in writing."
        )
        if design.ratings:
            scales = [f"{rating.name} (1–{rating.points})" for rating in design.ratings]
            sentences.append(f"They rated each proposal for {get_text_list(list(scales), 'and')}.")
        if design.clips:
            sentences.append("Those who gave separate consent could also film their proposals.")
    if design.checks:
        sentences.append(f"The study included {_count(len(design.checks), 'attention check')}.")
    return sentences
