"""Time for the full analysis of 1,000 simulated people × 50 referents, with every interval. The aim is under 2 s.

python benchmarks/agreement.py
"""

import time
from collections.abc import Callable

import numpy as np

from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.elicitation.comparisons import compare_groups, compare_referents
from kinesics_ml.elicitation.proposals import Coding, Proposal, Referent
from kinesics_ml.elicitation.sheets import SHEETS

PEOPLE, REFERENTS = 1000, 50


def simulate(each: int, compounds: float) -> Analysis:
    """Each referent has its own long-tailed order of the 86 FACS codes."""
    random = np.random.default_rng(0)
    codebook = load_codebook("facs")
    shares = 1 / np.arange(1, len(codebook.codes) + 1)
    referents = [Referent(f"R{at}", f"C{at // 5}", f"R{at ^ 1}", ("start", "end")[at % 2]) for at in range(REFERENTS)]
    proposals = []
    for referent in referents:
        codes = random.permutation([code.code for code in codebook.codes])
        drawn = random.choice(codes, (PEOPLE * each, 2), p=shares / shares.sum()).tolist()
        for at, (first, second) in enumerate(drawn):
            is_compound = first != second and random.random() < compounds
            coding = Coding(((first,), (second,)), "together") if is_compound else Coding(((first,),))
            proposals.append(Proposal(f"P{at // each}", referent.name, coding, first, {"ease": at % 7 + 1}))
    return Analysis(referents, proposals, codebook)


def measure(title: str, work: Callable[[], object]) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"{title:75} {time.perf_counter() - wall:6.2f} s   (CPU {time.process_time() - cpu:.2f} s)")


def run(title: str, analysis: Analysis) -> None:
    people = [f"P{at}" for at in range(PEOPLE)]
    measure(f"{title}: every table", lambda: [tabulate(analysis) for tabulate in SHEETS.values()])
    measure("    two referents compared", lambda: compare_referents(analysis.proposals, "R0", "R1"))
    measure(
        "    two groups compared, 2,000 resamples",
        lambda: compare_groups(analysis.proposals, people[::2], people[1::2]),
    )


if __name__ == "__main__":
    run("One proposal each, one code", simulate(each=1, compounds=0))
    run("One proposal each, a third with two codes", simulate(each=1, compounds=1 / 3))
    run("Two proposals each", simulate(each=2, compounds=0))
