"""Codings for the demo study's simulated answers."""

from typing import Any

from kinesics_ml.elicitation.proposals import INVALID
from kinesics_ml.elicitation.suggestions import Suggester
from kinesics_web.coding.codebooks import changing, start_codebook
from kinesics_web.coding.codings import build_codings
from kinesics_web.coding.items import read_study
from kinesics_web.coding.models import Coding, Source
from kinesics_web.studies.models import Study

LEFT_TO_TRY = 12  # texts
SLIPS = 4  # texts on which the second coder differs, so that there is something to settle


def code_demo_study(study: Study, user: Any = None) -> None:
    """Two model coders: the suggester, and on a third of the texts the suggester again, with a few planted slips."""
    start_codebook(study, "facs")
    reading = read_study(study)
    items, codes = reading.items, reading.codes
    suggester = Suggester(codes.codebook)
    texts = {item.key: item.text for item in items}
    left = set(list(texts)[::-5][:LEFT_TO_TRY])
    first = {
        key: next((found.coding for found in suggester.suggest(text)), INVALID)
        for key, text in texts.items()
        if key not in left
    }
    sample = list(first)[::3]
    second = {key: first[key] for key in sample} | dict(
        zip(sample[::-1][:SLIPS], map(first.__getitem__, sample), strict=False)
    )
    with changing(study):
        for coder, chosen in (("Model coder A", first), ("Model coder B", second)):
            codings = {item.id: chosen[item.key] for item in items if item.key in chosen}
            Coding.objects.bulk_create(build_codings(codes, Source.MODEL, coder, codings))
