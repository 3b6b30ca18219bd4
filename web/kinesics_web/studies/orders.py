"""The order in which a person meets the referents."""

import hashlib
import random

from kinesics_web.studies.design import Design


def count_rows(size: int) -> int:
    """An odd size needs the square and its mirror image."""
    return size if size % 2 == 0 or size == 1 else 2 * size


def latin_row(size: int, row: int) -> list[int]:
    """Williams's design: over all rows, each item takes each place, and follows each other item, equally often."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]  # 0, 1, -1, 2, -2, …
    items = [(item + row) % size for item in first]
    return items if row < size else items[::-1]


def list_blocks(design: Design) -> list[list[int]]:
    """What is moved as one: a gesture, a referent, or a pair that stays together."""
    if design.gestures:
        return [[place] for place in range(len(design.gestures))]
    blocks: dict[str | int, list[int]] = {}
    for place, referent in enumerate(design.referents):
        blocks.setdefault(referent.pair if design.pairs_together and referent.pair else place, []).append(place)
    return list(blocks.values())


def name_square(design: Design) -> str:
    """The same for versions whose rows mean the same orders."""
    items = [each.description for each in design.gestures] or [str(referent.id) for referent in design.referents]
    return hashlib.sha256(repr((items, list_blocks(design))).encode()).hexdigest()[:16]


def make_order(design: Design, row: int | None, chance: random.Random) -> list[int]:
    blocks = list_blocks(design)
    if design.order == "random":
        chance.shuffle(blocks)
    elif design.order == "latin":
        blocks = [blocks[item] for item in latin_row(len(blocks), row or 0)]
    return [place for block in blocks for place in block]
