"""What to do when a test needs something that this machine lacks."""

import os

import pytest


def lack(how_to_get_it):
    """Skip for a user. CI installs everything, so there a skip would hide a test."""
    if os.environ.get("CI"):
        pytest.fail(how_to_get_it)
    pytest.skip(how_to_get_it)
