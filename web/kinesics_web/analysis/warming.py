"""Loading libraries, and the study coded last, ahead of the first page, which would wait over a second for them."""

import gc
from functools import cache, lru_cache
from importlib import import_module

from kinesics_ml.elicitation.charts import BarChart
from kinesics_web.coding.items import read_study
from kinesics_web.coding.models import Codebook, Coding
from kinesics_web.projects.access import outside_trash
from kinesics_web.studies.models import Study


def warm_up() -> None:
    """A site on which nobody codes a study saves the memory."""
    if Codebook.objects.exists():
        _load()
        if latest := Coding.objects.order_by("pk").values_list("pk", "proposal__participant__study").last():
            _read(*latest)


@lru_cache(maxsize=1)
def _read(coding: int, study: int) -> None:
    """Once for each new coding, as a worker may have imported thousands."""
    for found in outside_trash(Study).filter(pk=study):
        read_study(found)


@cache
def _load() -> None:
    from kinesics_ml.elicitation.figures import draw_figure
    from kinesics_ml.elicitation.spelling import load_english

    for name in ("scipy.sparse", "scipy.special", "scipy.optimize", "rustpy_xlsxwriter"):
        import_module(name)
    load_english()
    for ending in ("svg", "pdf", "png"):
        draw_figure(BarChart("", "", ("",), [("a", [1])]), ending)
    gc.collect()
    gc.freeze()
