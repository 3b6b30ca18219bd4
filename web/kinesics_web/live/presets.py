"""The gesture sets that guided recording offers."""

from typing import Any

from kinesics_web.projects.models import Project

FACE_COMMANDS = {  # §5.1
    "smile": ["AU12"],
    "open mouth": ["AU27"],
    "lip movement": ["AU15", "AU17"],
    "lift eyebrows": ["AU1", "AU2"],
    "frown": ["AU4"],
    "close eyes firmly": ["AU43"],
    "right wink": ["AU46"],
    "eyes left": ["AU61"],
}


def list_presets(project: Project) -> list[dict[str, Any]]:
    paper = [{"name": name, "command": "", "codes": codes} for name, codes in FACE_COMMANDS.items()]
    return [{"name": "The eight gestures of Face Commands", "gestures": paper}]
