from collections import Counter

import pytest
from scipy import stats

from kinesics_ml.elicitation import patterns
from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.elicitation.proposals import Referent
from tests.ml.elicitation.studies import propose


def test_the_38_consistent_cells_of_table_5_are_reproduced(table5, paper_counts):
    scored, describe = patterns.score_candidates(paper_counts), load_codebook("face-commands").describe
    agreeing = []
    for cell in table5:
        (found,) = (c for c in scored[cell["task"]] if describe(c.gesture).lower() == cell["gesture"])
        assert found.is_frequent
        ours = patterns.round_half_up(100 * found.score), patterns.round_half_up(found.rate)
        agreeing.append(ours == (float(cell["printed_score_x100"]), float(cell["printed_rate"])))
    assert agreeing == [cell["agrees"] == "yes" for cell in table5]
    assert sum(agreeing) == 38


def test_a_rare_gesture_ranks_after_the_candidates_whatever_its_score():
    counts = {"x": Counter({("common",): 3, ("rare",): 9}), "y": Counter({("common",): 30})}
    assert [(c.gesture, c.is_frequent) for c in patterns.score_candidates(counts)["x"]] == [
        (("common",), True),
        (("rare",), False),
    ]


def test_proposals_are_factored_and_a_repeat_counts_once():
    proposals = [
        propose(1, "x", "AU12", "AU46", combination="together"),
        propose(2, "x", "AU46", "AU46", combination="sequence"),
        propose(3, "x", "AU51", frequency="repeated"),
        propose(4, "x", "AU61"),
    ]
    counts = patterns.count_gestures(proposals, ["x"])
    assert patterns.index_gestures(counts)[0] == (("AU46",), 2)
    assert patterns.count_areas(counts, load_codebook("facs"))["x"] == {
        "upper face": 2,
        "lower face": 1,
        "head": 1,
        "eyes": 1,
    }
    assert patterns.count_complexity(proposals, ["x"])["x"] == {
        "together": 1,
        "sequence": 1,
        "repeated": 1,
        "single": 1,
    }


def test_valence_is_compared_by_students_t_test():
    smiles, frowns = [9, 7, 8, 2, 1], [1, 3, 0, 6, 9]
    counts = {
        str(at): Counter({("AU12",): s, ("AU4",): f}) for at, (s, f) in enumerate(zip(smiles, frowns, strict=True))
    }
    referents = [Referent(name, phase="start" if int(name) < 3 else "end") for name in counts]
    found = patterns.compare_valence(counts, referents, load_codebook("facs"))
    assert found.ratios == pytest.approx({"start": 24 / 4, "end": 3 / 15})
    for test, values in zip(found.tests, (smiles, frowns), strict=True):
        expected = stats.ttest_ind(values[:3], values[3:])
        assert (test.t, test.df, test.p) == pytest.approx((expected.statistic, 3, expected.pvalue))
