import numpy as np
import pytest

from kinesics_ml.elicitation import comparisons
from kinesics_ml.elicitation.comparisons import compare_groups, compare_referents
from kinesics_ml.errors import InputError
from tests.ml.elicitation.studies import study

SHARES = [0.4, 0.25, 0.15, 0.1, 0.1]


def draw(random, people):
    return "".join(random.choice(list("abcde"), people, p=SHARES))


def test_coagreement_is_the_share_of_pairs_who_agree_on_both():
    found = compare_referents(study(x="aaabb", y="ccddd"), "x", "y")
    assert found.coagreement.value == pytest.approx(2 / 10)
    assert found.rates.difference.value == pytest.approx(0)


def test_a_real_difference_between_referents_is_found():
    found = compare_referents(study(x="a" * 18 + "bc", y="abcdefghij" * 2), "x", "y")
    assert found.rates.is_clear
    assert found.p < 0.001


def test_equal_referents_are_seldom_called_different():
    random = np.random.default_rng(0)
    runs = [compare_referents(study(x=draw(random, 20), y=draw(random, 20)), "x", "y") for _ in range(200)]
    assert np.mean([run.p < 0.05 for run in runs]) <= 0.06


def test_equal_groups_of_unequal_size_are_seldom_called_different(monkeypatch):
    monkeypatch.setattr(comparisons, "RESAMPLES", 300)
    random = np.random.default_rng(0)
    people = [str(at) for at in range(50)]
    runs = [
        compare_groups(study(**{name: draw(random, 50) for name in "wxyz"}), people[:10], people[10:]).overall
        for _ in range(100)
    ]
    assert np.mean([run.is_clear for run in runs]) <= 0.08


def test_a_real_difference_between_groups_is_found():
    people = [str(at) for at in range(20)]
    found = compare_groups(study(x="a" * 10 + "abcdeabcde", y="ab" * 10), people[:10], people[10:])
    assert found.referents["x"].difference.value == pytest.approx(1 - 5 / 45)
    assert (found.referents["x"].is_clear, found.referents["y"].is_clear, found.overall.is_clear) == (True, False, True)


def test_comparisons_without_enough_people_say_so():
    with pytest.raises(InputError, match="3 people"):
        compare_groups(study(x="aabb"), ["0"], ["1", "2", "3"])
    with pytest.raises(InputError, match="fewer than two"):
        compare_referents(study(x="aab", y="a"), "x", "y")
