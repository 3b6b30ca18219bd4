from playwright.sync_api import expect


def test_guided_recording_offers_the_gesture_set_of_each_study(site, visit):
    owner, project = site.owner, site.new_project()
    for code in ("wink", "nod"):  # the two studies have one name
        table = "participant,referent,code\n" + "".join(f"p{n},Light on,{code}\n" for n in range(3))
        owner.call("POST", f"/api/projects/{project}/study-tables/", files={"file": ("Lights.csv", table)})
    device = owner.post(f"/api/projects/{project}/devices/", name="Glasses")
    page = visit(f"/devices/{device['id']}/#record", owner)
    for suffix, code in (("", "nod"), (" (2)", "wink")):  # the newest first
        page.get_by_label("Gesture set").select_option(f"The gesture set of the study “Lights”{suffix}")
        expect(page.locator(".pictures li")).to_contain_text([f"{code}Light on"])
        expect(page.locator(".pictures li")).to_have_count(1)
