"""Puts a device's samples on one clock that never goes back, through jitter, loss, reconnects and restarts.

Stream time is Unix time as the device's clock reckons it: the two are tied at the first sample, and again whenever the
device's clock jumps. So the network's delays never reach a sample's time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import Any

from kinesics_ml.errors import InputError

Times = Sequence[float]

WOBBLE = 0.25  # seconds; a smaller step back is a jittery time stamp, and a larger one a restarted clock
LEAP = 5.0  # seconds; a clock that gains more than this on the server's in one step was set
REORDER = 2.0  # seconds of samples; a batch from further back than this comes from a restarted counter
PULL = 0.02  # how far each arrival time draws the even spacing towards itself
RESYNC = 0.5  # seconds; an arrival time this far from its place follows a pause
RATE_STEPS = 100  # the rate is checked on this many steps at a time
RATE_TOLERANCE = 2.2  # headsets halve their frame rate under load
FLOOR_SECONDS = 5


@dataclass
class Timeline:
    """It is stored with each acknowledgement, so that any web process can take the stream up from there."""

    run: str | None = None
    next: int | None = None  # the sequence number that the next sample should have
    zero: float = 0.0  # the stream time of this run's first sample
    shift: float = 0.0  # seconds since `zero`, less the device's time
    stamp: float | None = None  # the device's time of the last sample
    time: float = 0.0  # its stream time
    heard: float = 0.0  # and the server's time when it came
    received: int = 0
    lost: int = 0
    restarts: int = 0
    floors: list[float] = field(default_factory=list)  # the least lag in each of the last seconds that had samples

    def __post_init__(self) -> None:
        self._previous: int | None = None  # the sequence number of this connection's last batch
        self._steps: list[float] = []
        self._elapsed = self.time - self.zero

    @property
    def offset(self) -> float:
        """Stream time less the device's time."""
        return self.zero + self.shift

    @property
    def delay(self) -> float:
        """How much longer the last sample took to come than the quickest of late."""
        return self.heard - self.time - min(self.floors) if self.floors else 0.0

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"} | {"floors": [*self.floors]}

    def estimate(self, now: float) -> float:
        """The stream time at this time on the server."""
        return now - min(self.floors) if self.floors else max(now, self.time)

    def connect(self, run: str | None) -> bool:
        """Begin a connection, and tell whether it continues the run of the last one."""
        self._previous = None
        if run is not None and run == self.run:
            return True
        self.run, self.next, self.stamp, self.floors, self._steps = run, None, None, [], []
        self.received = self.lost = self.restarts = 0
        return False

    def place(self, seq: int, stamps: Times, rate: float, now: float, *, by_arrival: bool = False) -> list[float]:
        """The seconds since `zero` of the batch's new samples, which are its last ones."""
        restarted = self._previous is not None and seq < self._previous - REORDER * rate
        expected = seq if self.next is None or restarted else self.next
        self._previous = seq
        stamps = stamps[max(0, expected - seq) :]
        if not len(stamps):
            return []
        lost = max(0, seq - expected)
        if by_arrival:
            stamps = self._even_out(stamps, rate, lost)
        if self.stamp is None:
            self.stamp, self.heard, self.shift, self._elapsed = stamps[0], now, -stamps[0], 0.0
            self.zero = max(now - min(max(stamps[-1] - stamps[0], 0), len(stamps) / rate), self.time + 1 / rate)
        steps = [later - earlier for earlier, later in pairwise([self.stamp, *stamps])]
        self._check_rate([steps[0] / (lost + 1), *steps[1:]], rate)

        elapsed, waited = [], max(0.0, now - self.heard)
        for stamp, step in zip(stamps, steps, strict=True):
            if not -WOBBLE <= step <= waited + LEAP:
                self.shift = self._elapsed + max(1 / rate, waited - (len(stamps) - 1) / rate) - stamp
                self.restarts += 1
            self._elapsed, waited = max(self._elapsed, stamp + self.shift), 0.0
            elapsed.append(self._elapsed)

        self.next, self.stamp, self.time = expected + lost + len(stamps), stamps[-1], self.zero + self._elapsed
        self.received, self.lost = self.received + len(stamps), self.lost + lost
        if not self.floors or int(now) != int(self.heard):
            self.floors = [*self.floors, now - self.time][-FLOOR_SECONDS:]
        self.floors[-1] = min(self.floors[-1], now - self.time)
        self.heard = now
        return elapsed

    def _even_out(self, arrivals: Times, rate: float, lost: int) -> Times:
        """A serial port delivers in bursts what was measured at even steps."""
        bursts = [list(burst) for _, burst in groupby(arrivals)]
        arrivals = [burst[0] - back / rate for burst in bursts for back in reversed(range(len(burst)))]
        stamps = []
        due = arrivals[0] if self.stamp is None else self.stamp + (lost + 1) / rate
        for arrival in arrivals:
            error = arrival - due
            stamps.append(arrival if error > RESYNC or error < -LEAP else due + max(PULL * error, -0.9 / rate))
            due = stamps[-1] + 1 / rate
        return stamps

    def _check_rate(self, steps: list[float], rate: float) -> None:
        self._steps += steps
        if len(self._steps) < RATE_STEPS:
            return
        # Pauses mislead the mean, and bursts that share a time stamp mislead the median.
        periods = [median(self._steps), fmean(map(abs, self._steps))]
        self._steps = []
        if min(periods) * rate > RATE_TOLERANCE or max(periods) * rate < 1 / RATE_TOLERANCE:
            period = periods[0] if periods[0] > 0 else periods[1]
            found = f"give {1 / period:.3g} samples a second" if period > 0 else "do not advance"
            raise InputError(f"The samples' times {found}, and the hello announced {rate:g}. Times are in seconds.")
