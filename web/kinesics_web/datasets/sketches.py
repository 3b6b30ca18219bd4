"""A small picture of a recording's first channels, as paths for an SVG."""

import io
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kinesics_ml.recordings.recording import Recording as Samples
from kinesics_ml.recordings.sample_file import SampleFile, write_samples
from kinesics_web.datasets.loading import open_samples
from kinesics_web.datasets.models import Recording

CHANNELS = 10
WIDTH, HEIGHT = 600, 40  # of each channel's view box


def sketch_recording(recording: Recording) -> list[dict[str, str]]:
    with open_samples(recording) as samples:
        return _sketch(samples, recording.channels, recording.duration)


def sketch_samples(recording: Samples) -> list[dict[str, str]]:
    file = io.BytesIO()
    write_samples(replace(recording, values=recording.values[:, :CHANNELS]), file)
    file.seek(0)
    return _sketch(SampleFile(file), recording.channels, recording.duration)


def _sketch(samples: SampleFile, channels: Sequence[str], duration: float) -> list[dict[str, str]]:
    window = samples.signal(0, duration, WIDTH)
    xs = (window.times / duration * WIDTH).tolist()
    traces = []
    for name, low, high in zip(
        channels[:CHANNELS], window.low.T.astype(float), window.high.T.astype(float), strict=False
    ):
        bottom, top = np.fmin.reduce(low), np.fmax.reduce(high)
        middle, scale = (bottom + top) / 2, (HEIGHT - 4) / ((top - bottom) or 1)
        steps, pen = [], "M"
        for x, under, over in zip(
            xs, HEIGHT / 2 - (low - middle) * scale, HEIGHT / 2 - (high - middle) * scale, strict=True
        ):
            steps.append("" if np.isnan(under) else f"{pen}{x:.1f} {under:.1f}V{over:.1f}")
            pen = "M" if np.isnan(under) else "L"
        traces.append(
            {
                "name": name,
                "path": "".join(steps),
                "range": "empty"
                if np.isnan(top)
                else f"{bottom:.3g} to {top:.3g}"
                if max(-bottom, top) < 1000
                else f"{bottom:,.0f} to {top:,.0f}",
            }
        )
    return traces
