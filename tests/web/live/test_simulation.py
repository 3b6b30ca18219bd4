import numpy as np

from kinesics_web.live.simulation import Wearer


def act(label, seed):
    """How far each optical sensor moves while the wearer makes this gesture."""
    wearer = Wearer(seed=seed)
    wearer.follow({"gestures": [{"label": label, "start": 1.0}], "until": 3})
    values = wearer.sample_until(3)[1][:, :16]
    return values[160:180].mean(axis=0) - values[:100].mean(axis=0)


def test_a_seed_fixes_the_wearer():
    assert np.array_equal(act("smile", 1), act("smile", 1))
    assert not np.array_equal(act("smile", 1), act("smile", 2))


def test_the_eyewear_makes_a_gesture_of_any_name_in_its_own_steady_way():
    alike = np.corrcoef([act("Head nod", 1), act("Head nod", 2), act("Cheek puff", 1)])[0]
    assert alike[1] > 0.9
    assert alike[2] < 0.6
