from django import forms

from kinesics_web.projects.models import Invitation, Project, Role


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"name": forms.TextInput({"autofocus": True}), "description": forms.Textarea({"rows": 3})}


class InvitationForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["note", "grants"]
        labels = {"note": "Who it is for", "grants": "Role"}


class RoleForm(forms.Form):
    grants = forms.ChoiceField(choices=Role.choices)
