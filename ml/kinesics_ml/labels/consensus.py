"""How far people agree on a recording's events, and what they agree on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from kinesics_ml.evaluation.metrics import pair_events
from kinesics_ml.labels.event import MICROSECONDS, Event

BACKGROUND = ""
SAME_EDGES = 0.5  # the overlap, as intersection over union, below which two people marked different things


@dataclass
class Agreement:
    """Counts from pairs of annotators. They add up over pairs and recordings, so a long recording weighs more."""

    matched: Counter[str] = field(default_factory=Counter)  # by label: events that the other person has too
    marked: Counter[str] = field(default_factory=Counter)
    frames: Counter[tuple[str, str]] = field(default_factory=Counter)  # by the first's label and the second's
    starts_us: list[int] = field(default_factory=list)  # how far apart the starts of each match are
    ends_us: list[int] = field(default_factory=list)

    def add(self, other: "Agreement") -> None:
        self.matched.update(other.matched)  # += would walk through all that is there already
        self.marked.update(other.marked)
        self.frames.update(other.frames)
        self.starts_us += other.starts_us
        self.ends_us += other.ends_us

    @property
    def f1(self) -> float | None:
        return self.matched.total() / self.marked.total() if self.marked else None

    @property
    def f1_by_label(self) -> dict[str, float]:
        return {label: self.matched[label] / count for label, count in sorted(self.marked.items())}

    @property
    def cohen_kappa(self) -> float | None:
        """By frame, for the same two people throughout."""
        return _kappa(self.frames.items())

    @property
    def fleiss_kappa(self) -> float | None:
        """By frame, where it does not matter who was first: for more than two people, or people who change."""
        return _kappa([*self.frames.items(), *(((second, first), n) for (first, second), n in self.frames.items())])

    @property
    def start_difference(self) -> float | None:
        """The median, in seconds."""
        return median(self.starts_us) / MICROSECONDS if self.starts_us else None

    @property
    def end_difference(self) -> float | None:
        return median(self.ends_us) / MICROSECONDS if self.ends_us else None


@dataclass(frozen=True)
class Proposal:
    """One gesture that at least one person marked."""

    event: Event  # the commonest label, with its voters' median edges; the confidence is their share of the people
    voters: tuple[str, ...]
    alternatives: tuple[tuple[str, float], ...]  # what others called it, with their shares
    agreed: bool  # more than half of the people gave it this label and about these edges


def compare(first: Sequence[Event], second: Sequence[Event], duration_us: int, rate: float) -> Agreement:
    """Events match as a model's match a person's. That rule is one-sided, so each person takes a turn as the truth."""
    first, second = _by_centre(first), _by_centre(second)
    marked = Counter([event.label for event in (*first, *second)])
    agreement = Agreement(marked=marked, frames=_count_frames(first, second, duration_us, rate))
    for true, guess in (*pair_events(first, second), *pair_events(second, first)):
        if true and guess and true.label == guess.label:
            agreement.matched[true.label] += 1
            agreement.starts_us.append(abs(true.start_us - guess.start_us))
            agreement.ends_us.append(abs(true.end_us - guess.end_us))
    return agreement


def propose_consensus(sheets: Mapping[str, Sequence[Event]]) -> list[Proposal]:
    """`sheets` holds each annotator's events. Every event ends up in one proposal, with at most one of each other's."""
    groups: list[dict[str, Event]] = []
    for annotator, events in sorted(sheets.items()):
        middles = [_summarise(group, len(sheets)).event for group in groups]
        group_of = {id(middle): group for middle, group in zip(middles, groups, strict=True)}
        centred = _by_centre(events)
        original = {id(copy): event for copy, event in zip(centred, events, strict=True)}
        for middle, event in pair_events(middles, centred):
            if event and middle and (middle.label == event.label or overlap(middle, event)):
                group_of[id(middle)][annotator] = original[id(event)]
            elif event:
                groups.append({annotator: original[id(event)]})
    return sorted((_summarise(group, len(sheets)) for group in groups), key=lambda proposal: proposal.event.start_us)


def overlap(a: Event, b: Event) -> float:
    """Intersection over union."""
    shared = min(a.end_us, b.end_us) - max(a.start_us, b.start_us)
    return max(shared, 0) / (max(a.end_us, b.end_us) - min(a.start_us, b.start_us))


def _by_centre(events: Sequence[Event]) -> list[Event]:
    return [event if event.nucleus_us is None else replace(event, nucleus_us=None) for event in events]


def _summarise(group: Mapping[str, Event], people: int) -> Proposal:
    (label, votes), *others = Counter(event.label for event in group.values()).most_common()
    voters = {name: event for name, event in group.items() if event.label == label}
    start = int(median(event.start_us for event in voters.values()))
    end = int(median(event.end_us for event in voters.values()))
    nuclei = [event.nucleus_us for event in voters.values() if event.nucleus_us is not None]
    nucleus = min(max(int(median(nuclei)), start), end) if nuclei else None
    middle = Event(label, start, end, nucleus, votes / people)
    close = sum(overlap(middle, event) >= SAME_EDGES for event in voters.values())
    return Proposal(middle, tuple(voters), tuple((other, n / people) for other, n in others), 2 * close > people)


def _count_frames(
    first: Sequence[Event], second: Sequence[Event], duration_us: int, rate: float
) -> Counter[tuple[str, str]]:
    """Walk from edge to edge, so that hours cost no more than their events. Of overlapping events, the later counts."""

    def frame(microseconds: int) -> int:
        return round(min(microseconds, duration_us) * rate / MICROSECONDS)

    edges = sorted(
        (time, begins, side, event.label)
        for side, events in enumerate((first, second))
        for event in events
        for time, begins in ((event.start_us, True), (max(event.end_us, event.start_us + 1), False))
    )
    frames: defaultdict[tuple[str, str], int] = defaultdict(int)
    running, before = ([BACKGROUND], [BACKGROUND]), 0
    for time, begins, side, label in edges:
        if (now := frame(time)) > before:
            frames[running[0][-1], running[1][-1]] += now - before
            before = now
        (running[side].append if begins else running[side].remove)(label)
    if rest := frame(duration_us) - before:
        frames[BACKGROUND, BACKGROUND] += rest
    return Counter(frames)


def _kappa(frames: Collection[tuple[tuple[str, str], int]]) -> float | None:
    first: dict[str, int] = defaultdict(int)
    second: dict[str, int] = defaultdict(int)
    for (a, b), count in frames:
        first[a] += count
        second[b] += count
    total, same = sum(first.values()), sum(count for (a, b), count in frames if a == b)
    chance = sum(first[label] * second[label] for label in first)
    return (same * total - chance) / (total**2 - chance) if chance < total**2 else None
