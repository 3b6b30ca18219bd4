"""Several people on one recording: together, blind, and as a crowd."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from tests import chromium
from tests.annotating import Desk
from tests.browser.workspace_steps import (
    EVENTS,
    click,
    drag,
    drawn,
    go_offline,
    listed,
    point,
    press,
    read_canvas,
    saved,
)
from tests.site import wait_for


@pytest.fixture(scope="module")
def desk(site):
    return Desk(site, recordings=9)


def test_two_browsers_edit_one_recording_while_one_goes_offline_and_back(desk, visit):
    recording = desk.take()
    desk.draw(recording, ("wave", 2, 4))
    here, away = (drawn(visit(f"/recordings/{recording}/", account)) for account in (desk.owner, desk.colleague))
    expect(here.get_by_label(f"{desk.colleague.username} is here")).to_be_visible()
    before = read_canvas(here, ".timeline canvas[role=img]")
    click(away, 17)
    wait_for(lambda: (read_canvas(here, ".timeline canvas[role=img]") != before).any(), what="their playhead")
    drag(here, 6, 7)
    expect(listed(away)).to_have_count(2)

    go_offline(away)
    drag(away, 10, 11)
    drag(away, 11, 12)
    drag(away, 4, 5)
    press(away, "2")
    expect(away.locator("#saving")).to_have_text("Offline · 4 edits kept on this device")
    drag(here, 2, 1)
    saved(here)
    away.context.set_offline(False)

    conflict = away.locator(".conflict")
    expect(conflict).to_contain_text("Yours is pinch 0:02.00–0:05.00. There is now wave 0:01.00–0:04.00.")
    expect(conflict).to_contain_text("owner changed this event first")
    expect(listed(here)).to_have_count(3)
    assert desk.events(recording) == [("wave", 1, 4), ("wave", 6, 7), ("wave", 10, 12)]
    chromium.assert_accessible(away)
    away.reload()
    conflict.get_by_role("button", name="Use mine").click()
    expect(listed(here).first).to_contain_text("pinch")

    press(here, "Control+z")
    expect(here.locator("#toasts")).to_contain_text("has been changed since")
    press(here, "Control+z")
    saved(here)
    assert desk.events(recording) == [("pinch", 2, 5), ("wave", 10, 12)]
    actions = ["Edited", "Drew", "Resized", "Drew", "Resized", "Relabelled, over a conflict", "Undid: Drew"]
    assert [edit["action"] for edit in desk.history(recording)] == actions


def test_a_drag_does_not_overwrite_what_a_colleague_changed_meanwhile(desk, visit):
    recording = desk.take()
    desk.draw(recording, ("wave", 2, 4))
    page = drawn(visit(f"/recordings/{recording}/", desk.colleague))
    page.mouse.move(*point(page, 4, EVENTS))
    page.mouse.down()
    page.mouse.move(*point(page, 6, EVENTS))
    sheet = desk.sheet(recording)
    (item,) = sheet["items"]
    change = item | {"base": item["version"], "value": item["value"] | {"label": desk.labels["pinch"]}}
    desk.owner.post(f"/api/sheets/{sheet['id']}/edits/", changes=[change])
    expect(listed(page)).to_contain_text("pinch")
    page.mouse.up()
    page.get_by_role("button", name="Discard mine").click()
    saved(page)
    assert desk.events(recording) == [("pinch", 2, 4)]


def test_edits_made_offline_outlive_the_tab_and_are_sent_from_any_recording(desk, visit):
    recording, other = desk.take(), desk.ids["plain-0"]
    page = drawn(visit(f"/recordings/{recording}/", desk.colleague))
    for next_opened, start in ((recording, 2), (other, 8)):
        go_offline(page)
        drag(page, start, start + 1)
        press(page, "2")
        expect(page.locator("#saving")).to_contain_text("2 edits kept")
        page.close()
        page.context.set_offline(False)
        page = page.context.new_page()
        page.goto(f"/recordings/{next_opened}/")
        drawn(page)
        wait_for(lambda page=page: page.evaluate("localStorage.length") == 0, what="the edits to be sent")
    assert desk.events(recording) == [("pinch", 2, 3), ("pinch", 8, 9)]
    assert len(desk.history(recording)) == 4


class BadNetwork:
    """Stands between a page and the server. It loses notices, repeats edits, and cuts the line at any message."""

    def __init__(self, page, dice):
        self.dice, self.is_bad, self.made, self.acknowledged, self.refused = dice, True, set(), set(), set()
        page.route_web_socket(re.compile("/ws/sheets/"), self.carry)

    def happens(self, chance):
        return self.is_bad and self.dice.random() < chance

    def carry(self, browser):
        server, cut = browser.connect_to_server(), []

        def is_cut():
            if not cut and self.happens(0.06):
                cut.append(True)
                browser.close()
            return cut

        def up(text):
            if (message := json.loads(text))["type"] == "edit":
                self.made.add(message["id"])
                if not is_cut():
                    for _ in range(1 + self.happens(0.2)):
                        server.send(text)
            elif not cut:
                server.send(text)

        def down(text):
            message = json.loads(text)
            if cut or (message["type"] in ("edit", "saved", "refused") and is_cut()):
                return
            if message["type"] == "refused":
                self.refused.add(message["id"])
            if message["type"] == "saved":
                self.acknowledged.add(message["edit"]["id"])
            if not (message["type"] == "edit" and self.happens(0.3)):
                browser.send(text)

        browser.on_message(up)
        server.on_message(down)


def test_browsers_on_a_bad_network_all_end_with_the_servers_state(desk, visit):
    dice, recording = random.Random(4), desk.take()
    desk.draw(recording, ("wave", 2, 4), ("pinch", 6, 9), ("wave", 12, 15))
    pages = [visit("/", account) for account in (desk.owner, desk.colleague, desk.colleague)]
    networks = [BadNetwork(page, random.Random(seed)) for seed, page in enumerate(pages)]
    for page in pages:
        page.goto(f"/recordings/{recording}/")
        drawn(page)
    moves = [["ArrowDown", key] for key in ("1", "2", ".", ",", "m", "Delete")] + [["Control+z"], ["Control+y"]]
    moves += [["i", "Shift+ArrowRight", "o"], ["ArrowDown", "Shift+ArrowRight", "s"]] * 2
    for _ in range(50):
        press(dice.choice(pages), *dice.choice(moves))
    for network in networks:
        network.is_bad = False
    for page in pages:
        expect(page.locator("#saving")).to_have_text(re.compile("^Saved$|not saved"))
        # A conflict is shown even while later edits are on their way.
        page.wait_for_function("() => Object.values(localStorage).every((letter) => JSON.parse(letter).refusal)")

    rows = [f"{label} {end - start:.2f} s" for label, start, end in desk.events(recording)]
    for page in pages:
        shown = lambda page=page: [" ".join(text.split()[1:]) for text in listed(page).all_inner_texts()]  # noqa: E731
        wait_for(lambda shown=shown: sorted(shown()) == sorted(rows), what="the same events")
    history = [edit["id"] for edit in desk.history(recording)[1:]]
    made, acknowledged, refused = (
        set().union(*(getattr(network, name) for network in networks)) for name in ("made", "acknowledged", "refused")
    )
    assert acknowledged <= set(history)
    assert sorted(history) == sorted(made - refused)
    assert len(history) > 10


def test_two_people_annotate_blind_and_an_editor_settles_it(desk, visit, site):
    recording = desk.take()
    desk.draw(recording, ("wave", 15, 16))
    second = site.new_member(desk.project, "annotator")
    desk.give_out(recording, desk.colleague, second)
    desk.draw(recording, ("wave", 2, 4), ("pinch", 8, 9), account=second)
    second.post(f"/api/sheets/{desk.sheet(recording, second)['id']}/hand-in/")

    page = visit(f"/projects/{desk.project}/", desk.colleague)
    page.get_by_role("link", name="Annotate your next").click()
    drawn(page)
    expect(page.get_by_text("No events yet")).to_be_visible()
    drag(page, 2.2, 4.4)
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_text("You have handed in all your blind work")).to_be_visible()

    page = visit(f"/datasets/{desk.dataset}/blind/", desk.owner)
    expect(page.locator(".stats")).to_contain_text("0.67")
    chromium.assert_accessible(page)
    page.get_by_role("link", name="Settle 1 recording").click()
    expect(page.locator("#inspector")).to_contain_text(f"from {second.username}")
    page.get_by_role("button", name="Settle").click()
    expect(page.locator("#toasts")).to_contain_text("1 left")
    press(page, "a", "Shift+G")
    expect(page.get_by_text("No other recording is ready to settle")).to_be_visible()
    assert desk.events(recording) == [("wave", 2.1, 4.2), ("pinch", 8, 9), ("wave", 15, 16)]
    assert {value["origin"] for value in desk.values(recording)} == {"drawn"}


def test_a_crowd_annotator_goes_from_the_link_to_a_code(desk, visit):
    practice, gold = desk.take(), desk.take()
    for recording in (practice, gold):
        desk.draw(recording, ("wave", 2, 4), complete=True)
    editor = visit(f"/datasets/{desk.dataset}/crowd/", desk.owner)
    editor.get_by_role("link", name="New campaign").click()
    editor.get_by_label("Name").fill("Waves")
    editor.get_by_label("Instructions").fill("Mark each wave.")
    editor.get_by_label("Recordings per person").fill("1")
    editor.get_by_label("Practice recording").select_option(str(practice))
    editor.get_by_label("Gold recordings").select_option(str(gold))
    editor.get_by_label("Where people come from").select_option("generic")
    chromium.assert_accessible(editor)
    editor.get_by_role("button", name="Create").click()
    editor.get_by_role("button", name="Open").click()

    page = visit(editor.get_by_label("Link for annotators").input_value().replace("=ID", "=W7"))
    chromium.assert_accessible(page)
    page.get_by_role("button", name="Start").click()
    for place in ("Practice", "Recording 1 of 2", "Recording 2 of 2"):
        expect(page.locator(".desk-place .badge")).to_have_text(place)
        drag(drawn(page), 2, 4)
        page.get_by_role("button", name="Hand in").click()
        if place == "Practice":
            expect(page.get_by_text("match the answers at 100%")).to_be_visible()
            chromium.assert_accessible(page)
            page.get_by_role("button", name="Continue").click()
    code = page.get_by_label("Completion code").input_value()
    editor.reload()
    expect(editor.get_by_role("row", name="W7")).to_contain_text(re.compile(f"{code}.*1.00.*Yes", re.DOTALL))
    chromium.assert_accessible(editor)
