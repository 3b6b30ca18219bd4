from functools import partial

import pytest

from tests.web.studies.people import make_study


@pytest.fixture
def new_study(api, project):
    return partial(make_study, api, project)
