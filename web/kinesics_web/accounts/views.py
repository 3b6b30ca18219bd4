from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kinesics_web.accounts.forms import TokenForm
from kinesics_web.accounts.requests import SignedInRequest
from kinesics_web.accounts.tokens import issue_token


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
    form.fields["new_password1"].help_text = "At least 10 characters."
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("accounts:account")
    return render(request, "shell/form.html", {"form": form, "heading": "Change your password", "verb": "Change"})
