from __future__ import annotations

from typing import Any

from django import forms

from kinesics_web.live.devices import live_models
from kinesics_web.projects.models import Project


class DeviceForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True, "placeholder": "Lab glasses"}))
    model: forms.ModelChoiceField[Any] = forms.ModelChoiceField(
        None,
        required=False,
        empty_label="None yet: I will record gestures first",
        help_text="Only live models are listed. You can change this while the device streams.",
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["model"].queryset = live_models(project).only("name")  # type: ignore[attr-defined]
