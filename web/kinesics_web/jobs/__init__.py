"""Long work as rows that Celery workers claim."""
