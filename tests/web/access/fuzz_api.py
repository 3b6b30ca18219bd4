"""Schemathesis on every call of the API. It takes minutes, so it runs only when named: scripts/test THIS_FILE"""

import os
from collections import Counter

import pytest
import requests
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings, strategies

from tests.web.access.walking import fill, list_routes
from tests.web.furnished import furnish

EXAMPLES = int(os.environ.get("KINESICS_FUZZ_EXAMPLES", 15))


def shape(route):
    return [part if part[:1] not in "<{" else "" for part in route.split("/")]


@pytest.mark.django_db(transaction=True)
def test_no_input_gives_a_server_error(api, project, run_jobs):
    ids, faults = furnish(api, project, run_jobs), {}
    schema = schemathesis.openapi.from_dict(
        api.get("/api/schema/", {"format": "json"}, HTTP_ACCEPT="application/json").json()
    )
    statuses = Counter()
    api.raise_request_exception = False
    for operation in (result.ok() for result in schema.get_all_operations()):
        if operation.path == "/api/demo/":  # it takes no input, and seconds
            continue
        path = fill(next(route for route in list_routes() if shape(route) == shape(operation.path)), ids)
        cases = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(strategies.one_of(cases))
        def send(path, case):
            options = case.as_transport_kwargs(base_url="http://testserver") | {"url": f"http://testserver{path}"}
            request = requests.Request(**options).prepare()
            with transaction.atomic():
                response = api.generic(
                    request.method, request.path_url, request.body or b"", request.headers.get("Content-Type", "")
                )
                transaction.set_rollback(True)
            statuses[response.status_code] += 1
            if response.status_code >= 500:
                faults[case.operation.label] = (request.path_url[:300], str(request.body)[:300], response.exc_info)

        send(path)
    print(dict(statuses))
    assert min(statuses[200], statuses[201], statuses[400]) > EXAMPLES  # the calls got past the sign-in
    assert not faults, "\n".join(f"{call}: {fault}" for call, fault in faults.items())
