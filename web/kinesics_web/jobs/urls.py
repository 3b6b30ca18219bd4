from django.urls import path

from kinesics_web.jobs import api, views
from kinesics_web.shell.api import make_router

router = make_router()
router.register("api/projects/<int:project_id>/jobs", api.ProjectJobs, basename="project-job")
router.register("api/jobs", api.Jobs)

app_name = "jobs"
urlpatterns = [
    path("projects/<int:pk>/jobs/", views.list_jobs, name="list"),
    path("jobs/<int:pk>/", views.show_job, name="job"),
    *router.urls,
]
