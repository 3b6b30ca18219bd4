import pytest

from kinesics_ml.recordings.layouts import HANDS, Layout, recognise_layout


@pytest.mark.parametrize("name", HANDS)
def test_each_hand_is_recognised_alone_and_in_pairs_with_the_joints_that_its_name_promises(name):
    hand = HANDS[name]
    pair = recognise_layout(["extra", *hand.channels("Right "), *hand.channels("L.")])
    assert recognise_layout(hand.channels()[::-1]).name == pair.name == name
    assert [(body.side, body.columns[0][0]) for body in pair.bodies] == [
        ("left", 1 + len(hand.channels())),
        ("right", 1),
    ]
    assert len(hand.joints) == int(name[-2:]) == len(pair.bodies[0].bones) + 1
    assert Layout.from_json(pair.as_json()) == pair


def test_21_numbered_landmarks_are_a_hand_and_33_are_not():
    assert [recognise_layout([f"{axis}{at}" for at in range(n) for axis in "xyz"]).name for n in (21, 33)] == [
        "mediapipe21",
        "signals",
    ]
