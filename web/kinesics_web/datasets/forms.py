import re
from typing import Any

from django import forms

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import TITLES
from kinesics_ml.recordings.readers.reading import Reading
from kinesics_web.annotation.progress import Progress
from kinesics_web.datasets.models import Dataset, Label, Recording, Split, UploadedFile
from kinesics_web.datasets.organising import ORDERS
from kinesics_web.datasets.serializers import MAX_ID
from kinesics_web.datasets.videos import MAX_OFFSET_SECONDS

NO_TIMES = "\u2205"  # stands for "", which a form cannot tell from no choice
UNITS = {"s": "Seconds", "ms": "Milliseconds", "us": "Microseconds", "ns": "Nanoseconds", "days": "Days"}
COLOURS = ["Blue", "Orange", "Green", "Pink", "Sky", "Red", "Yellow", "Violet"]
COLOURS += ["Teal", "Purple", "Olive", "Rose", "Forest", "Wine", "Slate", "Brown"]


class DatasetForm(forms.ModelForm):
    class Meta:
        model = Dataset
        fields = ["name"]


class RecordingForm(forms.ModelForm):
    class Meta:
        model = Recording
        fields = ["name", "participant", "split"]


class LabelForm(forms.ModelForm):
    colour = forms.TypedChoiceField(choices=list(enumerate(COLOURS)), coerce=int)

    class Meta:
        model = Label
        fields = ["name", "colour", "command"]


class NewLabelsForm(forms.Form):
    names = forms.CharField(
        label="New labels", max_length=20_000, help_text="One on each line.", widget=forms.Textarea({"rows": 3})
    )

    def clean_names(self) -> list[str]:
        names = list(dict.fromkeys(filter(None, map(str.strip, self.cleaned_data["names"].splitlines()))))
        if max(map(len, names)) > 200:
            raise forms.ValidationError("A label may have at most 200 characters.")
        return names


class MergeForm(forms.Form):
    source = forms.ModelChoiceField(Label.objects.none(), label="Relabel every", empty_label="Choose…")
    target = forms.ModelChoiceField(Label.objects.none(), label="As", empty_label="Choose…")

    def __init__(self, dataset: Dataset, data: Any = None) -> None:
        super().__init__(data)
        for field in self.fields.values():
            field.queryset = dataset.labels.all()  # type: ignore[attr-defined]


class VideoForm(forms.Form):
    file = forms.FileField(label="Video file", required=False, widget=forms.FileInput({"accept": "video/*"}))
    offset = forms.FloatField(
        label="Offset in seconds",
        min_value=-MAX_OFFSET_SECONDS,
        max_value=MAX_OFFSET_SECONDS,
        help_text="The video's time at the first sample. Negative if the camera started later.",
    )


class FilterForm(forms.Form):
    q = forms.CharField(
        label="Search", required=False, max_length=200, widget=forms.SearchInput({"placeholder": "Name or participant"})
    )
    split = forms.ChoiceField(choices=[("", "Any split"), *Split.choices], required=False)
    progress = forms.ChoiceField(choices=[("", "Any progress"), *Progress.choices], required=False)
    label = forms.TypedChoiceField(coerce=int, required=False, empty_value=None)
    order = forms.ChoiceField(choices=ORDERS, required=False)

    def __init__(self, dataset: Dataset, data: Any) -> None:
        super().__init__(data)
        self.fields["label"].choices = [("", "Any label"), *dataset.labels.values_list("pk", "name")]  # type: ignore[attr-defined]

    @property
    def filters(self) -> dict[str, Any]:
        """Those that are valid."""
        self.is_valid()
        return self.cleaned_data


class ChangeForm(forms.Form):
    """`change` is an action, and for a split also its value: "split test"."""

    change = forms.RegexField(r"^(split \w+|participant|complete|delete)$")
    participant = forms.CharField(required=False, max_length=200)
    everything = forms.BooleanField(required=False)

    def chosen(self) -> list[int]:
        return [int(pk) for pk in self.data.getlist("recording") if pk.isdecimal() and len(pk) < len(str(MAX_ID))]  # type: ignore[attr-defined]


class ReadingForm(forms.Form):
    """Starts from what was understood. Only what the user changes is kept, so the rest still adapts to each file."""

    time_column = forms.ChoiceField(required=False)
    time_unit = forms.ChoiceField(label="Its unit", required=False)
    rate = forms.FloatField(
        label="Rate in Hz", required=False, help_text="Used when the file's times are missing or ruined."
    )
    decimal_mark = forms.ChoiceField(
        choices=[("", "Work it out"), (".", "Point: 1,234.5"), (",", "Comma: 1.234,5")], required=False
    )
    stream = forms.ChoiceField(required=False)
    layout = forms.ChoiceField(
        required=False, help_text="Channels with other names are taken in the layout's own order."
    )
    bones = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 2}), help_text="For a skeleton: “parent, child” on each line."
    )
    channels = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    label_columns = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    recording = forms.CharField(max_length=200, help_text="Its name, as the data set lists it.")
    tiers = forms.MultipleChoiceField(label="Tiers to import", widget=forms.CheckboxSelectMultiple)
    reuse = forms.BooleanField(
        label="Do the same for other files like this one, now and later", required=False, initial=True
    )

    def __init__(self, file: UploadedFile, data: Any = None) -> None:
        understood = file.understood
        self.found: dict[str, Any] = understood.get("reading", {})
        self.earlier: dict[str, Any] = file.reading or {}
        initial = {name: self.found.get(name) for name in ("channels", "label_columns", "tiers")} | self.earlier
        initial["time_column"] = NO_TIMES if initial.get("time_column") == "" else initial.get("time_column")
        initial["bones"] = "\n".join(", ".join(bone) for bone in initial.get("bones", ()))
        super().__init__(data, initial=initial)
        columns = [(name, name) for name in understood.get("columns", ())]
        times = [(NO_TIMES, "None: space the rows evenly"), *columns]
        tiers = [(tier["name"], _describe_tier(tier)) for tier in understood.get("tiers", ())]
        streams = [(name, name) for name in understood.get("streams", ())]
        choices = {
            "time_column": [_automatic(self.found.get("time_column") or "none"), *times],
            "time_unit": [_automatic(UNITS.get(self.found.get("time_unit", ""), "").lower()), *UNITS.items()],
            "layout": [_automatic(TITLES.get(self.found.get("layout", ""))), *TITLES.items()],
            "stream": [_automatic(None), *streams],
            "channels": columns,
            "label_columns": columns,
            "tiers": tiers,
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
        if file.kind == "labels":
            named = ["recording"] if "recording" in (understood.get("question"), *self.earlier) else []
            self.fields = {name: self.fields[name] for name in named + ["tiers", "reuse"] * (len(tiers) > 1)}
        else:
            del self.fields["tiers"], self.fields["recording"]
            if len(streams) < 2:
                self.fields.pop("stream")
        if (asked := understood.get("question")) and file.state == "question":
            self.fields[asked].required = True
            self.order_fields([asked])

    def reading(self) -> Reading:
        given = {
            name: value for name, value in self.cleaned_data.items() if name != "reuse" and value not in ("", None)
        }
        for name in ("channels", "label_columns"):
            if name not in self.earlier and set(given.get(name, ())) == set(self.found.get(name, ())):
                given.pop(name, None)
        if given.get("time_column") == NO_TIMES:
            given["time_column"] = ""
        if "bones" in given:
            given["bones"] = [_read_bone(line) for line in given["bones"].splitlines() if line.strip()]
        return Reading.parse(given)


def _read_bone(line: str) -> list[str]:
    joints = [joint.strip() for joint in re.split(r"[,;\t]|-?>", line) if joint.strip()]
    if len(joints) != 2:
        raise InputError(f"“{line[:60]}” is not a bone. Write “parent, child” on each line.")
    return joints


def _automatic(found: str | None) -> tuple[str, str]:
    return "", f"As found: {found}" if found else "Work it out"


def _describe_tier(tier: dict[str, Any]) -> str:
    return f"{tier['name'] or 'No name'} ({tier['count']:,}: {', '.join(tier['examples'])})"
