from typing import Any

from django import forms
from django.db.models import QuerySet

from kinesics_web.accounts.models import User
from kinesics_web.annotation import blind, crowd
from kinesics_web.annotation.models import Campaign
from kinesics_web.datasets.models import Dataset, Recording

SCOPES = {
    "unfinished": "All unfinished",
    "all": "All",
    "train": "The train split",
    "unlabelled": "The unlabelled split",
    "calibration": "The calibration split",
    "test": "The test split",
}


class AssignmentForm(forms.Form):
    annotators = forms.ModelMultipleChoiceField(User.objects.none(), widget=forms.CheckboxSelectMultiple)
    per_recording = forms.IntegerField(label="People per recording", initial=2, min_value=1, max_value=20)
    scope = forms.ChoiceField(label="Recordings", choices=SCOPES)
    sample = forms.IntegerField(
        label="Only a random sample of",
        required=False,
        min_value=1,
        help_text="A few dozen are enough to measure agreement. Leave it empty for all.",
    )

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _offer(self, "annotators", blind.possible_annotators(dataset))


class CampaignForm(forms.ModelForm):
    scope = forms.ChoiceField(label="Recordings to annotate", choices=SCOPES, required=False)

    class Meta:
        model = Campaign
        fields = ["name", "instructions", "scope", "per_recording", "per_person", "practice", "gold"]
        fields += ["gold_per_person", "pass_mark"]
        labels = {"practice": "Practice recording", "gold": "Gold recordings", "gold_per_person": "Gold per person"}
        help_texts = {
            "practice": "People do it first, and are then shown your labels beside theirs.",
            "gold": "Complete recordings, hidden among the others. Hold Ctrl or Shift to choose several.",
            "pass_mark": "The event F1, from 0 to 1, that a person must reach on gold for their work to count.",
        }
        widgets = {
            "instructions": forms.Textarea({"rows": 7}),
            "gold": forms.SelectMultiple({"size": 7}),
            "pass_mark": forms.NumberInput({"step": "0.01"}),
        }

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("practice", "gold"):
            _offer(self, name, crowd.answer_keys(dataset).only("name", "dataset")).label_from_instance = _name
        if self.instance.pk:
            self.fields["scope"] = forms.ChoiceField(
                label="Recordings to annotate", choices={"": "The same as now", **SCOPES}, required=False
            )


def _name(recording: Recording) -> str:
    return recording.name


def _offer(form: forms.BaseForm, name: str, rows: QuerySet[Any]) -> Any:
    field: Any = form.fields[name]
    field.queryset = rows
    return field
