"""One person in the workspace."""

import numpy as np
import pytest
from playwright.sync_api import expect

from kinesics_ml.recordings.simulation import simulate_hand
from tests import chromium
from tests.annotating import Desk, as_csv
from tests.browser.workspace_steps import (
    EVENTS,
    GUTTER,
    SIGNALS,
    click,
    drag,
    drawn,
    go_offline,
    grey_video,
    listed,
    playhead,
    press,
    read_canvas,
    saved,
)
from tests.site import wait_for

UNEVEN = np.round(np.cumsum(np.random.default_rng(0).uniform(0.025, 0.042, 600)), 6)
UNEVEN = np.round(UNEVEN - UNEVEN[0], 6)


def with_faults():
    """Blank cells from 4 to 6 s in one channel, and no rows at all from 12 to 14 s."""
    times = np.arange(1000) / 50
    times = times[(times < 12) | (times >= 14)]
    return as_csv(times, a=np.where((times >= 4) & (times < 6), np.nan, 5 + np.sin(times)), b=5 + np.cos(times))


def long_with_a_spike():
    values = np.zeros(200_000)
    values[123_457] = 1
    return as_csv(np.arange(len(values)) / 100, a=values)


@pytest.fixture(scope="module")
def desk(site):
    hand, _ = simulate_hand(gestures=2)
    files = {
        "faults.csv": with_faults(),
        "long.csv": long_with_a_spike(),
        "uneven.csv": as_csv(UNEVEN, a=np.arange(600)),
        "twenty.csv": as_csv(UNEVEN, **{f"sensor{number}": np.sin(UNEVEN * number) for number in range(1, 21)}),
        "hand.csv": as_csv(hand.times, **dict(zip(hand.channels, hand.values.T, strict=True))),
    }
    return Desk(site, 8, files)


@pytest.fixture
def open_recording(visit, site):
    return lambda recording, query="": drawn(visit(f"/recordings/{recording}/{query}", site.owner))


def traces(page):
    """Where there is a line, below the lanes and right of the names."""
    pixels = read_canvas(page, "canvas.signals")[75:, GUTTER:]
    return (pixels[..., 3] > 100) & ((pixels[..., 0] < 60) | (pixels[..., 2] < 60))  # rules and hatching are grey


def test_events_are_drawn_changed_and_undone_with_mouse_and_keys(desk, open_recording):
    recording = desk.take()
    page = open_recording(recording)

    def events():
        saved(page)
        return desk.events(recording)

    drag(page, 2, 4)
    press(page, "2")
    assert events() == [("pinch", 2, 4)]
    drag(page, 3, 4)
    drag(page, 5, 7)
    assert events() == [("pinch", 3, 7)]
    click(page, 4)
    press(page, "k", "t")
    page.keyboard.type("<i>slow</i> 1")
    press(page, "Enter")
    click(page, 6)
    press(page, "s", "1", ".")
    assert events() == [("pinch", 3, 6), ("wave", 6.02, 7.02)]
    press(page, "ArrowUp", "m")
    assert events() == [("pinch", 3, 7.02)]
    (value,) = desk.values(recording)
    assert (value["nucleus"], value["comment"], value["author"]) == (4, "<i>slow</i> 1", "owner")
    page.get_by_label("Start", exact=True).fill("2.503")
    press(page, "Enter")
    assert events() == [("pinch", 2.5, 7.02)]
    chromium.assert_accessible(page)

    press(page, *["Control+z"] * 20)
    assert events() == []
    press(page, *["Control+Shift+z"] * 20)
    assert events() == [("pinch", 2.5, 7.02)]

    click(page, 5, EVENTS)
    press(page, "Delete")
    assert events() == []
    page.reload()
    page.route("**/edits/?*", lambda route: route.continue_(url=f"{route.request.url}&limit=3"))
    page.route("**/edits/", lambda route: route.continue_(url=f"{route.request.url}?limit=3"))
    press(drawn(page), "y")
    page.get_by_role("button", name="Earlier edits").dblclick()
    expect(page.locator("#history li")).to_have_count(9)
    page.locator("#history li").first.get_by_role("button", name="Restore").click()
    assert wait_for(lambda: desk.values(recording)) == [value | {"start": 2.5}]
    newest = [edit["action"] for edit in reversed(desk.history(recording))][:10]
    expect(page.locator("#history li strong")).to_have_text(newest)
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Split at the playhead")
    chromium.assert_accessible(page)


def test_edges_are_marked_by_key_during_playback_and_an_event_loops(desk, open_recording):
    recording = desk.take()
    page = open_recording(recording)
    press(page, "Space", "i")
    wait_for(lambda: playhead(page) > 0.5)
    press(page, "o")
    page.keyboard.down("2")
    expect(page.locator("#inspector")).to_contain_text("to make this an event")
    page.keyboard.up("2")
    press(page, "Space")
    saved(page)
    (_, *first), (_, *second) = events = desk.events(recording)
    assert [label for label, *_ in events] == ["wave", "pinch"]
    assert all(time * 50 == pytest.approx(round(time * 50)) for time in (*first, *second))
    assert first[1] > 0.5

    press(page, "ArrowUp", "]", "]", "]", "l")
    expect(page.get_by_label("Speed")).to_have_value("4")
    seen = [playhead(page)]
    wait_for(lambda: seen.append(playhead(page)) or seen[-1] < seen[-2])
    assert max(seen) <= first[1]


def test_order_only_labels_and_complete_stretches(desk, open_recording):
    recording = desk.take()
    page = open_recording(recording)
    drag(page, 5, 9, SIGNALS)
    press(page, "c", "r", "1", "2", "2", "Backspace", "1", "/")
    page.keyboard.type("nod")
    press(page, "Enter")
    expect(page.locator("#order li")).to_have_count(4)
    saved(page)
    assert desk.values(recording, "stretch") == [{"start": 5, "end": 9}]
    press(page, "c")
    expect(page.get_by_role("button", name="Complete", exact=True)).to_have_attribute("aria-pressed", "true")
    saved(page)
    rows = desk.owner.http.get(f"/api/recordings/{recording}/export/?format=csv").text.splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == ["wave", "pinch", "wave", "nod"]
    press(page, "g")
    page.wait_for_url(lambda url: "/recordings/" in url and f"/{recording}/" not in url)


def test_a_workers_suggestions_appear_and_one_key_decides_each(desk, open_recording):
    recording = desk.take()
    desk.draw(recording, ("pinch", 18, 19))
    page = open_recording(recording)
    guesses = [("wave", start, start + 1, p) for start, p in ((1, 0.6), (4, 0.7), (7, 0.8), (10, 0.95), (13, 0.5))]
    desk.suggest(recording, *guesses, ("wave", 18, 19, 0.99))
    expect(page.locator("#event-list li.suggestion")).to_have_count(6)
    press(page, "n", "a", "x")
    expect(page.locator("#playhead")).to_have_text("0:07.000")
    chromium.assert_accessible(page)
    page.get_by_role("button", name="Accept as pinch").click()
    press(page, "Shift+A")
    page.get_by_role("button", name="Accept 1").click()
    expect(listed(page)).to_have_count(4)
    click(page, 15)
    press(page, "n")
    expect(page.locator("#inspector")).to_contain_text("replaces the event “pinch”")
    press(page, "a")
    saved(page)
    assert desk.events(recording) == [("wave", 1, 2), ("pinch", 7, 8), ("wave", 10, 11), ("wave", 18, 19)]
    origins = [(value["origin"], value["confidence"]) for value in desk.values(recording)]
    assert origins == [("accepted", 0.6), ("accepted", 0.2), ("pseudo", 0.95), ("accepted", 0.99)]
    decisions = [value["decision"] for value in desk.values(recording, "suggestion")]
    assert decisions == ["accepted", "rejected", "accepted", "accepted", "open", "accepted"]


def test_a_missing_value_or_a_dropout_is_a_gap_and_hides_nothing_else(desk, open_recording):
    page = open_recording(desk.ids["faults"])
    lines = traces(page)
    first, second = lines[:180].any(axis=0), lines[180:].any(axis=0)

    def seconds_without(row):
        return sorted({int(x / len(row) * 20 + 0.01) for x in np.flatnonzero(~row)})

    assert (seconds_without(first), seconds_without(second)) == ([4, 5, 12, 13], [12, 13])
    assert (~first).mean() == pytest.approx(4 / 20, abs=0.01)


def test_one_sample_in_200_000_shows_at_every_zoom_and_little_is_sent(desk, visit, site):
    page = drawn(visit(f"/recordings/{desk.ids['long']}/?at=1234.57", site.owner))
    press(page, "w")
    for keys in ([], ["+"] * 7, ["+"] * 7, ["+"] * 7, ["w", "h"]):
        press(page, *keys)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert traces(drawn(page))[:20].any()
    sizes = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.transferSize)")
    assert sum(sizes) < 800_000  # what the samples alone weigh as float32


def test_twenty_channels_fit_on_the_screen(desk, open_recording):
    page = open_recording(desk.ids["twenty"])
    lines = traces(page)
    rows = np.split(lines, [round(len(lines) * number / 20) for number in range(1, 20)])
    assert [row.any(axis=0).mean() for row in rows] == pytest.approx([1] * 20, abs=0.03)
    expect(page.locator(".timeline")).to_be_in_viewport(ratio=1)


def test_steps_and_edges_land_on_samples_however_uneven(desk, open_recording):
    recording = desk.ids["uneven"]
    page = open_recording(recording, f"?at={UNEVEN[478]}")  # near 16 s, where one window of samples ends
    press(page, "i", *["ArrowRight"] * 9, "ArrowLeft")
    expect(page.locator("#playhead")).to_have_text(f"0:{UNEVEN[486]:06.3f}")
    press(page, "o")
    saved(page)
    assert desk.events(recording) == [("wave", UNEVEN[478], UNEVEN[487])]


def test_the_video_shows_the_playheads_frame_and_stays_aligned_after_a_model_runs(desk, open_recording):
    recording = desk.take()
    video = {"file": ("take.webm", grey_video(600, 25))}
    desk.owner.call("PUT", f"/api/recordings/{recording}/video/", files=video, data={"offset": 1})
    page = open_recording(recording, "?at=2")

    def shows(frame):
        grey = """(video) => {
            const context = new OffscreenCanvas(1, 1).getContext("2d");
            context.drawImage(video, 0, 0, 1, 1);
            return video.seeking ? -99 : context.getImageData(0, 0, 1, 1).data[1];
        }"""
        wait_for(lambda: round(page.locator("video").evaluate(grey) / 8) == frame % 32, what=f"frame {frame}")

    shows(75)
    press(page, "ArrowLeft")
    shows(74)
    page.get_by_label("Offset in seconds").fill("1.2")
    press(page, "Enter")
    shows(79)
    desk.suggest(recording, ("wave", 4, 5, 0.9))
    page.goto(f"/recordings/{recording}/")
    shows(130)
    press(drawn(page), "]", "Space")  # not so fast that it could reach the end before it is paused
    wait_for(lambda: playhead(page) > 5)
    press(page, "Space")
    shows(int((playhead(page) + 1.2) * 25 + 1e-6))


def test_the_hand_follows_the_playhead_and_turns_and_the_gallery_shows_it(desk, open_recording):
    recording = desk.ids["hand"]
    page = open_recording(recording)
    pictures = []

    def changes():
        def is_new():
            picture = read_canvas(page, ".skeleton canvas")
            return (picture[..., 3] == 255).sum() > 500 and picture.tobytes() not in pictures and picture.tobytes()

        pictures.append(wait_for(is_new, what="the hand"))

    changes()
    for key in ("Shift+ArrowRight", "e", "b"):
        press(page, key)
        changes()

    desk.draw(recording, ("wave", 1, 2))
    page.goto(f"/datasets/{desk.dataset}/gallery/?label={desk.labels['wave']}")
    card = page.locator(".gallery li", has_text="hand")
    expect(card.locator("canvas")).to_be_visible()
    chromium.assert_accessible(page)
    card.get_by_role("combobox").evaluate(  # as arrow keys do, faster than the server answers
        "(list, ids) => ids.map((id) => Object.assign(list, {value: id}).dispatchEvent(new Event('change')))",
        [desk.labels[name] for name in ("pinch", "wave", "pinch")],
    )
    wait_for(lambda: len(desk.history(recording)) == 4)
    assert desk.events(recording) == [("pinch", 1, 2)]
    card.get_by_role("link").click()
    expect(page.locator("#inspector h2")).to_contain_text("pinch")


def test_the_gallerys_next_page_skips_no_event_after_a_relabelling(desk, visit, site):
    desk.draw(desk.take(), *(("wave", n / 20, (n + 1) / 20) for n in range(98)))
    page = visit(f"/datasets/{desk.dataset}/gallery/?label={desk.labels['wave']}&order=recording", site.owner)
    cards, gallery = page.locator(".gallery li"), f"/api/labels/{desk.labels['wave']}/gallery/"
    expect(cards).to_have_count(96)
    total = site.owner.get(gallery)["count"]
    cards.first.get_by_role("combobox").select_option(label="pinch")
    wait_for(lambda: site.owner.get(gallery)["count"] == total - 1)
    page.get_by_role("button", name="Next").click()
    expect(cards).to_have_count(1)
    page.get_by_role("button", name="Next").click()
    expect(cards).to_have_count(total - 97)


def test_signals_that_cannot_load_say_so_and_come_later(desk, visit, site):
    page = visit("/", site.owner)
    page.route("**/signal/**", lambda route: route.abort())
    page.goto(f"/recordings/{desk.take()}/")
    expect(page.get_by_text("cannot be loaded")).to_be_visible()
    page.unroute("**/signal/**")
    assert traces(drawn(page)).any()


def test_a_lost_session_is_named_as_the_cause_and_the_edit_is_saved_after_signing_in(desk, open_recording):
    recording = desk.take()
    page = open_recording(recording)
    cookies = page.context.cookies()
    go_offline(page)
    drag(page, 2, 4)
    page.context.clear_cookies()
    page.context.set_offline(False)
    expect(page.locator("#saving")).to_have_text("Signed out: reload to sign in · 1 edit kept on this device")
    page.context.add_cookies(cookies)
    saved(page)
    assert desk.events(recording) == [("wave", 2, 4)]
