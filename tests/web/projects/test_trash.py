from datetime import timedelta

from django.utils import timezone

from kinesics_web.jobs.queue import start_job
from kinesics_web.projects.models import Project
from kinesics_web.projects.trash import empty_old_trash


def test_a_deleted_project_hides_all_under_it_until_an_owner_restores_it(api, owner, project, member):
    job = f"/api/jobs/{start_job(project, owner, 'Wait', 'none').pk}/"
    editor = member("editor")
    assert api.delete(f"/api/projects/{project.pk}/").status_code == 204
    assert api.get(job).status_code == 404
    assert [item["name"] for item in api.get("/api/trash/").json()] == ["Test project"]
    assert editor.get("/api/trash/").json() == []
    assert editor.post(f"/api/trash/project/{project.pk}/restore/").status_code == 403
    assert api.post(f"/api/trash/project/{project.pk}/restore/").status_code == 204
    assert editor.get(job).status_code == 200


def test_the_trash_keeps_things_for_thirty_days(project):
    for days, left in [(29, 1), (31, 0)]:
        Project.objects.update(deleted_at=timezone.now() - timedelta(days=days))
        empty_old_trash()
        assert Project.objects.count() == left
