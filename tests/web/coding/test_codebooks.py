import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.web.coding.studies import code, make_study, next_task, signs


@pytest.fixture
def study(api, project):
    study = make_study(project, on=["blink", "close eyes", "wink", "blinking"])
    for text, given in (("blink", "AU45"), ("close eyes", "AU43"), ("wink", "AU46")):
        code(api, study, text, given)
    return study


def path(study, name, rest=""):
    return f"/api/codes/{study.codes.get(code=name).pk}/{rest}"


def merge(api, study, source, target):
    return api.post(path(study, source, "merge/"), {"into": study.codes.get(code=target).pk})


def test_a_merge_changes_results_and_suggestions_and_can_be_undone(api, study):
    merge(api, study, "AU45", "AU43")
    assert signs(api, study) == {"AU43": 2, "AU46": 1}
    assert next_task(api, study)["options"][0]["coding"]["gestures"] == [["AU43"]]
    merge(api, study, "AU43", "AU46")
    assert signs(api, study) == {"AU46": 3}
    api.delete(path(study, "AU45", "merge/"))
    assert signs(api, study) == {"AU45": 1, "AU46": 2}


def test_merges_cannot_go_in_a_circle_or_into_another_study(api, project, study):
    merge(api, study, "AU45", "AU43")
    foreign = make_study(project).codes.first().pk
    refused = (
        merge(api, study, "AU43", "AU45"),
        merge(api, study, "AU43", "AU43"),
        api.post(path(study, "AU43", "merge/"), {"into": foreign}),
    )
    assert [response.status_code for response in refused] == [400] * 3


def test_a_merge_ends_a_disagreement(api, member, study):
    code(member("annotator"), study, "blink", "AU43")
    assert next_task(api, study, "settlements")
    merge(api, study, "AU45", "AU43")
    assert not next_task(api, study, "settlements")


def test_codings_and_opposites_follow_a_renamed_code(api, study):
    api.patch(path(study, "AU43"), {"code": "Shut"})
    assert signs(api, study) == {"AU45": 1, "AU46": 1, "Shut": 1}
    assert study.codes.get(code="AU5").opposite == "Shut"
    assert "merge them" in api.patch(path(study, "AU45"), {"code": "Shut"}).json()["detail"]


def test_only_an_unused_code_or_codebook_can_go(api, study):
    assert [api.delete(path(study, name)).status_code for name in ("AU46", "AU9")] == [400, 204]
    assert api.put(f"/api/studies/{study.pk}/codebook/", {"base": "own"}).status_code == 400


def test_a_coder_may_choose_the_first_codebook_and_add_codes_but_not_change_them(member, project):
    study, coder = make_study(project, None, on=["nod"]), member("annotator")
    assert [
        coder.put(f"/api/studies/{study.pk}/codebook/", {"base": "face-commands"}).status_code for _ in range(2)
    ] == [200, 403]
    assert coder.post(f"/api/studies/{study.pk}/codes/", {"code": "Sneeze"}).status_code == 201
    assert coder.patch(path(study, "Sneeze"), {"name": "x"}).status_code == 403


def test_a_downloaded_codebook_uploads_into_another_study(api, project, study):
    other = make_study(project, "own")
    file = SimpleUploadedFile("codes.csv", api.get(f"/studies/{study.pk}/coding/codebook/download/").content)
    api.post(f"/studies/{other.pk}/coding/codebook/upload/", {"file": file}, format="multipart")
    fields = ("code", "name", "area", "valence", "opposite", "facs")
    assert list(other.codes.values_list(*fields)) == list(study.codes.values_list(*fields))


def test_the_pages_edit_merge_and_undo(api, study):
    blink, closed = study.codes.get(code="AU45"), study.codes.get(code="AU43")
    api.post(f"/codes/{closed.pk}/", {"code": "AU43", "name": "Eyes shut"}, format="multipart")
    page = api.post(f"/codes/{blink.pk}/merge/", {"into": closed.pk}, format="multipart", follow=True)
    assert "counts as <strong>AU43 Eyes shut" in page.text
    assert "counts as" not in api.post(f"/codes/{blink.pk}/unmerge/", follow=True).text
    refused = api.post(f"/studies/{study.pk}/coding/codebook/add/", {"code": "a+b"}, format="multipart")
    assert "so a code cannot" in refused.text
