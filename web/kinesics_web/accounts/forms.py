from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.utils import timezone

from kinesics_web.accounts.models import SignInAttempt, Token, User
from kinesics_web.shell.links import digest

MAX_ATTEMPTS = 10
ATTEMPT_MINUTES = 10
PASSWORD_HELP = "At least 10 characters."


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        SignInAttempt.objects.filter(at__lt=timezone.now() - timedelta(minutes=ATTEMPT_MINUTES)).delete()
        name_digest = digest(self.cleaned_data.get("username", "").upper().lower())
        attempts = SignInAttempt.objects.filter(name_digest=name_digest)
        attempt = SignInAttempt.objects.create(name_digest=name_digest)  # first, so that parallel guesses count
        if attempts.count() > MAX_ATTEMPTS:
            attempt.delete()
            raise forms.ValidationError(f"Too many wrong passwords. Try again in {ATTEMPT_MINUTES} minutes.")
        cleaned = super().clean()
        if self.get_user():
            attempts.delete()
        return cleaned


class NewPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP


class NewAccountForm(forms.ModelForm):
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text=PASSWORD_HELP,
    )

    class Meta:
        model = User
        fields = ["username"]
        widgets = {"username": forms.TextInput({"autocomplete": "username", "autofocus": True})}
        help_texts = {"username": "Your colleagues see it beside your work."}

    def save(self, commit: bool = True) -> User:
        self.instance.set_password(self.cleaned_data["password"])
        return super().save(commit)


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": "What the token is for"}
