"""Praat's TextGrids, long and short."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import webencodings

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event
from kinesics_ml.labels.formats.lanes import join_lanes, share_out
from kinesics_ml.labels.marks import LabelFile, Mark

# Praat reads only quoted texts and free-standing numbers, which is why its two forms are one.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?[\d.]++(?:[eE][-+]?\d+)?)(?!\S)|!.*')


def read_praat(path: Path, name: str) -> LabelFile:
    """One faulty interval is reported with its line, where a library would refuse the whole file."""
    found = LabelFile("Praat")
    try:
        tokens = _tokens(webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0])
        *_, (_, tiers) = (next(tokens) for _ in range(5))
        for _ in range(int(tiers)):
            kind, tier, _, _, entries = [next(tokens)[1] for _ in range(5)]
            for _ in range(int(entries)):
                line, start = next(tokens)
                end = next(tokens)[1] if kind == "IntervalTier" else start
                if label := " ".join(next(tokens)[1].split()):
                    found.marks.append(
                        Mark(label, float(start), float(end), f"{name}, line {line}", "", join_lanes(tier))
                    )
    except UnicodeError:
        raise InputError(f"{name} is neither UTF-8 nor UTF-16 text.") from None
    except (StopIteration, RuntimeError, ValueError):
        raise InputError(f"{name} is a damaged TextGrid, after {len(found.marks)} labels.") from None
    return found


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "")
    line, seen = 1, 0
    for token in _TOKEN.finditer(text):
        line, seen = line + text.count("\n", seen, token.start()), token.start()
        if token.lastindex:
            yield line, token[token.lastindex].replace('""', '"')


def write_praat(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    last = max([duration_us, *(event.end_us for event in events)])
    tiers = share_out((event.start_us, event.end_us, event.label) for event in events)
    whole = ["xmin = 0", f"xmax = {last / 1e6:.6f}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *whole, "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, (title, spans) in enumerate(tiers.items(), 1):
        intervals, now = [], 0
        for start, end, label in (*spans, (last, last, "")):  # a tier has no holes
            intervals += [span for span in ((now, start, ""), (start, end, label)) if span[0] < span[1]]
            now = end
        about = ['class = "IntervalTier"', f'name = "{title}"', *whole, f"intervals: size = {len(intervals)}"]
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in about)]
        for at, (start, end, label) in enumerate(intervals, 1):
            fields = [
                f"xmin = {start / 1e6:.6f}",
                f"xmax = {end / 1e6:.6f}",
                'text = "' + label.replace('"', '""') + '"',
            ]
            lines += [f"        intervals [{at}]:", *(" " * 12 + line for line in fields)]
    return "".join(f"{line}\n" for line in lines).encode()
