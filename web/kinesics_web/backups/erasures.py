"""Erasures outlive a restore: whom the site has erased is erased again in the backup's data."""

from kinesics_web.studies import erasing as studies

Erasures = dict[str, list[str]]


def known_erasures() -> Erasures:
    return {"studies": studies.list_erased()}


def apply_erasures(erasures: Erasures) -> None:
    studies.apply_erasures(erasures["studies"])
