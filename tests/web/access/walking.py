"""Every route of the site, as a path into a furnished project."""

import re

from django.urls import get_resolver

from kinesics_ml.elicitation.charts import CHARTS
from kinesics_ml.elicitation.sheets import SHEETS

# The row that <int:pk> means after each word.
ROWS = {
    **{
        f"{name}s": name
        for name in ["project", "token", "member", "invitation", "job", "participant", "code", "referent", "clip"]
    },
    **{
        f"{name}s": name
        for name in ["dataset", "label", "recording", "upload", "reading", "sheet", "campaign", "model"]
    },
    **{f"{name}s": name for name in ["device", "share", "capture", "task"]},
    "studies": "study",
    "uploaded-files": "uploaded_file",
    "dataset-exports": "export",
    "crowd": "crowd",
    "blind": "colleague",
}


def list_routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from list_routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield re.sub(r"<\w+:", "<", prefix + str(pattern.pattern))


def list_sockets():
    from kinesics_web.asgi import application

    return list(list_routes(application.application.application_mapping["websocket"].inner.routes[:-1]))


def list_readings(ids, endings=("svg", "csv")):
    """A path for each route, and for each figure, table and query that does other work. Some refuse a GET."""
    study, dataset = f"/api/studies/{ids.study}", f"/datasets/{ids.dataset}/"
    paths = [fill(route, ids) for route in list_routes()]
    paths += [f"{study}/figures/{name}.{end}" for name in CHARTS for end in endings if end in ("svg", "pdf", "png")]
    paths += [f"{study}/tables/{name}.{end}" for name in SHEETS for end in endings if end in ("csv", "xlsx", "tex")]
    paths += [f"{study}/answers/?table={name}" for name in ("proposals", "participants", "pages")]
    paths += [f"{study}/tables/all.xlsx", f"{study}/answers/?format=xlsx"] * ("xlsx" in endings)
    paths += [f"{study}/comparisons/referents/?first=Play music&second=Stop music"]
    paths += [f"{study}/comparisons/groups/?question=age&first=18–29"]
    paths += [f"/api/recordings/{ids.recording}/signal/?points=1500"]
    paths += [f"{dataset}?q=a&progress=complete&order=-gestures", f"/studies/{ids.study}/coding/proposals/?q=nod"]
    return list(dict.fromkeys(paths))


def fill(route, ids):
    known = {
        "/trash/<kind>/<pk>": f"/trash/dataset/{ids.deleted}",
        "/s/<slug>": f"/s/{ids.study_slug}",
        "/annotate/<slug>": f"/annotate/{ids.campaign_slug}",
        "/live/<secret>": f"/live/{ids.share_secret}",
        "/media/<digest>.<ending>": f"/media/{ids.media}",
        "/figures/<name>.<ending>": "/figures/agreement.svg",
        "/tables/<name>.<ending>": "/tables/agreement.csv",
        "/versions/<number>": "/versions/1",
        "<campaign_id>/people/<pk>": f"<campaign_id>/people/{ids.crowd}",
        "/people/<pk>": f"/people/{ids.colleague}",
        "<key>": ids.edit,
        "/join/<secret>": "/join/unknown",
        "<uidb64>/<token>": "unknown/unknown",
    }
    for pattern, value in known.items():
        route = route.replace(pattern, value)
    return re.sub(r"([\w-]+)/<\w+>", lambda found: f"{found[1]}/{getattr(ids, ROWS[found[1]])}", route)
