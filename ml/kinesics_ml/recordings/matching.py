"""Finding the recording that a name or an annotation file is meant for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from itertools import groupby, product, takewhile
from pathlib import Path, PurePosixPath
from statistics import median
from unicodedata import normalize

from kinesics_ml.labels.marks import LabelFile, Mark

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")


def is_table(path: PurePosixPath | Path, stem: str) -> bool:
    return path.stem.lower() == stem and path.suffix.lower() in _TABLE_SUFFIXES


class Matcher:
    """Finds a recording by a name as someone else spelt it: in another case, with a suffix, or without its “#”."""

    def __init__(self, recordings: Iterable[tuple[str, PurePosixPath]]) -> None:
        self.names: dict[PurePosixPath, str] = {}
        self._exact: dict[str, list[PurePosixPath]] = defaultdict(list)
        self._loose: dict[str, list[PurePosixPath]] = defaultdict(list)
        for name, path in recordings:
            self.names[path] = name
            for spelling in dict.fromkeys((name, path.stem)):
                self._exact[spelling].append(path)
            for spelling in dict.fromkeys(map(_loosen, (name, path.stem))):
                self._loose[spelling].append(path)

    def find(self, name: str, near: PurePosixPath | None = None) -> PurePosixPath | None:
        """Of several with that name, the one in the folder nearest to `near`. None if that leaves a doubt."""
        stem = PurePosixPath(name.replace("\\", "/")).stem
        paths = self._exact.get(name) or self._loose.get(_loosen(name)) or self._loose.get(_loosen(stem)) or []
        ranks = [(count_shared_folders([path, near]) if near else 0, self.names[path] == name) for path in paths]
        return paths[ranks.index(max(ranks))] if name and paths and ranks.count(max(ranks)) == 1 else None


def count_shared_folders(paths: list[PurePosixPath]) -> int:
    levels = zip(*(path.parts[:-1] for path in paths), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def _loosen(name: str) -> str:
    """A spreadsheet drops the zeros of “007”."""
    return (
        name.lstrip("0")
        if name.isdecimal()
        else "_".join(re.findall(r"[^\W_]+", normalize("NFC", name).casefold())) or name
    )


@dataclass
class Share:
    """What one annotation file says of one recording."""

    marks: list[Mark] = field(default_factory=list)
    order: list[str] = field(default_factory=list)
    exhaustive: bool = False
    lacking: bool = False  # one of its labels could not be read

    @property
    def rows(self) -> int:
        return len(self.marks) + len(self.order)


def share_labels(
    labels: LabelFile, path: PurePosixPath, recordings: Matcher, sole: PurePosixPath | None = None
) -> tuple[dict[PurePosixPath, Share], list[str]]:
    """By recording, with problems. A file that names no recording goes by its own name, or else to `sole`."""
    named: dict[str, Share] = defaultdict(Share)
    for mark in labels.marks:
        named[mark.recording].marks.append(mark)
    for name, order in labels.orders.items():
        named[name].order = order
    for name in labels.lacking:
        named[name].lacking = True
    stem = re.sub(r"(?i)[ _.-]*(labels?|annotations?|events|audacity|eaf)$", "", path.stem)
    shares: dict[PurePosixPath, Share] = defaultdict(Share)
    strays = []
    for name, share in named.items():
        found = recordings.find(name, path)
        if (not found and len(named) == 1 and not is_table(path, "labels")) or not name:
            found = recordings.find(path.stem, path) or recordings.find(stem, path) or sole
        if found:
            shares[found].marks += share.marks
            shares[found].order += share.order
            shares[found].exhaustive = labels.exhaustive
            shares[found].lacking |= share.lacking
        else:
            strays.append((name, share))
    suspects = _find_suspects({name for name, _ in strays}, labels, path, recordings, set(shares))
    if strays and not labels.exhaustive:  # a corpus's own file is not typed
        suspects.update(filter(None, (recordings.find(name, path) for name in _find_misspelt(dict(strays), named))))
    for suspect in suspects:
        shares[suspect].lacking = True
    strays = [(name or path.stem, share) for name, share in strays if share.marks or share.order or not shares]
    if not strays:
        return shares, []
    (name, share), more = strays[0], f" Nor are there {len(strays) - 1:,} others that it names." * (len(strays) > 1)
    place = share.marks[0].place if share.marks else path
    return shares, [f"{place}: there is no recording “{name}”.{more} Those labels were left out."]


def _find_suspects(
    strays: set[str], labels: LabelFile, path: PurePosixPath, recordings: Matcher, labelled: set[PurePosixPath]
) -> set[PurePosixPath]:
    """The recordings that rows with these unknown names may have been meant for."""
    suspects = set(labelled) if "" in strays else set()
    if strays and labelled and is_table(path, "labels"):  # it speaks for its whole folder
        suspects |= {other for other in recordings.names if other.is_relative_to(path.parent)} - labelled
    runs = [name for name, _ in groupby(mark.recording for mark in labels.marks)]
    for above, name, below in zip(runs, runs[1:], runs[2:], strict=False):
        if name in strays and above == below and (around := recordings.find(above, path)):
            suspects.add(around)
    return suspects


def _find_misspelt(strays: dict[str, Share], named: dict[str, Share]) -> Iterator[str]:
    """The known names that a few stray rows would fit: next to them in the file, or spelt most like them.

    A stray with as many rows as the others, or at the same times, is rather a recording that was not brought along.
    """
    from rapidfuzz import distance, process

    names, known = list(named), [name for name in named if name not in strays]
    usual = median(named[name].rows for name in known or names)
    for at, name in enumerate(names):
        stray = strays.get(name)
        if not stray or stray.rows > max(1, usual / 2):
            continue
        alike = process.extract(name, known, scorer=distance.OSA.distance, score_cutoff=2, limit=None)
        closest = [other for other, edits, _ in alike if edits == alike[0][1]]
        for other in {*closest, *names[max(0, at - 1) : at + 2]} - strays.keys():
            pairs = product(stray.marks, named[other].marks)
            clashes = any(one.start < two.end and two.start < one.end for one, two in pairs)
            if not clashes and (stray.marks or usual > 1):
                yield other


def find_loss(shares: Sequence[Share], events: Sized, recording: str) -> list[str]:
    """A problem if a label was left out. The recording is then not complete, or that gesture would be background."""
    if any(share.lacking for share in shares) or len(events) < sum(len(share.marks) for share in shares):
        return [f"“{recording}” may lack a label, so it is not complete. Its unlabelled time is not background."]
    return []
