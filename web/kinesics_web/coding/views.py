from collections import Counter
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from kinesics_ml.elicitation.codebook import COLUMNS, list_lookalikes
from kinesics_ml.errors import InputError
from kinesics_ml.tables import write_csv
from kinesics_web.coding import blindness, codebooks, codings
from kinesics_web.coding.items import STATES, read_study
from kinesics_web.coding.models import BASES, Code, Source
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.shell.files import send_bytes
from kinesics_web.shell.forms import errors_on
from kinesics_web.studies.models import Study

PAGES_THAT_HIDE = ("coding:settle", "analysis:gestures", "analysis:report")


class CodeForm(forms.ModelForm):
    class Meta:
        model = Code
        fields = COLUMNS
        labels = {"facs": "Meaning in FACS"}
        help_texts = {
            "name": "In plain words, such as “Smile” or “Swipe left”. Suggestions read it.",
            "area": "Such as head, eyes, upper face or lower face.",
            "valence": "Positive takes in high arousal, and negative low arousal.",
        }


def show(request: HttpRequest, study: Study, template: str, **context: Any) -> HttpResponse:
    questions = (blindness.is_blind, blindness.has_begun, blindness.has_finished, blindness.lacks_opinions)
    coder = {ask.__name__: partial(ask, study, request.user) for ask in questions}  # asked only where a page needs it
    return render(request, template, {"study": study, "project": study.project, **coder, **context})


def code_proposals(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    if not study.can_annotate:
        return redirect("coding:proposals", pk)
    if not codebooks.find_codebook(study):
        return redirect("coding:codebook", pk)
    return _show_desk(request, study, "codings")


def settle_disputes(request: HttpRequest, pk: int) -> HttpResponse:
    return _show_desk(request, access.fetch(request.user, Study, pk, Role.EDITOR), "settlements")


@require_POST
def finish_coding(request: HttpRequest, pk: int) -> HttpResponse:
    blindness.finish_coding(access.fetch(request.user, Study, pk, Role.EDITOR), request.user)
    messages.success(request, "You now see everybody's codings. You can still code what nobody else has.")
    back = request.POST.get("back", "")
    return redirect(back if back in PAGES_THAT_HIDE else "coding:proposals", pk)


def _show_desk(request: HttpRequest, study: Study, kind: str) -> HttpResponse:
    return show(request, study, "coding/desk.html", kind=kind, desk={"study": study.pk, "kind": kind})


def list_proposals(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    search, state = request.GET.get("search", ""), request.GET.get("state", "")
    found, codes = codings.search_proposals(study, request.user, search, state)
    page = Paginator(found, 100).get_page(request.GET.get("page"))
    describe = codes.codebook.describe_coding
    rows = [
        (row, STATES[row.state], row.mine and describe(row.mine), row.final and describe(row.final)) for row in page
    ]
    context = {"page": page, "rows": rows, "states": STATES, "search": search, "state": state}
    return show(
        request, study, "coding/proposals.html", finished=blindness.has_finished(study, request.user), **context
    )


def show_codebook(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    codes, uses = codebooks.Codes(study), codebooks.count_uses(study)
    totals: Counter[Code] = Counter()
    for row in codes.rows.values():
        totals[codes.follow(row)] += uses[row.pk]
    return show(
        request,
        study,
        "coding/codebook.html",
        codebook=codebooks.find_codebook(study),
        is_used=codebooks.list_codings(study).exists(),
        codes=totals.most_common(),
        merges=[(row, codes.rows[row.merged_into_id]) for row in codes.rows.values() if row.merged_into_id],
        lookalikes=list_lookalikes(row.code for row in totals),
    )


def download_codebook(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    codes = codebooks.Codes(study).codebook.codes
    rows = [(c.code, c.name, c.area, c.valence, c.opposite, " ".join(c.facs)) for c in codes]
    return send_bytes(write_csv(COLUMNS, rows), f"{study.name} codebook.csv")


@require_POST
def start_codebook(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.ANNOTATOR)
    codebooks.require_may_start(study)
    if (base := request.POST.get("base", "")) not in BASES:
        raise InputError("Choose one of the codebooks.")
    codebooks.start_codebook(study, base)
    return redirect("coding:codebook" if base == "own" else "coding:desk", pk)


class CodeFileForm(forms.Form):
    file = forms.FileField(help_text="CSV or XLSX with the column code, and perhaps name, area, valence and opposite.")


def upload_codes(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk, Role.EDITOR)
    form = CodeFileForm(request.POST, request.FILES) if request.method == "POST" else CodeFileForm()
    if form.is_valid():
        with errors_on(form, "file"):
            messages.success(
                request, f"Codes added: {codebooks.add_codes_from_file(study, form.cleaned_data['file'])}."
            )
            return redirect("coding:codebook", pk)
    return show(request, study, "shell/form.html", form=form, heading="Add codes from a table", verb="Add codes")


def add_code(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit(request, Code(study=access.fetch(request.user, Study, pk, Role.ANNOTATOR)))


def edit_code(request: HttpRequest, pk: int) -> HttpResponse:
    return _edit(request, access.fetch(request.user, Code, pk, Role.EDITOR))


def _edit(request: HttpRequest, code: Code) -> HttpResponse:
    title = str(code)
    form = CodeForm(request.POST if request.method == "POST" else None, instance=code)
    if form.is_valid():
        with errors_on(form):
            codebooks.save_code(code)
            return redirect("coding:codebook", code.study_id)
    others = code.study.codes.filter(merged_into=None).exclude(pk=code.pk)
    return show(request, code.study, "coding/code.html", form=form, code=code, title=title, others=others)


@require_POST
def merge_code(request: HttpRequest, pk: int) -> HttpResponse:
    code = access.fetch(request.user, Code, pk, Role.EDITOR)
    target = request.POST.get("into", "")
    codebooks.merge_code(code, int(target[:18]) if target.isdecimal() else 0)
    messages.success(request, f"Merged “{code}”. You can undo this at any time.")
    return redirect("coding:codebook", code.study_id)


@require_POST
def undo_merge(request: HttpRequest, pk: int) -> HttpResponse:
    code = access.fetch(request.user, Code, pk, Role.EDITOR)
    codebooks.undo_merge(code)
    messages.success(request, f"“{code}” is a code of its own again.")
    return redirect("coding:codebook", code.study_id)


@require_POST
def delete_code(request: HttpRequest, pk: int) -> HttpResponse:
    code = access.fetch(request.user, Code, pk, Role.EDITOR)
    codebooks.delete_code(code)
    return redirect("coding:codebook", code.study_id)


def show_reliability(request: HttpRequest, pk: int) -> HttpResponse:
    study = access.fetch(request.user, Study, pk)
    items = read_study(study).items
    measured = codings.measure_coders(items)
    votes = [vote for item in items for vote in item.votes]
    suggested = Counter(vote.coder for vote in votes if vote.suggested)
    coders = Counter((vote.coder, vote.source) for vote in votes)
    return show(
        request,
        study,
        "coding/reliability.html",
        signs=measured["signs"],
        chart=codings.chart_reliability(measured),
        coders=[(name, source == Source.MODEL, n, suggested[name] / n) for (name, source), n in coders.most_common()],
        states=Counter(item.state for item in items),
    )
