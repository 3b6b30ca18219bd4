import json

import numpy as np
import pytest

from kinesics_ml.errors import InputError
from kinesics_web.live.protocol import read_format, read_message


def hello(**fields):
    return read_message(json.dumps({"type": "hello", "rate": 100} | fields))


def test_counted_channels_get_their_names_from_the_layout_or_from_what_is_known():
    assert read_format(hello(channels=20, layout="eyewear")).channels[-1] == "quat_z"
    assert len(read_format(hello(channels=150, layout="webxr25")).layout.bodies) == 2
    assert read_format(hello(channels=2), [["a"], ["b", "c"]]).channels == ("b", "c")
    assert read_format(hello(channels=2)).channels == ("channel_1", "channel_2")


def test_a_skeleton_has_the_bones_that_its_device_states_or_else_its_models():
    leg = (("hip", "knee"), ("knee", "foot"))
    stated = read_format(hello(channels=9, bones=leg))
    assert (stated.layout.named_bones, stated.channels[2:4]) == (leg, ("hip_z", "knee_x"))
    assert read_format(hello(channels=9), [stated.channels], leg) == stated
    backwards = read_format(hello(channels=["pressure", *stated.channels[::-1]]), [], leg)
    assert backwards.layout.bodies[0].columns[0] == (9, 8, 7)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"channels": 19, "layout": "eyewear"}, "needs 20 channels, and there are 19"),
        ({"channels": ["a", "b"], "layout": "eyewear"}, "spell the layout “Plain signals”"),
        ({"channels": 3, "layout": "glove"}, "no layout “glove”"),
        ({"channels": 6, "layout": "skeleton"}, "needs its bones"),
        ({"channels": 5, "bones": [["hip", "knee"]]}, "needs a channel named 'hip_x'"),
        ({"channels": 20, "layout": "eyewear", "bones": [["hip", "knee"]]}, "Only the layout “skeleton”"),
        ({"channels": ["a", "A"]}, "name of its own"),
        ({"channels": 513}, "from 1 to 512"),
        ({"channels": 3, "rate": 0}, "hello rate"),
        ({"channels": 3, "protocol": 2}, "hello protocol"),
        ({"channels": ["a\0"]}, "hello channels"),
        ({"channels": 3, "type": "hallo"}, "hallo"),
    ],
)
def test_a_wrong_hello_is_refused_with_the_reason(fields, reason):
    with pytest.raises(InputError, match=reason):
        read_format(hello(**fields))


@pytest.mark.parametrize("text", ["", "[" * 5000, '{"type":"samples","seq":0,"times":[NaN],"values":[[1]]}'])
def test_what_is_no_message_is_refused(text):
    with pytest.raises(InputError, match="cannot be read"):
        read_message(text)


def test_null_and_impossible_values_are_missing():
    batch = read_message('{"type":"samples","seq":0,"times":[0],"values":[[1,null,NaN,1e300]]}')
    np.testing.assert_array_equal(batch.as_array(4), [[1, np.nan, np.nan, np.nan]])
    with pytest.raises(InputError, match="has 4 values, and the hello announced 5"):
        batch.as_array(5)
