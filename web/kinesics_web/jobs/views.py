from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from kinesics_web.jobs.models import Job
from kinesics_web.projects import access
from kinesics_web.projects.models import Project


def list_jobs(request: HttpRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk)
    jobs = project.jobs.select_related("started_by").defer("log", "details")
    page = Paginator(jobs, 50).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"project": project, "page": page})


def show_job(request: HttpRequest, pk: int) -> HttpResponse:
    job = access.fetch(request.user, Job, pk)
    return render(request, "jobs/job.html", {"project": job.project, "job": job})
