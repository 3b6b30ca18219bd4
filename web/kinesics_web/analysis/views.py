from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.charts import CHARTS
from kinesics_ml.elicitation.gesture_set import Choice
from kinesics_ml.elicitation.importing import ROLES
from kinesics_ml.elicitation.patterns import Candidate, round_half_up
from kinesics_ml.elicitation.proposals import Gesture
from kinesics_ml.elicitation.report import describe_complexity, describe_test, format_p, write_results
from kinesics_ml.elicitation.sheets import SHEETS
from kinesics_ml.errors import InputError
from kinesics_web.analysis import comparing, downloads, gesture_sets, results
from kinesics_web.coding.views import show
from kinesics_web.datasets.models import Dataset
from kinesics_web.projects import access
from kinesics_web.projects.models import Project, Role
from kinesics_web.studies.models import Referent, Study

MAX_OTHER_GESTURES = 25  # offered for each referent, beyond those that were proposed for it


def _show_results(
    request: HttpRequest, pk: int, template: str, describe: Callable[[Study, Analysis], dict[str, Any]]
) -> HttpResponse:
    """`describe` gives the page's context, and is called only once something is coded."""
    study = access.fetch(request.user, Study, pk)
    found = results.load_results(study)
    context = describe(study, found.analysis) if found.analysis.valid else {}
    return show(request, study, template, analysis=found.analysis, disputed=found.disputed, **context)


def show_agreement(request: HttpRequest, pk: int) -> HttpResponse:
    def describe(study: Study, analysis: Analysis) -> dict[str, Any]:
        return {
            "agreement": analysis.agreement,
            "charts": {name: CHARTS[name](analysis) for name in ("agreement", "signs")},
            "sheets": {name: SHEETS[name](analysis) for name in ("agreement", "signs")},
        }

    return _show_results(request, pk, "analysis/agreement.html", describe)


def show_gestures(request: HttpRequest, pk: int) -> HttpResponse:
    def describe(study: Study, analysis: Analysis) -> dict[str, Any]:
        names = ("index", "areas", "complexity", "valence", "ratings")
        return {
            "charts": {name: CHARTS[name](analysis) for name in names},
            "sheets": {name: results.tabulate(study, analysis, request.user, name) for name in names},
            "simple": describe_complexity(analysis),
            "tests": [describe_test(test) for test in analysis.valence.tests],
        }

    return _show_results(request, pk, "analysis/gestures.html", describe)


def show_comparisons(request: HttpRequest, pk: int) -> HttpResponse:
    def describe(study: Study, analysis: Analysis) -> dict[str, Any]:
        return _compare_referents(request, study, analysis.names) | _compare_groups(request, study, analysis.names)

    return _show_results(request, pk, "analysis/compare.html", describe)


def _compare_referents(request: HttpRequest, study: Study, names: list[str]) -> dict[str, Any]:
    first, second = request.GET.get("first", names[0]), request.GET.get("second", names[1 % len(names)])
    context: dict[str, Any] = {"first": first, "second": second}
    try:
        found = results.compare_referents(study, first, second)
    except InputError as error:
        return context | {"referent_problem": str(error)}
    return context | {
        "referents": found,
        "referent_chart": comparing.chart_referents(found, first, second),
        "referent_query": urlencode({"first": first, "second": second}),
        "p": "" if found.p is None else format_p(found.p),
    }


def _compare_groups(request: HttpRequest, study: Study, names: list[str]) -> dict[str, Any]:
    groups = results.list_groups(study)
    question, one, other = (request.GET.get(name, "") for name in ("question", "one", "other"))
    context: dict[str, Any] = {"groups": list(groups.items()), "question": question, "one": one, "other": other}
    if not question:
        return context
    try:
        found = results.compare_groups(study, question, one, other)
    except InputError as error:
        return context | {"group_problem": str(error)}
    return context | {
        "group": found,
        "group_chart": comparing.chart_groups(found, names, one, other),
        "group_query": urlencode({"question": question, "first": one, "second": other}),
    }


def show_gesture_set(request: HttpRequest, pk: int) -> HttpResponse:
    def describe(study: Study, analysis: Analysis) -> dict[str, Any]:
        categories: dict[str, list[dict[str, Any]]] = {}
        for choice in analysis.gesture_set:
            categories.setdefault(choice.referent.category, []).append(_describe_choice(analysis, choice))
        return {
            "categories": list(categories.items()),
            "candidates": SHEETS["candidates"](analysis),
            "datasets": access.visible(request.user, Dataset).filter(project=study.project),
        }

    return _show_results(request, pk, "analysis/gesture_set.html", describe)


def _describe_choice(analysis: Analysis, choice: Choice) -> dict[str, Any]:
    name = analysis.codebook.describe

    def describe(candidate: Candidate) -> dict[str, Any]:
        return {
            "name": name(candidate.gesture),
            "candidate": candidate,
            "score": round_half_up(100 * candidate.score),
            "is_chosen": candidate is choice.candidate,
            "is_tie": candidate in choice.ties,
        }

    ranked = analysis.candidates[choice.referent.name]
    shown = [c for c in ranked if c is choice.candidate or c in choice.runners_up]
    offered: dict[Gesture, None] = dict.fromkeys(
        [*(c.gesture for c in ranked[:MAX_OTHER_GESTURES]), *(g for g, _ in analysis.index[:MAX_OTHER_GESTURES])]
    )
    return {
        "choice": choice,
        "name": name(choice.gesture or ()),
        "shown": list(map(describe, shown)),
        "most": max((candidate.n for candidate in shown), default=1),
        "options": [
            ("\n".join(gesture), name(gesture), choice.is_pinned and gesture == choice.gesture) for gesture in offered
        ],
    }


@require_POST
def pin_gesture(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR)
    referent = request.POST.get("referent", "").replace("\0", "")
    gesture_sets.pin_gesture(study, referent, tuple(request.POST.get("gesture", "").splitlines()))
    return redirect(f"/studies/{pk}/gesture-set/#choice-{request.POST.get('place', '')[:10]}")


@require_POST
def make_labels(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR)
    chosen = request.POST.get("dataset", "")[:18]
    dataset = access.fetch(request.user, Dataset, int(chosen), Role.EDITOR) if chosen.isdecimal() else None
    dataset = gesture_sets.make_labels(study, dataset)
    messages.success(request, "The gestures are now this data set's labels. Next, record or upload them.")
    return redirect(f"{dataset.get_absolute_url()}labels/")


@require_POST
def make_identification_study(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR)
    return redirect(gesture_sets.make_identification_study(study, request.user))


ReferentForms = forms.modelformset_factory(Referent, fields=["category", "pair", "action"], extra=0, edit_only=True)


def edit_referents(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR)
    if study.kind != "imported":
        return redirect(f"/studies/{pk}/design/")
    rows = ReferentForms(request.POST if request.method == "POST" else None, queryset=study.referents.all())
    if rows.is_valid():
        rows.save()
        return redirect("analysis:gesture_set", pk)
    return show(request, study, "analysis/referents.html", rows=rows)


def show_report(request: HttpRequest, pk: int) -> HttpResponse:
    def describe(study: Study, analysis: Analysis) -> dict[str, Any]:
        charts, sheets = downloads.gather_report(analysis)
        return {
            "methods": results.describe_methods(study, results.load_results(study)),
            "results": write_results(analysis),
            "charts": charts,
            "sheets": sheets,
        }

    return _show_results(request, pk, "analysis/report.html", describe)


def import_study(request: HttpRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.EDITOR)
    return render(
        request, "analysis/import.html", {"project": project, "setup": {"project": pk, "roles": list(ROLES.items())}}
    )
