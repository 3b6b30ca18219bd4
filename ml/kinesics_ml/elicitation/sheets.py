"""A study's results as tables, for a spreadsheet or a paper."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kinesics_ml.elicitation.agreement import Measures
from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.intervals import Estimate
from kinesics_ml.elicitation.patterns import round_half_up
from kinesics_ml.elicitation.proposals import name_gesture
from kinesics_ml.tables import Cell

MEASURES = {
    "ar": "AR",
    "kappa": "κ",
    "set_ar": "Set-valued AR",
    "a": "A",
    "max_consensus": "Max-consensus",
    "consensus_distinct": "Consensus-distinct",
}
_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"κ": r"$\kappa$", "α": r"$\alpha$", "×": r"$\times$"},
}
_ESCAPES, _SPACES = str.maketrans(_LATEX), re.compile(r"\s+")


@dataclass(frozen=True)
class Sheet:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | Estimate]]

    def flatten(self) -> tuple[list[str], list[list[Cell]]]:
        """For a spreadsheet, where an estimate takes three columns of numbers."""
        wide = [any(isinstance(row[at], Estimate) for row in self.rows) for at in range(len(self.header))]

        def spread(cell: Cell | Estimate, is_wide: bool) -> list[Cell]:
            if isinstance(cell, Estimate):
                return [cell.value, cell.low, cell.high]
            return [cell, None, None] if is_wide else [cell]

        header = [
            name + end
            for name, is_wide in zip(self.header, wide, strict=True)
            for end in ("", " low", " high")[: 1 + 2 * is_wide]
        ]
        return header, [[part for pair in zip(row, wide, strict=True) for part in spread(*pair)] for row in self.rows]

    @property
    def is_numeric(self) -> list[bool]:
        return [not any(isinstance(row[at], str) for row in self.rows) for at in range(len(self.header))]

    @property
    def texts(self) -> list[list[str]]:
        return [[format_cell(cell) for cell in row] for row in self.rows]

    def to_latex(self) -> str:
        """Needs the booktabs package."""
        header, *rows = (" & ".join(map(_escape, row)) + r" \\" for row in (self.header, *self.texts))
        columns = "".join("r" if numeric else "l" for numeric in self.is_numeric)
        lines = [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(
            [r"\begin{table}", r"\centering", rf"\caption{{{_escape(self.title)}}}", *lines, r"\end{table}", ""]
        )


def format_cell(cell: Cell | Estimate) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}" if cell == round(cell, 2) else f"{cell:.3f}" if abs(cell) >= 0.001 else f"{cell:.1e}"
    return "" if cell is None else str(cell)


def _escape(text: str) -> str:
    return _SPACES.sub(" ", text).translate(_ESCAPES)


def tabulate_agreement(analysis: Analysis) -> Sheet:
    def row(name: str, size: int, measures: Measures) -> list[Cell | Estimate]:
        return [name, size, *(getattr(measures, key) for key in MEASURES)]

    agreement = analysis.agreement
    rows = [row(referent.name, referent.n, referent.measures) for referent in agreement.referents]
    rows.append(row("All referents", agreement.participants, agreement.overall))
    return Sheet("Agreement by referent, with 95% intervals", ("Referent", "People", *MEASURES.values()), rows)


def tabulate_summary(analysis: Analysis) -> Sheet:
    agreement = analysis.agreement
    rows = [(title, getattr(agreement.overall, key)) for key, title in MEASURES.items()]
    rows += [("Chance agreement", agreement.chance), ("Krippendorff's α", agreement.alpha)]
    return Sheet("Agreement over the study, with 95% intervals", ("Measure", "Value"), rows)


def tabulate_signs(analysis: Analysis) -> Sheet:
    rows = [(s.sign, analysis.describe_sign(s.sign), s.n, s.specific) for s in analysis.agreement.signs]
    return Sheet("Specific agreement by sign, with 95% intervals", ("Sign", "Name", "N", "Specific agreement"), rows)


def tabulate_index(analysis: Analysis) -> Sheet:
    codebook = analysis.codebook
    rows = [
        (name_gesture(g), codebook.describe(g), codebook.find_area(g), "; ".join(analysis.examples.get(g, ())), count)
        for g, count in analysis.index
    ]
    return Sheet("Index of gestures", ("Codes", "Name", "Area", "Examples", "N"), rows)


def tabulate_candidates(analysis: Analysis) -> Sheet:
    rows = [
        (
            name,
            analysis.codebook.describe(c.gesture),
            c.n,
            c.of_referent,
            c.of_gesture,
            round_half_up(100 * c.score),
            round_half_up(c.rate),
        )
        for name, ranked in analysis.candidates.items()
        for c in ranked
        if c.is_frequent
    ]
    header = ("Referent", "Gesture", "N here", "N of referent", "N of gesture", "Score × 100", "Rate")
    return Sheet("Candidates for the gesture set", header, rows)


def tabulate_gesture_set(analysis: Analysis) -> Sheet:
    describe = analysis.codebook.describe
    rows = [
        (
            choice.referent.category,
            choice.referent.name,
            describe(choice.gesture or ()),
            name_gesture(choice.gesture or ()),
            round_half_up(100 * choice.candidate.score) if choice.candidate else None,
            "; ".join(describe(other.gesture) for other in choice.runners_up),
        )
        for choice in analysis.gesture_set
    ]
    return Sheet("The gesture set", ("Category", "Referent", "Gesture", "Codes", "Score × 100", "Runners-up"), rows)


def tabulate_tests(analysis: Analysis) -> Sheet:
    rows = [(t.valence, t.starting, t.ending, t.t, t.df, t.p) for t in analysis.valence.tests]
    header = ("Gestures", "Mean, starting", "Mean, ending", "t", "df", "p")
    return Sheet("Valence of starting against ending referents (Student's t-test)", header, rows)


def tabulate_ratings(analysis: Analysis) -> Sheet:
    rows: list[list[Cell | Estimate]] = [
        [name, *(rated[name] for rated in analysis.ratings.values())] for name in analysis.names
    ]
    return Sheet("Mean ratings, with 95% intervals", ("Referent", *analysis.ratings), rows if analysis.ratings else [])


def tabulate_proposals(analysis: Analysis) -> Sheet:
    """What `kinesics agreement` and the import read."""
    categories = {referent.name: referent.category for referent in analysis.referents}
    rows: list[Sequence[Cell]] = []
    for p in analysis.proposals:
        coding = p.coding
        flow = (coding.combination, coding.frequency) if coding and coding.gestures else ("", "")
        sign = (coding.sign or "invalid") if coding else ""
        rows.append(
            (
                p.participant,
                p.referent,
                categories[p.referent],
                p.text,
                sign,
                *flow,
                *map(p.ratings.get, analysis.ratings),
            )
        )
    header = ("participant", "referent", "category", "proposal", "code", "combination", "frequency", *analysis.ratings)
    return Sheet("Coded proposals", header, rows)


def _tabulate_counts(title: str, counts: Mapping[str, Counter[str]]) -> Sheet:
    totals = sum(counts.values(), Counter())
    kinds = [kind for kind, _ in totals.most_common()]
    rows: list[list[Cell]] = [
        [name, *(counted[kind] for kind in kinds)] for name, counted in (*counts.items(), ("All referents", totals))
    ]
    return Sheet(title, ("Referent", *kinds), rows if kinds else [])


SHEETS: dict[str, Callable[[Analysis], Sheet]] = {
    "summary": tabulate_summary,
    "agreement": tabulate_agreement,
    "signs": tabulate_signs,
    "index": tabulate_index,
    "areas": lambda analysis: _tabulate_counts("Gestures by area", analysis.areas),
    "complexity": lambda analysis: _tabulate_counts("Proposals by complexity", analysis.complexity),
    "valence": lambda analysis: _tabulate_counts("Gestures by valence", analysis.valence.counts),
    "valence-tests": tabulate_tests,
    "ratings": tabulate_ratings,
    "candidates": tabulate_candidates,
    "gesture-set": tabulate_gesture_set,
    "proposals": tabulate_proposals,
}
