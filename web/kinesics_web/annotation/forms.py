from html import escape
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString

from kinesics_web.accounts.models import User
from kinesics_web.annotation import blind, crowd
from kinesics_web.annotation.models import Campaign
from kinesics_web.datasets.models import Dataset

SCOPES = {
    "unfinished": "All unfinished",
    "all": "All",
    "train": "The train split",
    "unlabelled": "The unlabelled split",
    "calibration": "The calibration split",
    "test": "The test split",
}


class LongSelect(forms.Select):
    """Django renders a template for each option, which takes seconds for a large data set's recordings."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        chosen = set(self.format_value(value))
        options = ((key, " selected" * (str(key) in chosen), label) for key, label in self.choices)
        attrs = self.build_attrs(self.attrs, attrs) | {"name": name, "multiple": self.allow_multiple_selected}
        listed = "".join(f'<option value="{escape(str(key))}"{mark}>{escape(str(text))}' for key, mark, text in options)
        return format_html("<select{}>{}</select>", flatatt(attrs), SafeString(listed))


class LongSelectMultiple(LongSelect, forms.SelectMultiple):
    pass


def _only_field() -> forms.CharField:
    return forms.CharField(label="Only these", required=False, help_text="Recordings or participants, with commas.")


class AssignmentForm(forms.Form):
    annotators = forms.ModelMultipleChoiceField(User.objects.none(), widget=forms.CheckboxSelectMultiple)
    per_recording = forms.IntegerField(label="People per recording", initial=2, min_value=1, max_value=20)
    scope = forms.ChoiceField(label="Recordings", choices=SCOPES)
    only = _only_field()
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
    only = _only_field()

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
            "practice": LongSelect,
            "gold": LongSelectMultiple({"size": 7}),
            "pass_mark": forms.NumberInput({"step": "0.01"}),
        }

    def __init__(self, dataset: Dataset, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        keys = crowd.answer_keys(dataset)
        choices = list(keys.values_list("pk", "name"))
        _offer(self, "practice", keys).widget.choices = [("", "None"), *choices]
        _offer(self, "gold", keys).widget.choices = choices
        if self.instance.pk:
            self.fields["scope"] = forms.ChoiceField(
                label="Recordings to annotate", choices={"": "The same as now", **SCOPES}, required=False
            )


def _offer(form: forms.BaseForm, name: str, rows: QuerySet[Any]) -> Any:
    field: Any = form.fields[name]
    field.queryset = rows
    return field
