from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Barrier

import pytest
from django.db import connection

from kinesics_web.studies import taking_part
from kinesics_web.studies.models import Participant, Proposal
from kinesics_web.studies.orders import count_rows, latin_row
from kinesics_web.studies.steps import SurveyValue
from tests.web.studies.people import PROLIFIC, QUIZ, Person, edit

FOUR = [{"name": name} for name in "WXYZ"]


def at_once(calls):
    gate = Barrier(len(calls))

    def run(call):
        try:
            gate.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


@pytest.mark.parametrize("size", [1, 2, 3, 4, 7, 15, 16])
def test_the_square_balances_places_and_neighbours(size):
    rows = [latin_row(size, row) for row in range(count_rows(size))]
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(neighbours)) == (size * size, size * (size - 1))
    assert {*places.values(), *neighbours.values()} == {len(rows) // size}


def test_random_orders_differ_and_can_keep_pairs_together(new_study):
    referents = [{"name": f"Task {n}", "pair": str(n % 5)} for n in range(10)]
    study = new_study(order="random", pairs_together=True, referents=referents)
    orders = [Person(study).start().row.order for _ in range(6)]
    assert len(set(map(tuple, orders))) > 1
    assert all(sorted(order) == list(range(10)) and [n + 5 for n in order[::2]] == order[1::2] for order in orders)


def test_the_orders_of_dropouts_are_given_out_again_so_finishers_stay_balanced(api, new_study):
    study = new_study(order="latin", referents=FOUR, quiz=QUIZ, quiz_tries=1)
    people = [Person(study).start() for _ in range(4)]
    people[0].answer(choices=[1]).finish()
    people[1].answer(choices=[0])
    people[2].fall_silent()
    api.patch(f"/api/participants/{people[3].answer(choices=[1]).finish().row.pk}/", {"decision": "rejected"})
    edit(api, study, title="An edit that leaves the referents alone")
    for _ in range(3):
        Person(study).start().answer(choices=[1]).finish()
    finished = study.participants.filter(state="completed", excluded=False)
    assert sorted(person.order for person in finished) == sorted(latin_row(4, row) for row in range(4))


def test_a_lapsed_place_is_given_away_and_the_late_finisher_is_kept_and_marked(new_study):
    study = new_study(quota=1, recruiting=PROLIFIC)
    slow = Person(study, "?PROLIFIC_PID=slow").start().propose("smile")
    assert Person(study, "?PROLIFIC_PID=next").start().page["reason"] == "full"
    slow.fall_silent()
    second = Person(study, "?PROLIFIC_PID=next").start()
    assert slow.open().finish().page["code"] == second.finish().page["code"] == "DONE"
    assert (slow.row.over_quota, second.row.over_quota, slow.row.proposals.count()) == (True, False, 2)


def test_a_late_person_takes_a_place_that_is_still_free(new_study):
    slow = Person(new_study(quota=1)).start().fall_silent().propose("smile")
    assert Person(slow.study).page["reason"] == "full"
    assert not slow.finish().row.over_quota


@pytest.mark.django_db(transaction=True)
def test_a_rush_cannot_overfill_a_quota_or_double_a_person_or_an_answer(new_study):
    study = new_study(quota=4, order="latin", referents=FOUR, recruiting=PROLIFIC)
    at_once([lambda: taking_part.start(study, "", {"PROLIFIC_PID": "same"})] * 6)
    assert study.participants.count() == 1
    screens = at_once([lambda n=n: taking_part.start(study, "", {"PROLIFIC_PID": f"w{n}"}) for n in range(12)])
    assert Counter(screen.page["kind"] for screen in screens) == {"referent": 3, "unavailable": 9}
    assert list(study.participants.values_list("name", "row")) == [("P1", 0), ("P2", 1), ("P3", 2), ("P4", 3)]

    tabs = [Participant.objects.get(name="P1") for _ in range(6)]
    value = SurveyValue(proposals=[{"text": "smile"}])
    screens = at_once([lambda n=n: taking_part.answer(tabs[n], 0, f"tab{n}", value) for n in range(6)])
    assert sorted((screen.turn, screen.superseded) for screen in screens) == [(1, False)] + [(1, True)] * 5
    assert Proposal.objects.count() == 1
