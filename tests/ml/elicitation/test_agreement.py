from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from kinesics_ml.elicitation.agreement import measure_agreement
from kinesics_ml.elicitation.importing import Column
from kinesics_ml.elicitation.proposals import INVALID, Proposal
from tests.ml.elicitation.studies import propose, ragged_studies, read_study, study


def bailly(data, stem):
    def columns(table):
        found = [Column("code", t.removeprefix(stem)) if t.startswith(stem) else Column() for t in table.header.cells]
        return [Column("referent"), *found[1:]]

    return measure_agreement(read_study(data / "elicitation/bailly2013_wide.csv", columns).proposals)


def interval(estimate):
    return round(estimate.low, 3), round(estimate.high, 3)


def test_baillys_gestures_give_the_published_values(data):
    found = bailly(data, "gesture")
    assert (found.participants, len(found.referents)) == (20, 42)
    values = found.overall.ar, found.chance, found.overall.kappa, found.alpha, found.overall.a
    assert [v.value for v in values] == pytest.approx([0.336466, 0.126460, 0.240408, 0.241313, 0.369643], abs=5e-7)
    assert interval(found.overall.ar) == (0.287, 0.386)
    assert interval(found.overall.kappa) == (0.192, 0.289)


def test_baillys_keys_give_the_published_values_and_keep_their_case(data):
    found = bailly(data, "key")
    values = found.overall.ar, found.overall.kappa, found.alpha
    assert [v.value for v in values] == pytest.approx([0.284461, 0.259920, 0.260801], abs=5e-7)
    assert interval(found.overall.ar) == (0.172, 0.397)
    assert interval(found.overall.kappa) == (0.148, 0.371)
    assert len(found.signs) == 71


@pytest.mark.parametrize("name", ["munzlinger2025.csv", "munzlinger2025_wide.csv"])
def test_munzlinger_gives_the_confirmed_values_in_long_and_wide_form(data, name):
    found = measure_agreement(read_study(data / "elicitation" / name).proposals)
    rates = [0.1755, 0.1599, 0.0879, 0.0712, 0.0518, 0.0487, 0.3113, 0.0731]
    assert [referent.measures.ar.value for referent in found.referents] == pytest.approx(rates, abs=5e-5)
    assert (found.overall.ar.value, found.overall.kappa.value) == pytest.approx((0.122430, 0.087987), abs=5e-7)
    assert interval(found.overall.kappa) == (0.069, 0.107)


def test_freires_several_signs_a_person_give_the_published_values(data):
    columns = [Column("referent"), Column("participant"), Column("code")]
    found = measure_agreement(read_study(data / "elicitation/freire2025.csv", lambda table: columns).proposals)
    published = {
        "ar": [0.2536, 0.1534, 0.0912, 0.2108, 0.2663, 0.1381],
        "set_ar": [0.2536, 0.1534, 0.0912, 0.2108, 0.2663, 0.1381],
        "max_consensus": [0.9167, 0.6667, 0.4167, 0.8333, 0.7500, 0.6667],
        "consensus_distinct": [0.5263, 0.4167, 0.4400, 0.5556, 0.2414, 0.3500],
    }
    for measure, values in published.items():
        assert [getattr(r.measures, measure).value for r in found.referents[:6]] == pytest.approx(values, abs=5e-5)


def by_definition(proposals):
    """Every measure the slow way, pair by pair."""

    def answers(of):
        sets = {}
        for p in proposals:
            sets.setdefault(p.referent, {}).setdefault(p.participant, set()).update(of(p.coding))
        return [list(people.values()) for people in sets.values()]

    def similarity(pairs):
        return np.mean([len(a & b) / len(a | b) for a, b in pairs])

    everything = answers(lambda coding: [coding.sign])
    rated = [sets for sets in everything if len(sets) > 1]
    if not rated:
        return {}
    counts = [Counter(sign for signs in sets for sign in signs) for sets in rated]
    pooled = [signs for sets in rated for signs in sets]
    ar = np.mean([similarity(combinations(sets, 2)) for sets in rated])
    chance = np.mean([similarity(product(one, other)) for one in everything for other in everything])
    observed = sum(len(sets) * (1 - similarity(combinations(sets, 2))) for sets in rated) / len(pooled)
    expected = 1 - similarity(combinations(pooled, 2))
    possible = sum(c["a"] * (len(sets) - 1) for c, sets in zip(counts, rated, strict=True))
    return {
        "ar": ar,
        "set_ar": np.mean([similarity(combinations(s, 2)) for s in answers(lambda c: c.codes) if len(s) > 1]),
        "a": np.mean([similarity(product(sets, sets)) for sets in rated]),
        "chance": chance,
        "kappa": (ar - chance) / (1 - chance) if chance < 1 else None,
        "alpha": 1 - observed / expected if expected else None,
        "max_consensus": np.mean([max(c.values()) / len(sets) for c, sets in zip(counts, rated, strict=True)]),
        "consensus_distinct": np.mean([np.mean([n > 1 for n in c.values()]) for c in counts]),
        "specific": sum(c["a"] * (c["a"] - 1) for c in counts) / possible if possible else None,
    }


@given(ragged_studies)
def test_every_measure_and_interval_equals_recomputing_without_each_person(proposals):
    found = measure_agreement(proposals)
    estimates = {**vars(found.overall), "chance": found.chance, "alpha": found.alpha}
    estimates |= [("specific", s.specific) for s in found.signs if s.sign == "a"]
    people = {p.participant for p in proposals}
    without = [by_definition([p for p in proposals if p.participant != person]) for person in people]
    for name, value in by_definition(proposals).items():
        if name in estimates:
            assert estimates[name].value == pytest.approx(value, abs=1e-9), name
            values = [measures.get(name) for measures in without]
            if value is not None and None not in values:
                margin = stats.t.ppf(0.975, len(people) - 1) * np.sqrt((len(people) - 1) * np.var(values))
                assert estimates[name].high == pytest.approx(min(1, value + margin), abs=1e-6), name


@given(ragged_studies)
def test_neither_the_order_of_rows_nor_the_names_of_people_matter(proposals):
    renamed = [replace(p, participant=p.participant + "!") for p in reversed(proposals)]
    one, other = (vars(measure_agreement(found).overall.kappa) for found in (proposals, renamed))
    assert one == pytest.approx(other, abs=1e-6)


def test_agreement_runs_from_none_to_full():
    found = measure_agreement(study(none="abcd", full="aaaa", half="aabb"))
    assert [r.measures.ar.value for r in found.referents] == pytest.approx([0, 1, 1 / 3])
    assert found.referents[2].signs == [("a", 2), ("b", 2)]


def test_compounds_agree_in_part_only_in_the_set_valued_rate():
    found = measure_agreement([propose(1, "x", "a", "b"), propose(2, "x", "a")]).overall
    assert (found.ar.value, found.set_ar.value) == (0, 0.5)


def test_order_matters_for_a_sequence_and_not_for_gestures_made_together():
    rates = [
        measure_agreement([propose(1, "x", "a", "b", combination=how), propose(2, "x", "b", "a", combination=how)])
        for how in ("sequence", "together")
    ]
    assert [rate.overall.ar.value for rate in rates] == [0, 1]


def test_invalid_uncoded_and_lone_proposals_do_not_count():
    extra = [
        Proposal("8", "x", INVALID),
        Proposal("9", "x", INVALID),
        Proposal("7", "x", None),
        propose(0, "lone", "a"),
    ]
    found = measure_agreement(study(x="aab") + extra, ["empty", "x", "lone"])
    assert [(r.n, r.measures.ar.value) for r in found.referents] == [(0, None), (3, pytest.approx(1 / 3)), (1, None)]
    assert found.overall.ar.value == pytest.approx(1 / 3)


def test_a_study_without_answers_or_without_variety_has_undefined_measures():
    assert measure_agreement([], ["x"]).overall.ar.value is None
    assert measure_agreement([]).alpha.value is None
    same = measure_agreement(study(x="aaa", y="aaa"))
    assert (same.overall.ar.value, same.overall.kappa.value, same.alpha.value) == (1, None, None)
