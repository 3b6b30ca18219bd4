"""A training gives way to live streams."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from django.utils import timezone

from kinesics_web.live.models import SILENCE, Device

BUSY_DEVICES = 5  # fewer get all that they need beside a training that is merely nice
CHECK_SECONDS = 1


class Courtesy:
    """While many devices stream, this process runs only on cores that nothing else wants.

    Not always, since on a machine that other programs keep busy the training would then stand still.
    """

    def __init__(self) -> None:
        self._due = 0.0

    def check(self) -> None:
        if sys.platform == "linux" and time.monotonic() > self._due:
            self._due = time.monotonic() + CHECK_SECONDS
            online = Device.objects.filter(connected=True, heard_at__gt=timezone.now() - SILENCE).count()
            policy = os.SCHED_IDLE if online >= BUSY_DEVICES else os.SCHED_OTHER
            for thread in Path("/proc/self/task").iterdir() if policy != os.sched_getscheduler(0) else ():
                with suppress(OSError):  # the thread has ended, or we lack the right to go back
                    os.sched_setscheduler(int(thread.name), policy, os.sched_param(0))
