"""A study's rows as the library's `Analysis`, and what is read from that."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from kinesics_ml.elicitation import comparisons
from kinesics_ml.elicitation import proposals as library
from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.comparisons import SMALLEST_GROUP, GroupComparison, ReferentComparison
from kinesics_ml.elicitation.report import Methods, write_methods
from kinesics_ml.elicitation.sheets import SHEETS, Sheet
from kinesics_ml.errors import InputError
from kinesics_web.analysis.models import Pin
from kinesics_web.coding import codings
from kinesics_web.coding.blindness import is_blind
from kinesics_web.coding.codebooks import find_codebook
from kinesics_web.coding.items import Item, Reading, list_proposals, read_study
from kinesics_web.coding.models import Source
from kinesics_web.studies.methods import describe_method
from kinesics_web.studies.models import Referent, Study

PHASES = {"starting": "start", "ending": "end"}
REVEALING = ("index", "proposals")  # the tables that put texts beside their codes
CODEBOOK_NAMES = {
    "facs": "the Facial Action Coding System (FACS)",
    "face-commands": "the action-unit groups of Masai et al.",
    "own": "our own codebook",
}


@dataclass(frozen=True)
class Results:
    analysis: Analysis
    items: list[Item]

    @property
    def disputed(self) -> int:
        """Proposals that wait for a settlement before they count."""
        return sum(item.final is None for item in self.items if len(item.votes) > 1)


def load_results(study: Study) -> Results:
    """The last few are kept, since every page and download of a study starts from the same numbers."""
    pins = tuple(Pin.objects.filter(referent__study=study).values_list("referent__name", "gesture"))
    return _analyse(read_study(study), describe_referents(study), pins)


def tabulate(study: Study, analysis: Analysis, user: Any, name: str) -> Sheet | None:
    """One of the library's tables, as this member may see it."""
    if name in REVEALING and is_blind(study, user):
        return SHEETS[name](analysis.without_wordings) if name == "index" else None
    return SHEETS[name](analysis)


@lru_cache(maxsize=3)
def _analyse(reading: Reading, referents: tuple[library.Referent, ...], pins: tuple[tuple[str, str], ...]) -> Results:
    items, codes = reading.items, reading.codes
    names = {referent.name for referent in referents}
    proposals = [
        library.Proposal(item.participant, item.referent, item.final, item.text, item.ratings)
        for item in items
        if item.referent in names
    ]
    pinned = {name: gesture for name, stored in pins if name in names and (gesture := codes.read_gesture(stored))}
    return Results(Analysis(referents, proposals, codes.codebook, pinned), items)


def list_referents(study: Study) -> list[Referent]:
    """A referent that was taken out of the design still counts if somebody answered it."""
    answered = set(list_proposals(study).filter(referent__retired=True).values_list("referent", flat=True))
    return [referent for referent in study.referents.all() if not referent.retired or referent.pk in answered]


def describe_referents(study: Study) -> tuple[library.Referent, ...]:
    rows = list_referents(study)
    return tuple(
        library.Referent(
            row.name,
            row.category,
            next((other.name for other in rows if row.pair and other.pair == row.pair and other != row), ""),
            PHASES.get(row.action, ""),
        )
        for row in rows
    )


def list_groups(study: Study) -> dict[str, dict[str, list[str]]]:
    """For each question about the participants, who gave each answer. Answers that too few gave are left out."""
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    spellings: dict[str, str] = {}
    for name, attributes in study.participants.filter(excluded=False).values_list("name", "attributes"):
        for question, answer in attributes.items():
            if text := str(answer).strip():
                groups[question][spellings.setdefault(text.casefold(), text)].append(name)
    usable = {
        question: {answer: people for answer, people in sorted(answers.items()) if len(people) >= SMALLEST_GROUP}
        for question, answers in sorted(groups.items())
    }
    return {question: answers for question, answers in usable.items() if len(groups[question]) > 1 and answers}


def compare_referents(study: Study, first: str, second: str) -> ReferentComparison:
    analysis = load_results(study).analysis
    for name in (first, second):
        if name not in analysis.names:
            raise InputError(f"The study has no referent “{name}”.")
    return comparisons.compare_referents(analysis.proposals, first, second)


def compare_groups(study: Study, question: str, first: str, second: str = "") -> GroupComparison:
    """Without a `second` answer, the other group is everybody else who answered the question."""
    answers = list_groups(study).get(question, {})
    for answer in (first, second) if second else (first,):
        if answer not in answers:
            raise InputError(f"Fewer than {SMALLEST_GROUP} participants answered “{answer}” to “{question}”.")
    people = study.participants.filter(excluded=False).values_list("name", "attributes")
    others = (
        answers[second] if second else {name for name, given in people if given.get(question)} - set(answers[first])
    )
    return comparisons.compare_groups(load_results(study).analysis.proposals, answers[first], others)


def describe_methods(study: Study, results: Results) -> str:
    codebook = find_codebook(study)
    votes = [vote for item in results.items for vote in item.votes]
    sources = Counter(source for item in results.items for source in {vote.source for vote in item.votes})
    methods = Methods(
        procedure=describe_method(study),
        codebook=CODEBOOK_NAMES[codebook.base] if codebook else "",
        coders=len({vote.coder for vote in votes if vote.source == Source.PERSON}),
        imported=sources[Source.IMPORTED],
        model_labelled=sources[Source.MODEL],
        suggested=sum(vote.suggested for vote in votes),
        settled=sum(bool(item.settled) for item in results.items),
        reliability=codings.measure_coders(results.items)["signs"],
    )
    return write_methods(results.analysis, methods)
