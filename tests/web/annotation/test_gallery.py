from dataclasses import replace

import pytest

from kinesics_ml.recordings.simulation import simulate_eyewear, simulate_hand
from tests.web.stored import store_recording


@pytest.mark.parametrize("simulate", [simulate_hand, simulate_eyewear])
def test_a_wrongly_labelled_event_is_the_oddest(api, dataset, simulate):
    usual, other = list(dict.fromkeys(event.label for event in simulate(gestures=6)[1]))[:2]
    recording, events = simulate(gestures=[usual] * 4 + [other] + [usual] * 5)
    store_recording(dataset, "take", recording, events=[replace(event, label=usual) for event in events])
    gallery = api.get(f"/api/labels/{dataset.labels.get().pk}/gallery/").json()
    oddness = [event["oddness"] for event in gallery["events"]]
    assert (gallery["count"], oddness.index(max(oddness))) == (10, 4)
    assert max(oddness) > 1.75 > sorted(oddness)[-2]


def test_recordings_of_two_devices_share_a_gallery(api, dataset, django_assert_max_num_queries):
    for number, simulate in enumerate([simulate_hand, simulate_eyewear] * 3):
        recording, events = simulate(gestures=2, seed=number)
        store_recording(dataset, str(number), recording, events=[replace(event, label="move") for event in events])
    with django_assert_max_num_queries(10):
        gallery = api.get(f"/api/labels/{dataset.labels.get().pk}/gallery/?order=shortest").json()
    lengths = [event["item"]["value"]["end"] - event["item"]["value"]["start"] for event in gallery["events"]]
    assert (len(lengths), sorted(len(layout["channels"]) for layout in gallery["layouts"])) == (12, [20, 60])
    assert lengths == pytest.approx(sorted(lengths))
