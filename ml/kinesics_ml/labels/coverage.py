"""Stretches of time, in microseconds with the end exclusive."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Span = tuple[int, int]


def merge_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The same time as sorted spans that neither touch nor overlap."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return tuple(merged)


def share_covered(span: Span, merged: Sequence[Span]) -> float:
    """How much of `span` lies in spans that `merge_spans` gave, from 0 to 1."""
    start, end = span
    first = bisect_right(merged, start, key=lambda other: other[1])
    last = bisect_right(merged, end, key=lambda other: other[0])
    return sum(min(end, b) - max(start, a) for a, b in merged[first:last]) / max(end - start, 1)
