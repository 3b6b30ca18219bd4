"""Building a study and taking part in it, as people do in a browser."""

import re

from playwright.sync_api import expect


def build_from_template(page, project, template="Face commands", name=""):
    """Create a study and open it, on a page that is signed in as an editor. Returns its id and its public link."""
    page.goto(f"/projects/{project}/studies/")
    page.get_by_role("link", name="New study").click()
    page.get_by_role("radio", name=template).check()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Create the study").click()
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    return int(re.search(r"/studies/(\d+)/", page.url)[1]), open_study(page)


def open_study(page):
    """From any page of a draft. Returns the public link."""
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Open the study").click()
    expect(page.get_by_role("heading", name="People can take part")).to_be_visible()
    return page.get_by_label("Link for participants").input_value()


def go_on(page, button="Next"):
    turn = page.locator("form[data-turn]").get_attribute("data-turn")
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator("form[data-turn]")).not_to_have_attribute("data-turn", turn)


def rate(page, mark):
    # In one call: a test with three ratings for each of 15 referents would spend its time on these clicks.
    page.locator(f".rating input[value='{mark}']").evaluate_all("(all) => all.forEach((each) => each.click())")


def take_part(page, texts, reload_at=None):
    """Go from the consent page, which `page` is on, to the end. Returns the completion code.

    `texts` is a list, in the order that the referents come and repeated as needed, or a dict by referent name.
    At the referent numbered `reload_at`, from 0, the page is reloaded with the text typed but not sent.
    """
    go_on(page, "I agree, start")
    asked = 0
    while (kind := page.locator("form[data-turn]").get_attribute("data-page")) != "end":
        title = page.get_by_role("heading", level=1).inner_text()
        if kind == "referent":
            text = texts[title] if isinstance(texts, dict) else texts[asked % len(texts)]
            page.locator("textarea").fill(text)
            if asked == reload_at:
                page.reload()
                expect(page.get_by_role("heading", level=1)).to_have_text(title)
                expect(page.locator("textarea")).to_have_value(text)
            rate(page, 4 + asked % 4)
            asked += 1
        elif kind == "quiz":
            page.get_by_role("group", name="use your hands").get_by_label("No").check()
            page.get_by_role("group", name="your eyes").get_by_label("Yes").check()
        elif "checks that you are reading" in title:
            page.get_by_role("radio", name=re.search("“(.*)”", title)[1]).check()
        elif page.get_by_role("radio").count():
            page.get_by_role("radio").first.check()
        go_on(page)
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    return page.get_by_label("Your completion code").input_value()
