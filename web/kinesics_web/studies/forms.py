from django import forms

from kinesics_web.studies.creating import TEMPLATES
from kinesics_web.studies.models import Study, StudyState

ACTIONS: dict[str, tuple[str, dict[str, object]]] = {
    "approve": ("Approved", {"decision": "approved"}),
    "approve_unflagged": ("Approved", {"decision": "approved"}),
    "reject": ("Rejected", {"decision": "rejected"}),
    "undecide": ("Put back for review", {"decision": "undecided"}),
    "exclude": ("Left out of coding and analysis", {"excluded": True}),
    "include": ("Included in coding and analysis", {"excluded": False}),
}


class NewStudyForm(forms.Form):
    template = forms.ChoiceField(choices=[(name, template.title) for name, template in TEMPLATES.items()])
    name = forms.CharField(
        max_length=200, required=False, help_text="Only your team sees it. Leave it empty to use the template's name."
    )


class StudyFileForm(forms.Form):
    file = forms.FileField(label="Study file", widget=forms.FileInput({"accept": ".zip,.json"}))


class StudyNameForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="Only your team sees it.")


class StudyStateForm(forms.Form):
    state = forms.ChoiceField(choices=StudyState.choices)


class PlacesForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = ["quota", "lapse_minutes", "shared_computer"]
        labels = {
            "quota": "Places",
            "lapse_minutes": "Minutes of silence before a place is given up",
            "shared_computer": "People take turns at one computer",
        }
        help_texts = {
            "quota": "Starting reserves a place. Leave it empty for no limit.",
            "lapse_minutes": "Someone who comes back later can still finish, and gets their code.",
            "shared_computer": "The last page offers a new start, so someone who is screened out can try again.",
        }


class WorkerErasureForm(forms.Form):
    worker_id = forms.CharField(max_length=200)
