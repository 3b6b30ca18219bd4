"""Every page, download and API reading, before and after its project has grown."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.web.access.walking import list_readings
from tests.web.furnished import furnish
from tests.web.grown import Size, grow


def count_queries(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code < 500, path
    return len(queries)


def test_no_page_takes_more_queries_for_more_rows(api, project, run_jobs, client_of):
    type(api.user).objects.update(is_site_owner=True)
    ids, counts = furnish(api, project, run_jobs), []
    for seed in range(2):  # the first growth fills the lists that were empty, and that saved a query by it
        grow(ids, Size(people=3, recordings=9, blind=3, events=3, others=3), seed)
        visitor = client_of(api.user)
        counts.append({path: count_queries(visitor, path) for path in list_readings(ids)})
    before, after = counts
    assert {path: (before[path], after[path]) for path in before if after[path] > before[path]} == {}
