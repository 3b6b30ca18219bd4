"""The shortest way through an elicitation study: an answer is given and coded, and a table is analysed."""

from playwright.sync_api import expect

from tests import chromium
from tests.browser.survey_steps import build_from_template, go_on


def test_a_person_answers_through_the_public_link_and_a_coder_codes_it(site, visit):
    project = site.new_project()
    study, link = build_from_template(visit("/", site.owner), project, template="Blank")
    person = visit(link)
    go_on(person, "I agree, start")
    while not person.locator("textarea").count():
        go_on(person)
    person.locator("textarea").fill("I would <b>wnik</b> twice")
    person.locator(".rating input[value='5']").evaluate_all("(all) => all.forEach((each) => each.click())")
    go_on(person)

    coder = visit(f"/studies/{study}/coding/", site.new_member(project, "annotator"))
    coder.get_by_role("button", name="Use standard FACS").click()
    expect(coder.get_by_role("blockquote")).to_have_text("I would <b>wnik</b> twice")
    coder.keyboard.press("Enter")
    expect(coder.get_by_role("heading", name="You have coded everything")).to_be_visible()
    (coded,) = site.owner.get(f"/api/studies/{study}/coded-proposals/")["results"]
    assert coded["final"] == {"gestures": [["AU46"]], "combination": "", "frequency": "repeated"}


def test_importing_munzlinger_gives_an_agreement_page_with_the_confirmed_values(site, visit, data):
    page = visit(f"/projects/{site.new_project()}/studies/import/", site.owner)
    page.get_by_label("Table", exact=True).set_input_files(data / "elicitation/munzlinger2025.csv")
    expect(page.locator(".stats")).to_contain_text("Proposals824")
    chromium.assert_accessible(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".stats")).to_contain_text("Agreement rate, AR 0.122")
    expect(page.locator(".stats")).to_contain_text("κ 0.088 0.069 to 0.107")
    chromium.assert_accessible(page)
    rates = page.get_by_role("group", name="Agreement by referent").locator("td:nth-child(3)").all_inner_texts()
    assert [rate[:5] for rate in rates[:8]] == ["0.176", "0.160", "0.088", "0.071", "0.052", "0.049", "0.311", "0.073"]


def test_baillys_wide_table_is_mapped_to_its_keys_in_the_preview(site, visit, data):
    page = visit(f"/projects/{site.new_project()}/studies/import/", site.owner)
    page.get_by_label("Table", exact=True).set_input_files(data / "elicitation/bailly2013_wide.csv")
    for column, role in (("gesture1", "Leave out"), ("key1", "Code")):
        page.get_by_label(f"What {column} holds").select_option(label=role)
        page.locator("tr", has=page.get_by_label(f"What {column} holds")).get_by_text("Same for all 20").click()
    expect(page.get_by_text("Shift and shift").or_(page.get_by_text("shift and Shift"))).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".stats")).to_contain_text("AR 0.284 0.172 to 0.397")
