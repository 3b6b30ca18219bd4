"""The methods and results paragraphs of a paper, filled in from the study. They state only what is known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kinesics_ml.counting import count
from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.patterns import MIN_FOR_REFERENT, MIN_TOTAL, TTest
from kinesics_ml.elicitation.reliability import Reliability


@dataclass(frozen=True)
class Methods:
    """What the proposals themselves do not tell."""

    procedure: str = ""  # whole sentences on recruiting and on what participants did
    codebook: str = ""
    coders: int = 0  # people
    imported: int = 0  # proposals whose codes came with a table
    model_labelled: int = 0
    suggested: int = 0  # people's codings that took a suggestion as it was
    settled: int = 0
    reliability: Reliability | None = None


def write_methods(analysis: Analysis, methods: Methods) -> str:
    people = len({proposal.participant for proposal in analysis.proposals})
    categories = len({referent.category for referent in analysis.referents} - {""})
    gestures = sum(n for _, n in analysis.index)
    sentences = [
        f"We elicited gestures for {count(len(analysis.referents), 'referent')}"
        + (f" in {categories} categories" if categories > 1 else "")
        + f" from {count(people, 'participant')}.",
        methods.procedure,
        f"We collected {count(len(analysis.proposals), 'proposal')}.",
        analysis.invalid and f"We set aside {analysis.invalid:,} as invalid.",
        analysis.uncoded and f"The analysis leaves out {analysis.uncoded:,} without a final coding.",
        f"We factored {count(analysis.valid, 'valid proposal')} into {count(gestures, 'gesture')}, "
        f"counting a repeated gesture once, and coded them with {methods.codebook or 'our own codebook'}.",
        methods.imported and f"The codes of {count(methods.imported, 'proposal')} were imported.",
        methods.model_labelled and f"The codes of {count(methods.model_labelled, 'proposal')} are model-labelled.",
        methods.coders == 1 and "One person coded proposals.",
        methods.coders > 1 and f"{methods.coders} people coded proposals, blind to each other.",
        methods.suggested and f"In {count(methods.suggested, 'coding')}, the coder accepted the software's suggestion.",
    ]
    if (reliability := methods.reliability) and reliability.kappa.value is not None:
        sentences.append(
            f"On the {count(reliability.units, 'proposal')} coded more than once, Fleiss's κ was {reliability.kappa} "
            f"and Krippendorff's α {reliability.alpha}."
        )
    sentences += [
        methods.settled and f"We settled {count(methods.settled, 'disagreement')} afterwards.",
        "We report the agreement rate AR (Vatavu and Wobbrock, 2015) and Fleiss's κ, with 95% jackknife "
        "intervals over participants (Tsandilas, 2018).",
        len({(p.participant, p.referent) for p in analysis.proposals}) < len(analysis.proposals)
        and "Where a person made several proposals for a referent, people agree by the Jaccard index of their signs.",
        f"Gestures proposed at least {MIN_TOTAL} times in all and {MIN_FOR_REFERENT} times for a referent were "
        "scored as candidates, following Masai et al.",
    ]
    return _join(sentences)


def write_results(analysis: Analysis) -> str:
    agreement = analysis.agreement
    rated = sorted((r.measures.ar.value, r.name) for r in agreement.referents if r.measures.ar.value is not None)
    if not rated:
        return "No referent has two coded proposals yet, so there is no agreement to report."
    overall, (lowest, worst), (highest, best) = agreement.overall, rated[0], rated[-1]
    areas = sum(analysis.areas.values(), Counter())
    commonest = [f"{analysis.codebook.describe(gesture)} ({count(n, 'time')})" for gesture, n in analysis.index[:3]]
    return _join(
        [
            f"The mean agreement rate was AR = {overall.ar}; corrected for chance, κ = {overall.kappa}.",
            lowest < highest
            and f"It was highest for “{best}” ({highest:.3f}) and lowest for “{worst}” ({lowest:.3f}).",
            overall.set_ar != overall.ar
            and f"Counting shared codes as partial agreement, the set-valued AR was {overall.set_ar}.",
            f"Proposed most often: {', '.join(commonest)}.",
            areas
            and "By area: " + ", ".join(f"{area} {n / areas.total():.0%}" for area, n in areas.most_common()) + ".",
            describe_complexity(analysis),
            *map(describe_test, analysis.valence.tests),
        ]
    )


def describe_complexity(analysis: Analysis) -> str:
    kinds = sum(analysis.complexity.values(), Counter())
    simple = kinds["single"] + kinds["held"]
    if kinds["one gesture"]:  # some may have been repeated, for all that their table says
        simple += kinds["repeated"] + kinds["one gesture"]
        return f"{simple / kinds.total():.0%} of the proposals were one gesture."
    return f"{simple / kinds.total():.0%} of the proposals were one gesture, made once or held."


def describe_test(test: TTest) -> str:
    means = f"Starting referents drew {test.starting:.1f} {test.valence} gestures on average"
    means += f" and ending ones {test.ending:.1f}"
    if test.p is None:
        return f"{means}."
    return f"{means}, t({test.df}) = {test.t:.2f}, {format_p(test.p)}."


def format_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _join(sentences: Sequence[object]) -> str:
    return " ".join(sentence for sentence in sentences if sentence and isinstance(sentence, str))
