import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kinesics_ml.elicitation.reliability import measure_reliability
from kinesics_ml.tables import read_table


def rows(data, name):
    return [row.cells[1:] for row in read_table(data / "elicitation" / name).rows]


def test_gwets_four_raters_with_gaps(data):
    units = [{str(at): cell for at, cell in enumerate(row) if cell} for row in rows(data, "gwet_cac.raw4raters.csv")]
    found = measure_reliability(units)
    assert (found.alpha.value, found.kappa.value) == pytest.approx((0.743421, 0.761169), abs=5e-7)


def test_gwets_six_raters_as_counts(data):
    ratings = (
        [kind for kind, n in enumerate(row) for _ in range(int(n))] for row in rows(data, "gwet_distrib.6raters.csv")
    )
    found = measure_reliability([{str(at): kind for at, kind in enumerate(unit)} for unit in ratings])
    assert (found.kappa.value, found.alpha.value) == pytest.approx((0.4139265, 0.4204384), abs=5e-8)


def test_gwets_two_abstractors(data):
    table = rows(data, "gwet_cont3x3abstractors.csv")
    units = [{"a": a, "b": b} for a, row in enumerate(table) for b, n in enumerate(row) for _ in range(int(n))]
    assert measure_reliability(units).pairs[0].kappa.value == pytest.approx(0.7964094, abs=5e-8)


def test_munzlingers_three_model_coders(data):
    coders = ("gemini", "llama", "openai")
    labels = [
        [c for row in rows(data, f"munzlinger2025_nature_classification_{coder}.csv") for c in row] for coder in coders
    ]
    found = measure_reliability([dict(zip(coders, unit, strict=True)) for unit in zip(*labels, strict=True)])
    assert (found.units, found.kappa.value) == (824, pytest.approx(0.7428, abs=5e-5))


@given(
    st.lists(
        st.fixed_dictionaries({"a": st.integers(0, 2), "b": st.integers(0, 2)}, optional={"c": st.integers(0, 2)}),
        min_size=5,
        max_size=12,
    )
)
def test_intervals_equal_recomputing_without_each_proposal(units):
    without = [measure_reliability(units[:at] + units[at + 1 :]) for at in range(len(units))]
    for read in (lambda r: r.kappa, lambda r: r.alpha, lambda r: r.pairs[0].kappa):
        found, values = read(measure_reliability(units)), [read(other).value for other in without]
        if None in values:
            assert found.high is None
        else:
            margin = stats.t.ppf(0.975, len(units) - 1) * np.sqrt((len(units) - 1) * np.var(values))
            assert found.high == pytest.approx(min(1, found.value + margin), abs=1e-6)


def test_one_coder_has_no_reliability():
    for units in ([], [{"a": 1}, {"a": 2}]):
        found = measure_reliability(units)
        assert (found.units, found.kappa.value, found.alpha.value, found.pairs) == (0, None, None, [])
