import struct

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kinesics_ml.recordings.simulation import simulate_eyewear
from tests.recording_files import MP4
from tests.web.stored import store_recording

SAMPLES = simulate_eyewear(2)[0]


@pytest.fixture
def address(dataset):
    return f"/api/recordings/{store_recording(dataset, 'a', SAMPLES).pk}"


def unpack(response):
    points, channels, level, _ = struct.unpack_from("<4I", response.content)
    times = np.frombuffer(response.content, "<f8", points, 16)
    return times, np.frombuffer(response.content, "<f4", offset=16 + 8 * points).reshape(
        1 + bool(level), channels, points
    )


def test_frames_are_the_samples_of_the_window_and_one_beyond_each_edge(api, address):
    times, (values,) = unpack(api.get(f"{address}/frames/?start=1&end=1.05", HTTP_ACCEPT="application/octet-stream"))
    assert np.array_equal(times, SAMPLES.times[99:107])
    assert np.array_equal(values.T, SAMPLES.values[99:107])


def test_a_coarse_window_keeps_the_extremes_of_the_chosen_channels(api, address):
    times, (low, high) = unpack(api.get(f"{address}/signal/?points=20&channels=3,0"))
    assert len(times) == 20
    ranges = api.get(f"{address}/").json()["ranges"]
    assert np.column_stack((low.min(axis=1), high.max(axis=1))).tolist() == [ranges[3], ranges[0]]
    assert ranges[0] == [SAMPLES.values[:, 0].min(), SAMPLES.values[:, 0].max()]


@pytest.mark.parametrize(
    "query", ["start=nan", "end=inf", "start=2&end=1", "points=0", "points=9999", "channels=20", "channels=a"]
)
def test_a_senseless_window_is_refused(api, address, query):
    assert api.get(f"{address}/signal/?{query}").status_code == 400


def test_outsiders_get_no_samples(member, address):
    assert [member(role).get(f"{address}/signal/").status_code for role in ("viewer", None)] == [200, 404]


def test_a_video_keeps_its_offset_until_it_is_changed(api, address):
    def put(**body):
        return api.put(f"{address}/video/", body, format="multipart")

    assert put(offset=1).status_code == put(file=SimpleUploadedFile("page.html", MP4)).status_code == 400
    assert put(file=SimpleUploadedFile("a.mp4", MP4), offset=-1.25).json()["video"]["offset"] == -1.25
    assert api.patch(f"{address}/", {"name": "b", "split": "test"}).json()["video"]["offset"] == -1.25
    assert put(offset=0.5).json()["video"] == {"url": f"{address}/video/", "offset": 0.5}
    assert api.get(f"{address}/video/", HTTP_RANGE="bytes=4-7")["Content-Range"] == f"bytes 4-7/{len(MP4)}"
    assert api.delete(f"{address}/video/").status_code == 204
    assert api.get(f"{address}/video/").status_code == 404
