from django import forms
from django.contrib.auth import password_validation

from kinesics_web.accounts.models import Token, User


class NewAccountForm(forms.ModelForm):
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text="At least 10 characters.",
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
