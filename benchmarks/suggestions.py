"""Code suggestions on Munzlinger et al.'s 824 descriptions of hand gestures, beside a nearest-string baseline.

The descriptions arrive in order of participant. Each is first guessed, from an empty codebook and the ones before it,
and then learnt. The suggester's constants were chosen on the first 34 participants, so the rest are reported apart.

    KINESICS_DATA=... python benchmarks/suggestions.py [--tuning]
"""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process

from kinesics_ml.elicitation.codebook import Codebook
from kinesics_ml.elicitation.importing import guess_columns, import_proposals, read_study_table
from kinesics_ml.elicitation.proposals import Proposal
from kinesics_ml.elicitation.spelling import fold_text
from kinesics_ml.elicitation.suggestions import Suggester

TUNING_PARTICIPANTS = 34


class Guess(NamedTuple):
    participant: str
    is_new_text: bool
    is_known_sign: bool
    truth: str
    ours: list[str]
    baseline: list[str]


def guess_in_order(proposals: Sequence[Proposal]) -> Iterator[Guess]:
    suggester = Suggester(Codebook())
    texts: list[str] = []
    signs: list[str] = []
    for proposal in proposals:
        assert proposal.coding
        text, truth = fold_text(proposal.text), proposal.coding.sign
        ours = [found.coding.sign for found in suggester.suggest(proposal.text, proposal.referent)]
        nearest = process.extract(text, texts, scorer=fuzz.ratio, limit=None)
        baseline = list(dict.fromkeys(signs[at] for _, _, at in nearest))[:3]
        yield Guess(proposal.participant, text not in texts, truth in signs, truth, ours, baseline)
        suggester.learn(proposal.text, proposal.coding, proposal.referent)
        texts.append(text)
        signs.append(truth)


def report(title: str, guesses: Sequence[Guess]) -> None:
    for kind, chosen in (("all texts", guesses), ("new texts", [guess for guess in guesses if guess.is_new_text])):
        seen = sum(guess.is_known_sign for guess in chosen) / len(chosen)
        print(f"{title}, {kind} (n = {len(chosen)}; {seen:.1%} have a sign that was seen before)")
        for name, field in (("Kinesics", "ours"), ("nearest string", "baseline")):
            first, three = (sum(g.truth in getattr(g, field)[:top] for g in chosen) / len(chosen) for top in (1, 3))
            print(f"    {name:15} first {first:.1%}   in the top three {three:.1%}")


def main() -> None:
    path = Path(os.environ["KINESICS_DATA"]) / "elicitation" / "munzlinger2025.csv"
    table = read_study_table(path, path.name)
    study = import_proposals(table, guess_columns(table))
    early = set(study.participants[:TUNING_PARTICIPANTS])
    if "--tuning" in sys.argv:
        report("Participants 1–34", list(guess_in_order([p for p in study.proposals if p.participant in early])))
        return
    guesses = list(guess_in_order(study.proposals))
    report("All participants", guesses)
    report("Participants 35–103", [guess for guess in guesses if guess.participant not in early])


if __name__ == "__main__":
    main()
