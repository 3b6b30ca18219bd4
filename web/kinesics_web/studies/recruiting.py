"""Recruiting services: an id comes in with the link, and a redirect or a code goes out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import UUID

from django import forms
from pydantic import BaseModel, ConfigDict, Field, model_validator

from kinesics_ml.errors import InputError
from kinesics_web.shell.parsing import parse

ServiceName = Literal["open", "prolific", "connect", "sona", "generic"]
Outcome = Literal["completed", "no_consent", "screened_out", "failed_check"]

OUTCOMES: dict[Outcome, str] = {
    "completed": "Completed",
    "no_consent": "No consent",
    "screened_out": "Screened out",
    "failed_check": "Failed a check",
}
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete"
# It starts with a letter or a digit, so no spreadsheet takes an id for a formula.
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{0,127}")
_CODE = re.compile(r"[A-Za-z0-9_-]{1,64}")
_ADDRESS = re.compile(r"https?://[A-Za-z0-9][A-Za-z0-9.:-]*([/?][!-~]*)?")


@dataclass(frozen=True)
class Service:
    title: str
    parameter: str = ""  # the one that holds the person's id
    extras: tuple[str, ...] = ()
    query: str = ""  # for the researcher's link, with the placeholders that the service fills in


SERVICES: dict[ServiceName, Service] = {
    "open": Service("An open link"),
    "prolific": Service(
        "Prolific",
        "PROLIFIC_PID",
        ("STUDY_ID", "SESSION_ID"),
        "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ),
    "connect": Service("CloudResearch Connect", "participantId", ("assignmentId", "projectId")),
    "sona": Service("SONA", "survey_code", query="survey_code=%SURVEY_CODE%"),
    "generic": Service("A link with a worker id"),
}


@dataclass(frozen=True)
class Arrival:
    worker_id: str
    extras: dict[str, str]


@dataclass(frozen=True)
class Exit:
    code: str = ""
    redirect: str = ""


class Recruiting(BaseModel):
    """Each outcome holds a code, or an address to send the person to."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, title="Recruiting")

    service: ServiceName = "open"
    parameter: str = Field(default="worker_id", pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")
    completed: str = Field(default="", max_length=1000)
    no_consent: str = Field(default="", max_length=1000)
    screened_out: str = Field(default="", max_length=1000)
    failed_check: str = Field(default="", max_length=1000)

    @model_validator(mode="after")
    def _check_exits(self) -> Self:
        for outcome, title in OUTCOMES.items():
            value = getattr(self, outcome)
            if value and not (_CODE.fullmatch(value) or _ADDRESS.fullmatch(value)):
                raise ValueError(
                    f"{title}: give a code of letters and digits, or an address that starts with https://."
                )
        if self.service in ("prolific", "connect") and not self.completed:
            raise ValueError(f"Completed: paste the completion code or address from {self.title}, so people get paid.")
        if self.service == "sona" and "credit_token=" not in self.completed:
            raise ValueError("Completed: paste SONA's client-side completion URL, which holds a credit_token.")
        return self

    @property
    def title(self) -> str:
        return SERVICES[self.service].title

    @property
    def id_parameter(self) -> str:
        """Empty for an open link, which takes no id."""
        return self.parameter if self.service == "generic" else SERVICES[self.service].parameter

    def link(self, address: str) -> str:
        """What the researcher pastes into the service."""
        query = f"{self.parameter}=ID" if self.service == "generic" else SERVICES[self.service].query
        return f"{address}?{query}" if query else address

    def read_arrival(self, query: Mapping[str, Any]) -> Arrival | None:
        """None without a usable id, as when a service's preview leaves its placeholder in the link."""
        given = {name.lower(): str(value).strip() for name, value in query.items()}
        worker_id = given.get(self.id_parameter.lower(), "") if self.id_parameter else ""
        if self.service == "prolific":
            worker_id = worker_id.removesuffix("@email.prolific.com")
        if not _ID.fullmatch(worker_id) or (self.service == "generic" and worker_id == "ID"):
            return None
        extras = {name: given.get(name.lower(), "") for name in SERVICES[self.service].extras}
        return Arrival(worker_id, {name: value for name, value in extras.items() if _ID.fullmatch(value)})

    def leave(self, outcome: Outcome, worker_id: str = "", own_code: str = "") -> Exit:
        """Call it only once the outcome is stored. `own_code` serves where the researcher has set nothing."""
        value: str = getattr(self, outcome)
        if not value:
            return Exit(code=own_code if outcome == "completed" else "")
        if _CODE.fullmatch(value):
            return Exit(value, f"{PROLIFIC_RETURN}?cc={value}" if self.service == "prolific" else "")
        address = urlsplit(value)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        if self.service == "sona":
            return Exit(redirect=address._replace(query=urlencode(query | {"survey_code": worker_id})).geturl())
        return Exit(query.get("cc", ""), value.replace("{id}", urlencode({"": worker_id})[1:]))


def make_code(uid: UUID) -> str:
    """A completion code that is unique to the person. Show their uid to no other participant."""
    return uid.hex[:10].upper()


class RecruitingForm(forms.Form):
    """Give it `initial=recruiting.model_dump()`. Once it is valid, `recruiting` holds the result."""

    recruiting: Recruiting

    service = forms.ChoiceField(
        label="Where people come from", choices=[(name, service.title) for name, service in SERVICES.items()]
    )
    parameter = forms.CharField(label="Parameter that holds the id", required=False, max_length=40)
    completed = forms.CharField(label="When someone completes", required=False)
    no_consent = forms.CharField(label="When someone does not consent", required=False)
    screened_out = forms.CharField(label="When someone is screened out", required=False)
    failed_check = forms.CharField(label="When someone fails too many checks", required=False)

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if value and name in Recruiting.model_fields}
        try:
            self.recruiting = parse(Recruiting, given)
        except InputError as error:
            self.add_error(None, str(error))
