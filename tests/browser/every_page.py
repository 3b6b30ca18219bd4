"""A visit to every page of the site, by following its links."""

import re
from collections import deque
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests import chromium
from tests.recording_files import logger_csv

ROUTES = Path(__file__).parents[1] / "web/access/routes.txt"
# Files, JSON, and addresses that only lead on to a page.
NO_PAGE = re.compile(
    r"^/api/|^/healthz|/(screen|signal|frames|video|download|next)/$|/media/|\.csv$|^/datasets/<pk>/settle/|^/people/<"
)
TABLE = b"participant,referent,code\n1,on,a\n2,on,a\n1,off,b\n2,off,c\n"


def list_pages():
    """Each page's route, with a pattern for its paths."""
    routes = [line.split()[0] for line in ROUTES.read_text().splitlines() if line.startswith("/") and " GET:" in line]
    return {
        route: re.compile(re.sub("<.*?>", "[^/]+", route.replace("<pk>", r"\d+")))
        for route in routes
        if not NO_PAGE.search(route)
    }


def add_the_rest(owner, colleague, project):
    """What the demo project lacks. Returns the paths that no link leads to, or that must come before their like."""

    def ids(path, **query):
        return [row["id"] for row in owner.get(path, **query)["results"]]

    under = f"/api/projects/{project}"
    [study], [device], (_, hands), models = (
        ids(f"{under}/{kind}/") for kind in ("studies", "devices", "datasets", "models")
    )
    imported = owner.call("POST", f"{under}/study-tables/", files={"file": ("table.csv", TABLE)})["study"]
    guessing = owner.post(f"/api/studies/{study}/gesture-set/identification/")["study"]
    scratch = owner.post(f"{under}/datasets/", name="Scratch")["id"]
    upload = owner.call("POST", f"/api/datasets/{scratch}/uploads/", files={"files": ("a.csv", logger_csv())})
    owner.wait_for_job(upload["job"])

    shared, blind, crowd = ids(f"/api/datasets/{hands}/recordings/", split="unlabelled")
    [member] = [
        row["user"] for row in owner.get(f"{under}/members/")["results"] if row["username"] == colleague.username
    ]
    owner.post(f"/api/datasets/{hands}/blind/", annotators=[member], per_recording=1, recordings=[blind])
    colleague.post(f"/api/sheets/{colleague.get(f'/api/recordings/{blind}/sheet/')['id']}/hand-in/")
    task = {"name": "Crowd", "instructions": "Mark each gesture.", "is_open": True, "recordings": [crowd]}
    campaign = owner.post(f"/api/datasets/{hands}/campaigns/", **task)
    return [
        *(f"/studies/{study}/{part}" for part in ("", "participants/", "coding/", "analysis/", "gesture-set/")),
        *(f"/studies/{imported}/gesture-set/referents/", f"/studies/{guessing}/results/"),
        *(f"/datasets/{hands}/", f"/recordings/{shared}/", f"/uploads/{upload['id']}/"),
        f"/projects/{project}/models/compare/?model={models[0]}&model={models[1]}",
        *(owner.get(f"/api/studies/{study}/")["link"], campaign["link"]),
        *(owner.post(f"/api/devices/{device}/shares/")["link"], owner.post(f"/api/devices/{device}/token/")["page"]),
        *(owner.post(f"{under}/invitations/", role="viewer")["link"], "/sign-in/"),
        owner.post(f"/api/people/{member}/reset/")["link"],
        "/",
    ]


def check_every_page(page, paths):
    """One page of each route must suit axe and a phone's width. They take turns at a phone in the dark and a desktop.

    Returns the routes that it never came to.
    """
    unseen, waiting = list_pages(), deque(paths)

    def route_of(url):
        return next((route for route, pattern in unseen.items() if pattern.fullmatch(urlsplit(url).path)), None)

    while waiting:
        if not route_of(url := waiting.popleft()):
            continue
        on_phone = len(unseen) % 2
        page.set_viewport_size(chromium.PHONE if on_phone else chromium.DESKTOP)
        page.emulate_media(color_scheme="dark" if on_phone else "light")
        assert page.goto(url).ok, url
        if not (route := route_of(page.url)):
            continue
        del unseen[route]
        expect(chromium.settled(page).locator("[aria-busy=true]")).to_have_count(0)
        chromium.assert_accessible(page)
        page.set_viewport_size(chromium.PHONE)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{url} is wider than a phone"
        waiting += page.evaluate("[...document.links].filter((a) => a.host === location.host).map((a) => a.href)")
    return set(unseen)
