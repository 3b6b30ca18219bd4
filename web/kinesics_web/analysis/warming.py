"""Loading the libraries of coding and analysis ahead of the first page, which would wait over a second for them."""

import gc
from functools import cache
from importlib import import_module

from kinesics_ml.elicitation.charts import BarChart
from kinesics_web.coding.models import Codebook


def warm_up() -> None:
    """A site on which nobody codes a study saves the memory."""
    if Codebook.objects.exists():
        _load()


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
