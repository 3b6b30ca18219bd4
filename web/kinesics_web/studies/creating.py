"""New studies, and their settings."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction

from kinesics_ml.errors import InputError
from kinesics_web.projects.models import Project
from kinesics_web.studies.design import Design
from kinesics_web.studies.models import Study, StudyKind, StudyState
from kinesics_web.studies.versions import save_design


@dataclass(frozen=True)
class Template:
    title: str
    summary: str


TEMPLATES = {
    "face-commands": Template(
        "Face commands",
        "The study of Masai et al.: 15 everyday tasks with pictures, four design concepts, the area and flow "
        "taxonomy, a quiz and three ratings.",
    ),
    "exploration": Template(
        "Exploration survey",
        "Their first step: two gestures that fit and one that does not, for the eyes, the face and the head. "
        "Use it to write a design reference.",
    ),
    "blank": Template("Blank study", "For any kind of gesture. It has a consent text, a briefing and three ratings."),
}


def read_starter(name: str) -> dict[str, Any]:
    return json.loads((Path(__file__).parent / "starters" / f"{name}.json").read_bytes())


def create_study(project: Project, template: str = "blank", name: str = "") -> Study:
    with transaction.atomic():
        study = create_draft(project, name or TEMPLATES[template].title, StudyKind.ELICITATION)
        save_design(study, Design.model_validate(read_starter(template)))
    return study


def create_draft(project: Project, name: str, kind: StudyKind, **settings: Any) -> Study:
    """A study that still needs its design."""
    return Study.objects.create(project=project, name=name[:200], kind=kind, state=StudyState.DRAFT, **settings)


def change_settings(study: Study, **changes: Any) -> Study:
    """Only the given fields are written: participants who start meanwhile write to the same row."""
    state = changes.get("state", study.state)
    if state != study.state and study.kind == StudyKind.IMPORTED:
        raise InputError("An imported study has no link, so it cannot be opened.")
    if state != study.state and state == StudyState.DRAFT and study.participants.exists():
        raise InputError("People have taken part, so this is no draft any more. You can close it instead.")
    for name, value in changes.items():
        setattr(study, name, value)
    study.save(update_fields=changes)
    return study
