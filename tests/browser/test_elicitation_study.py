"""A whole study: built from the template, answered, coded by two people, settled and reported."""

from playwright.sync_api import expect

from tests import chromium
from tests.browser.survey_steps import build_from_template, take_part


def show(page, text):
    expect(page.get_by_role("blockquote")).to_have_text(text)
    expect(page.locator(".desk")).to_have_attribute("aria-busy", "false")


def code_all(page, act):
    """`act(text)` decides on each text that comes."""
    while True:
        expect(page.locator(".desk[aria-busy=false], .empty")).to_be_visible()
        if page.locator(".empty").count():
            return
        text = page.get_by_role("blockquote").inner_text()
        act(text)
        expect(page.get_by_role("blockquote").filter(has_text=text)).to_have_count(0)


def open_tab(page, *names):
    for name in names:
        page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def assert_fits(page):
    chromium.assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def test_from_the_template_to_the_report(site, visit):
    """The researcher and one participant use a phone, and the others a desktop."""
    project = site.new_project()
    researcher = visit("/", site.owner, viewport=chromium.PHONE)
    study, link = build_from_template(researcher, project)
    take_part(visit(link, viewport=chromium.PHONE), ["smile", "shake my head", "blink twice"], reload_at=7)
    take_part(visit(link), ["Smile", "look left, then right", "blink twice"])

    open_tab(researcher, "Coding")
    researcher.get_by_role("button", name="Use the paper's groups").click()
    expect(researcher.get_by_text("10 identical, coded at once")).to_be_visible()
    assert_fits(researcher)
    code_all(researcher, lambda text: researcher.keyboard.press("Enter"))

    second = visit(f"/studies/{study}/coding/", site.new_member(project, "annotator"))

    def code_with_one_slip(text):
        if text == "shake my head":
            chromium.second_click(second.locator(".option").first)  # which must not code this text unseen
            second.get_by_label("Add a code").fill("nod")
            second.get_by_role("option", name="Nod head").click()
            second.get_by_role("button", name="Save").click()
        else:
            second.locator(".option").first.click()

    code_all(second, code_with_one_slip)

    open_tab(researcher, "Reliability")
    expect(researcher.locator(".stats")).to_contain_text("Same sign 0.833")
    assert_fits(researcher)
    open_tab(researcher, "Settle 5 disagreements")
    show(researcher, "shake my head")
    researcher.get_by_role("button", name="Shake head").click()
    expect(researcher.get_by_role("heading", name="Nothing to settle")).to_be_visible()

    open_tab(researcher, "Gesture set")
    assert_fits(researcher)
    open_tab(researcher, "Report")
    for fact in ("15 referents in 5 categories from 2 participants", "2 people coded", "We settled 5 disagreements"):
        expect(researcher.locator(".prose")).to_contain_text(fact)
    expect(researcher.get_by_role("heading", name="Area by referent")).to_be_visible()
    assert_fits(researcher)
    with researcher.expect_download() as download:
        researcher.get_by_role("link", name="Download the report").click()
    assert "We settled 5 disagreements" in download.value.path().read_text()


def test_a_coder_needs_no_mouse(site, visit):
    table = "participant,referent,proposal\n1,x,raise brows\n2,x,good\n3,x,sneeze\n"
    study = site.owner.call(
        "POST", f"/api/projects/{site.new_project()}/study-tables/", files={"file": ("t.csv", table)}
    )["study"]
    site.owner.call("PUT", f"/api/studies/{study}/codebook/", json={"base": "facs"})
    page = visit(f"/studies/{study}/coding/", site.owner)
    keys = page.keyboard
    for text, key in (("raise brows", "x"), ("good", "u"), ("raise brows", "e")):
        show(page, text)
        keys.press(key)
    keys.type("smile\n")
    for key in ("Escape", "t", "h", "Enter"):
        keys.press(key)
    for text, key in (("good", "s"), ("sneeze", "/")):
        show(page, text)
        keys.press(key)
    keys.type("Sneeze\n")
    expect(page.get_by_role("button", name="Remove Sneeze")).to_be_visible()
    keys.press("Enter")
    expect(page.get_by_role("heading", name="1 text that you skipped")).to_be_visible()
    assert [row["mine"] for row in site.owner.get(f"/api/studies/{study}/coded-proposals/")["results"]] == [
        {"gestures": [["AU1", "AU2"], ["AU12"]], "combination": "sequence", "frequency": "held"},
        None,
        {"gestures": [["Sneeze"]], "combination": "", "frequency": "once"},
    ]
