"""A Lab Streaming Layer stream as a source."""

import time
from collections.abc import Iterator

from kinesics_ml.errors import InputError
from kinesics_web.streaming.source import Batch, Source

SEARCH_SECONDS = 5
READ_PAUSE = 0.02


def open_lsl(name: str, rate: float | None = None) -> Source:
    """`name` is the stream's name or its type, such as EEG."""
    try:
        import pylsl
    except (ImportError, RuntimeError):
        raise InputError("Lab Streaming Layer needs pylsl and its liblsl: pip install pylsl") from None
    resolver, deadline = pylsl.ContinuousResolver(), time.monotonic() + SEARCH_SECONDS
    while not (
        found := [info for info in resolver.results() if name.lower() in (info.name().lower(), info.type().lower())]
    ):
        if time.monotonic() > deadline:
            others = ", ".join(sorted(f"“{info.name()}”" for info in resolver.results())) or "none"
            raise InputError(f"There is no LSL stream with the name or type “{name}”. Found: {others}.")
        time.sleep(0.1)
    if len(found) > 1:
        raise InputError(f"Several LSL streams fit “{name}”: {', '.join(info.name() for info in found)}. Name one.")
    inlet = pylsl.StreamInlet(found[0])
    info = inlet.info(SEARCH_SECONDS)
    if info.channel_format() == pylsl.cf_string:
        raise InputError(f"The LSL stream “{info.name()}” carries text, not samples.")
    if not (rate := rate or info.nominal_srate()):
        raise InputError(f"The LSL stream “{info.name()}” states no rate. Give --rate.")
    names = info.get_channel_labels() or []
    inlet.open_stream(SEARCH_SECONDS)

    def batches() -> Iterator[Batch]:
        while True:
            time.sleep(READ_PAUSE)
            try:
                values, times = inlet.pull_chunk(max_samples=4096)
            except pylsl.util.LostError:
                raise InputError(f"The LSL stream “{info.name()}” has ended.") from None
            yield Batch(times, values)

    named = all(names) and len(set(names)) == info.channel_count()
    return Source(names if named else info.channel_count(), rate, batches())
