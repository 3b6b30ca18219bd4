"""Fixtures for tests that call Django in this process, on a real database."""

import pytest
from django.db.backends.base.base import BaseDatabaseWrapper
from rest_framework.test import APIClient

from kinesics_web.accounts.models import User
from kinesics_web.jobs.models import Job, JobState
from kinesics_web.jobs.running import run_job
from kinesics_web.projects.members import create_project


@pytest.fixture
def owner(db):
    return User.objects.create(username="owner")


@pytest.fixture
def project(owner):
    return create_project(owner, "Test project")


@pytest.fixture
def client_of():
    """client_of(user) is signed in, for pages and the API alike. It posts JSON unless given format="multipart"."""

    def sign_in(user):
        client = APIClient()
        client.force_login(user)
        client.user = user
        return client

    return sign_in


@pytest.fixture
def api(client_of, owner):
    return client_of(owner)


@pytest.fixture
def member(client_of, project):
    """member("annotator") is the client of a new member, and member(None) that of an outsider."""

    def join(role):
        user = User.objects.create(username=f"{role}-{User.objects.count()}")
        if role:
            project.memberships.create(user=user, grants=role)
        return client_of(user)

    return join


@pytest.fixture
def run_jobs(db):
    """Run the queued jobs here, as a worker would, and return them. Tests of the `site` fixture use real workers."""
    from kinesics_workers.tasks import WORK
    from kinesics_workers.worker import load_tasks

    load_tasks()

    def run():
        ran = []
        while job := Job.objects.filter(state=JobState.QUEUED).order_by("pk").first():
            run_job(job.pk, WORK[job.task], heartbeat=False)
            ran.append(Job.objects.get(pk=job.pk))
        return ran

    return run


@pytest.fixture
def snapshots(transactional_db, monkeypatch):
    """Django's tests forbid connecting to a database that the settings do not name, as a backup must."""
    monkeypatch.setattr(BaseDatabaseWrapper, "ensure_connection", lambda self: self.connection or self.connect())
