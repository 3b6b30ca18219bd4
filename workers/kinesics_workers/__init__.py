"""Celery tasks: claim a job, call the library, store the result."""
