from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kinesics_web.accounts.forms import PASSWORD_HELP, TokenForm
from kinesics_web.accounts.people import list_people, reset_path
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.accounts.tokens import issue_token
from kinesics_web.shell.links import public_link


@never_cache
def show_account(request: SignedInRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        _, secret = issue_token(request.user, form.cleaned_data["name"])
        form = TokenForm()
    return render(request, "accounts/account.html", {"form": form, "secret": secret})


@require_POST
def revoke_token(request: SignedInRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    return redirect("accounts:account")


def change_password(request: SignedInRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    form.fields["new_password1"].help_text = PASSWORD_HELP
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("accounts:account")
    return render(request, "shell/form.html", {"form": form, "heading": "Change your password", "verb": "Change"})


@never_cache
def show_people(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    people = list_people(request.user)
    person = get_object_or_404(people, pk=pk) if pk and request.method == "POST" else None
    link = person and public_link(request, reset_path(person))
    return render(request, "accounts/people.html", {"people": people, "person": person, "link": link})
