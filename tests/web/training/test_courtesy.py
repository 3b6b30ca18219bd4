import os
import sys

import pytest
from django.utils import timezone

from kinesics_workers.courtesy import BUSY_DEVICES, Courtesy


def policy_of_a_training():
    """In a copy of this process, which may lack the right to leave SCHED_IDLE."""
    if not (child := os.fork()):
        try:
            Courtesy().check()
        finally:
            os._exit(os.sched_getscheduler(0))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has SCHED_IDLE")
def test_a_training_takes_only_idle_cores_while_many_devices_stream(project):
    policies = []
    for number in range(BUSY_DEVICES):
        project.devices.create(name=f"Glasses {number}", connected=True, heard_at=timezone.now())
        policies.append(policy_of_a_training())
    assert policies == [os.SCHED_OTHER] * (BUSY_DEVICES - 1) + [os.SCHED_IDLE]
