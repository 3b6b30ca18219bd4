import re
import signal

import pytest
from playwright.sync_api import expect

from tests import chromium
from tests.browser.survey_steps import build_from_template, go_on, open_study, rate, take_part
from tests.site import Site

MARKUP = '<img src=x onerror="console.error(1)"> nod'
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"><circle cx="45" cy="30" r="20"/></svg>'


def make_study(site, recruiting=None, **changes):
    """The blank template, opened: it asks for "Confirm" and then "Cancel". Returns its API path and its public one."""
    path = f"/api/studies/{site.owner.post(f'/api/projects/{site.new_project()}/studies/')['id']}/"
    saved = site.owner.get(f"{path}design/")
    design = saved["design"] | {"briefing": "", "order": "fixed"} | changes
    site.owner.call("PUT", f"{path}design/", json={"design": design, "revision": saved["revision"]})
    site.owner.call("PUT", f"{path}recruiting/", json=recruiting or {})
    return path, site.owner.call("PATCH", path, json={"state": "open"})["link"].split("?")[0]


def stored(site, path):
    return [proposal["text"] for proposal in site.owner.get(f"{path}proposals/")["results"]]


def send(page, text):
    page.locator("textarea").fill(text)
    rate(page, 5)
    page.get_by_role("button", name="Next").click()


def title(page):
    return expect(page.get_by_role("heading", level=1))


def test_the_papers_study_is_taken_on_a_phone_watched_live_and_reviewed(site, visit):
    researcher = visit("/", site.owner)
    study, link = build_from_template(researcher, site.new_project())
    phone = visit(link, viewport=chromium.PHONE)
    chromium.assert_accessible(phone)
    code = take_part(phone, ["smile", "wink twice", MARKUP], reload_at=4)
    assert stored(site, f"/api/studies/{study}/") == ["smile", "wink twice", MARKUP] * 5

    expect(researcher.locator(".funnel li").last).to_have_text("Completed1 · 100%")
    expect(researcher.locator(".arrivals")).to_contain_text(MARKUP)
    chromium.assert_accessible(researcher)
    researcher.get_by_role("link", name="Approve or reject").click()
    expect(researcher.get_by_label("Tick everyone")).to_be_visible()
    chromium.assert_accessible(researcher)
    researcher.get_by_label("Tick everyone").check()
    researcher.get_by_role("button", name="Approve", exact=True).click()
    researcher.get_by_role("link", name="Approved 1").click()
    with researcher.expect_download() as download:
        researcher.get_by_role("link", name="Ids to approve").click()
    assert download.value.path().read_text() == f"{code}\n"

    researcher.get_by_role("link", name="P1", exact=True).click()
    expect(researcher.get_by_role("cell", name=MARKUP)).to_have_count(5)
    researcher.get_by_role("button", name="Erase this participant").click()
    expect(researcher.get_by_role("heading", name="No participants yet")).to_be_visible()


def test_a_study_is_built_beside_its_preview_and_then_edited_while_it_runs(site, visit):
    page = visit(f"/projects/{site.new_project()}/studies/new/", site.owner)
    page.get_by_role("radio", name="Blank study").check()
    page.get_by_role("button", name="Create the study").click()
    page.wait_for_url(re.compile(r"/studies/\d+/"))
    path = f"/api/studies/{re.search(r'studies/([0-9]+)', page.url)[1]}/"
    preview = page.get_by_role("complementary", name="Preview")

    page.get_by_role("button", name="Add a referent").click()
    page.get_by_label("Name", exact=True).fill("Confirm")
    expect(preview).to_contain_text("Two referents are called “Confirm”")
    page.get_by_label("Name", exact=True).fill("Zoom in")
    page.get_by_label("Picture or video").set_input_files(
        {"name": "a.svg", "mimeType": "image/svg+xml", "buffer": PICTURE}
    )
    page.get_by_label("What it shows").fill("A dot")
    expect(preview.get_by_role("img", name="A dot")).to_have_js_property("naturalWidth", 90)
    chromium.assert_accessible(page)
    page.get_by_role("button", name="Move Zoom in up").click()
    page.get_by_role("button", name="Remove Cancel").click()
    page.get_by_role("button", name="Undo").click()

    page.get_by_role("button", name="Opening questions").click()
    page.get_by_role("button", name="Add a question").click()
    page.get_by_label("Question", exact=True).fill("Are you 18?")
    page.get_by_label("Answer", exact=True).select_option(label="One of the options")
    page.get_by_role("group", name="Screen out").get_by_label("No").check()
    options = page.get_by_label("Options, one on each line")
    options.focus()
    for key in ("Control+End", "Backspace", "Backspace"):
        options.press(key)
    options.press_sequentially("Yes, next year")
    expect(preview.get_by_role("radio")).to_have_count(2)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    design = site.owner.get(f"{path}design/")["design"]
    assert [each["name"] for each in design["referents"]] == ["Confirm", "Zoom in", "Cancel"]
    assert design["opening"][0]["screens_out"] == ["Yes, next year"]

    tried = visit(path.removeprefix("/api") + "preview/", site.owner)
    assert take_part(tried, ["tap twice"]) == "PREVIEW"
    assert site.owner.get(f"{path}participants/")["count"] == 0

    person = visit(open_study(page))
    go_on(person, "I agree, start")
    page.get_by_role("link", name="Design").click()
    page.get_by_role("button", name="1 Confirm").click()
    page.get_by_label("Name", exact=True).fill("Accept")
    expect(page.get_by_text("stay on their version")).to_be_visible()
    page.context.add_cookies([{"name": "kinesics_csrf", "value": "x" * 32, "url": site.url}])  # as a new sign-in does
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    person.get_by_label("Yes", exact=True).check()
    go_on(person)
    answers = []
    person.on("request", lambda request: request.method == "POST" and answers.append(request))
    chromium.second_click(person.get_by_role("button", name="Next"))
    assert not answers
    go_on(person)
    title(person).to_have_text("Confirm")
    assert len(answers) == 1


def test_right_answers_stay_with_their_referent_whatever_it_is_called_on_the_way(site, visit):
    table = "participant,referent,code\n1,on,a\n2,on,a\n1,on top,b\n2,on top,b\n"
    source = site.owner.call(
        "POST", f"/api/projects/{site.new_project()}/study-tables/", files={"file": ("t.csv", table)}
    )["study"]
    study = site.owner.post(f"/api/studies/{source}/gesture-set/identification/")["study"]
    page = visit(f"/studies/{study}/design/", site.owner)
    page.get_by_role("button", name="Referents to choose from").click()
    page.get_by_role("button", name="2 on top").click()
    for name in ("on", "only"):
        page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Move only up").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    gestures = site.owner.get(f"/api/studies/{study}/design/")["design"]["gestures"]
    assert {each["description"]: each["referents"] for each in gestures} == {"a": ["on"], "b": ["only"]}


def test_the_keyboard_alone_is_enough_and_the_focus_follows_pages_and_nudges(site, visit):
    referents = [{"name": "Confirm", "media": "builtin:light-on", "alt": "A lamp"}, {"name": "Cancel"}]
    path, link = make_study(site, max_proposals=2, referents=referents)
    page = visit(link, color_scheme="dark")
    title(page).to_be_visible()

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Enter")
    title(page).to_have_text("Confirm")
    title(page).to_be_focused()
    expect(page.get_by_role("img", name="A lamp")).to_have_js_property("naturalWidth", 480)
    press("Tab", *"good", "Control+Enter")
    expect(page.locator("textarea")).to_have_accessible_description(re.compile("does not read like a gesture"))
    expect(page.locator("textarea")).to_be_focused()
    chromium.assert_accessible(page)
    press("Tab", "Enter")
    expect(page.get_by_role("radio", name="1, Strongly disagree").first).to_be_focused()
    press("ArrowRight", "Tab", "Space", "Tab", "ArrowRight", "ArrowRight", "Enter")
    title(page).to_have_text("Cancel")
    proposal = site.owner.get(f"{path}proposals/")["results"][0]
    assert (proposal["text"], proposal["ratings"]) == ("good", {"match": 2, "ease": 1, "obviousness": 3})


def test_the_back_button_a_dropped_connection_and_a_second_tab_lose_and_double_nothing(site, visit):
    referents = [{"name": name} for name in ("One", "Two", "Three")]
    returning = {"service": "generic", "completed": f"{site.url}/healthz?back={{id}}"}
    path, link = make_study(site, returning, referents=referents)
    page = visit("/healthz")
    page.goto(f"{link}?worker_id=w1")
    go_on(page, "I agree, start")
    page.locator("textarea").fill("half a thou")
    page.go_back()
    page.go_forward()
    expect(page.locator("textarea")).to_have_value("half a thou")

    page.context.set_offline(True)
    send(page, "nod")
    expect(page.get_by_text("No connection")).to_be_visible()
    page.locator("textarea").press("x")  # it would not be sent
    expect(page.locator("textarea")).to_have_value("nod")
    page.route("**/answers/", lambda route: (route.fetch(), route.abort()), times=1)  # stored, but the reply is lost
    page.context.set_offline(False)
    title(page).to_have_text("Two")
    expect(page.locator(".remark")).to_have_count(0)

    second = page.context.new_page()
    second.goto(link)
    send(page, "wave")
    title(page).to_have_text("Three")
    send(second, "clap")
    expect(second.get_by_text("the first answer stands")).to_be_visible()
    send(page, "point")
    page.wait_for_url("**/healthz?back=w1")
    assert stored(site, path) == ["nod", "wave", "point"]
    assert page.evaluate("localStorage.length") == 0


def test_an_answer_waits_for_the_server_to_come_back(browser, tmp_path):
    with Site(tmp_path) as site:
        path, link = make_study(site)
        page = chromium.open_page(browser, site)
        page.goto(link)
        go_on(page, "I agree, start")
        send(page, "nod")
        title(page).to_have_text("Cancel")
        site.stop(signal.SIGTERM)
        send(page, "wave")
        expect(page.get_by_text("No connection")).to_be_visible()
        site.start()
        title(page).to_have_text("Thank you")
        assert stored(site, path) == ["nod", "wave"]
        page.context.close()


@pytest.mark.parametrize("agrees", [True, False])
def test_the_camera_is_offered_only_after_its_own_consent(site, visit, agrees):
    path, link = make_study(site, clips=True)
    page = visit(link, viewport=chromium.PHONE)
    expect(page.get_by_label("film short clips")).not_to_be_checked()
    page.get_by_label("film short clips").set_checked(agrees)
    go_on(page, "I agree, start")
    expect(page.get_by_role("button", name="Film it")).to_have_count(int(agrees))
    if not agrees:
        return
    page.get_by_role("button", name="Film it").click()
    page.get_by_role("button", name="Start recording").click()
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    page.wait_for_function("() => document.querySelector('.mirror').currentTime > 1.5")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Your clip is saved.")).to_be_visible()
    assert page.evaluate("document.querySelector('.mirror').srcObject.active") is False
    page.reload()
    expect(page.get_by_text("Your clip is saved.")).to_be_visible()
    send(page, "wave")
    title(page).to_have_text("Cancel")

    person = site.owner.get(f"{path}participants/")["results"][0]["id"]
    expect(visit(f"/participants/{person}/", site.owner).locator("video")).to_have_js_property("videoWidth", 640)
