from typing import Any

from django import forms
from django.db.models import QuerySet

from kinesics_ml.models.recipes import RECIPES
from kinesics_web.datasets.models import Dataset, Recording, Split
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.starting import SEEDS

REPEATS = [("once", "Once"), ("seeds", f"With {SEEDS} seeds"), ("participants", "Leaving out each participant in turn")]


class DatasetForm(forms.Form):
    dataset: forms.ModelChoiceField = forms.ModelChoiceField(None, label="Data set", empty_label=None)

    def __init__(self, datasets: QuerySet[Dataset], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["dataset"].queryset = datasets  # type: ignore[attr-defined]


class EffortForm(forms.Form):
    effort = forms.TypedChoiceField(
        label="How long to train",
        coerce=float,
        choices=[("1", "In full"), ("0.1", "Briefly: a first look")],
        initial="1",
        widget=forms.RadioSelect,
    )


class TrainingForm(DatasetForm, EffortForm):
    live = forms.TypedChoiceField(
        label="What it is for",
        coerce=lambda value: value == "1",
        choices=[
            ("0", "Annotating: it suggests labels for recordings"),
            ("1", "Live use: it runs on a device's stream"),
        ],
        initial="0",
        widget=forms.RadioSelect,
    )
    name = forms.CharField(max_length=120, required=False)
    recipe = forms.ChoiceField(choices=[(name, recipe.title) for name, recipe in RECIPES.items()], initial="default")
    exact_effort = forms.FloatField(
        label="Effort",
        required=False,
        widget=forms.NumberInput({"placeholder": "As chosen above"}),
        help_text="Scales the number of training steps: 1 is in full, and 0.1 briefly.",
    )
    teacher: forms.ModelChoiceField = forms.ModelChoiceField(
        None, required=False, empty_label="None", help_text="Another model, to make the pseudo-labels."
    )
    rounds = forms.IntegerField(
        label="Pseudo-label rounds, at most",
        min_value=0,
        required=False,
        widget=forms.NumberInput({"placeholder": "The recipe's own"}),
        help_text="Rounds learn from unlabelled recordings, and stop when they no longer help. 0 turns them off.",
    )
    seed = forms.IntegerField(min_value=0, initial=0, help_text="The same seed and data give the same model.")
    repeat = forms.ChoiceField(label="Train", choices=REPEATS, help_text="Several runs show how much a score varies.")

    def __init__(self, datasets: QuerySet[Dataset], models: QuerySet[TrainedModel], *args: Any, **kwargs: Any) -> None:
        super().__init__(datasets, *args, **kwargs)
        self.fields["teacher"].queryset = models  # type: ignore[attr-defined]

    def clean(self) -> None:
        if (exact := self.cleaned_data.pop("exact_effort", None)) is not None:
            self.cleaned_data["effort"] = exact


class ExamForm(DatasetForm):
    split = forms.ChoiceField(choices=[(part.value, part.label) for part in Split if part != Split.UNLABELLED])
    participant = forms.CharField(max_length=200, required=False, widget=forms.TextInput({"placeholder": "Everyone"}))


class CalibrationForm(EffortForm):
    field_order = ["wearer"]

    wearer = forms.TypedChoiceField(help_text="People who have recordings in a data set's calibration split.")

    def __init__(self, datasets: QuerySet[Dataset], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        by_id = {dataset.pk: dataset for dataset in datasets}
        takes = Recording.objects.filter(dataset__in=by_id, split=Split.CALIBRATION).order_by(
            "-dataset_id", "participant"
        )
        people = takes.values_list("dataset", "participant").distinct()
        self.wearers = {f"{pk}:{person}": (by_id[pk], person) for pk, person in people}
        choices = [(key, f"{person or 'Unnamed'}, in {dataset}") for key, (dataset, person) in self.wearers.items()]
        self.fields["wearer"].choices = choices  # type: ignore[attr-defined]


class ModelForm(forms.ModelForm):
    class Meta:
        model = TrainedModel
        fields = ["name", "suggests"]
        labels = {"suggests": "Suggest labels for its data set's new recordings"}
        help_texts = {"suggests": "If several models do, the newest is used."}


class UploadForm(forms.Form):
    file = forms.FileField(label="The model's folder, zipped", widget=forms.FileInput({"accept": ".zip"}))
