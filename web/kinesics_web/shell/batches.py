"""Long lists in parts that one query can take."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

BATCH = 5000  # SQLite takes 32,766 parameters

Thing = TypeVar("Thing")


def in_batches(things: Iterable[Thing], size: int = BATCH) -> Iterator[list[Thing]]:
    rest = iter(things)
    return iter(lambda: list(islice(rest, size)), [])
