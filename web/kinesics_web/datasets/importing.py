"""Reading an upload's files, in a worker. Each file's outcome is saved as it comes, so a repeat takes up the rest."""

import hashlib
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from django.db.models.fields.files import FieldFile

from kinesics_ml.counting import count
from kinesics_ml.errors import InputError
from kinesics_ml.labels.formats.choosing import read_labels
from kinesics_ml.labels.formats.tabular import read_label_table
from kinesics_ml.labels.marks import Clock, LabelFile, place_marks
from kinesics_ml.recordings.matching import Matcher, Share, find_loss, is_table, share_labels
from kinesics_ml.recordings.readers.reading import Reading, Understood
from kinesics_ml.recordings.readers.understand import understand
from kinesics_ml.recordings.recording import Recording as Samples
from kinesics_ml.recordings.survey import split_of
from kinesics_web.annotation.labels import Labels, store_labels, unmark_complete
from kinesics_web.annotation.models import Edit, Purpose
from kinesics_web.datasets import sketches
from kinesics_web.datasets.loading import load_times
from kinesics_web.datasets.models import Dataset, FileKind, FileState, Recording, Split, Upload, UploadedFile
from kinesics_web.datasets.outcomes import MAX_PROBLEMS, OUTCOME, fail, fetch_copy, settle
from kinesics_web.datasets.signals import recordings_added
from kinesics_web.datasets.storing import WITH_RECORDING, discarding_on_failure, prepare_recording, save_recordings
from kinesics_web.datasets.surveying import survey_upload
from kinesics_web.datasets.uploads import summarise
from kinesics_web.datasets.videos import attach_video
from kinesics_web.jobs.running import Run
from kinesics_web.shell.disk import syncing_meanwhile

SAVE_SECONDS = 0.5
BATCH_FILES = 200


def import_upload(run: Run, upload: Upload) -> None:
    if not upload.surveyed:
        survey_upload(run, upload)
    added = _Import(run, upload).read_all()
    if run.job.attempt > 1:  # an earlier attempt may have added some more
        added = list(
            upload.files.filter(state=FileState.IMPORTED, recording__isnull=False).values_list("recording", flat=True)
        )
    with run.finishing() as job:
        job.message, job.result_url = f"{summarise(upload)}.", upload.get_absolute_url()
        Upload.objects.filter(pk=upload.pk).update(summary=job.message)
        if added:
            recordings_added.send(Dataset, dataset=upload.dataset, ids=added, user=job.started_by)


@dataclass
class _Batch:
    """What the next transaction will save."""

    known: set[str] = field(default_factory=set)  # those of its files' digests that the data set has a recording of
    files: list[UploadedFile] = field(default_factory=list)
    recordings: list[tuple[Recording, Labels]] = field(default_factory=list)
    replaced: list[Recording] = field(default_factory=list)
    stored: list[FieldFile] = field(default_factory=list)
    since: float = field(default_factory=time.monotonic)

    def has_room_for(self, file: UploadedFile) -> bool:
        """A file's twin has to be saved first, to be found."""
        is_due = len(self.files) == BATCH_FILES or time.monotonic() - self.since > SAVE_SECONDS
        return not self.files or not (is_due or any(other.digest == file.digest for other in self.files))


class _Import:
    def __init__(self, run: Run, upload: Upload) -> None:
        self.run, self.upload, self.dataset = run, upload, upload.dataset
        self.author = str(run.job.started_by or "")
        self.files = list(upload.files.select_related("recording"))
        self.saved = {saved.columns_key: saved for saved in self.dataset.readings.all()}
        self.own = {PurePosixPath(file.path): file for file in self.files if file.kind == FileKind.RECORDING}
        names = {path: file.listing["name"] for path, file in self.own.items()}
        taken = {name.casefold() for path, name in names.items() for name in (name, path.stem)}
        earlier = self.dataset.recordings.exclude(sources__upload=upload).values_list("pk", "name")
        earlier = earlier.filter(pk=upload.target_id) if upload.target_id else earlier
        names |= {_address(pk): name for pk, name in earlier if name.casefold() not in taken}
        self.matcher = Matcher((name, path) for path, name in names.items())
        target = _address(upload.target_id) if upload.target_id else None
        self.sole = next(iter(self.own)) if len(self.own) == 1 else target
        self.batch = _Batch()

    def read_all(self) -> list[int]:
        """Returns the ids of the new recordings."""
        waiting = [file for file in self.files if file.state == FileState.WAITING]
        shares = {file: self.share_out(file) for file in self.files if file.kind == FileKind.LABELS}
        by_recording = defaultdict(list)
        for found in shares.values():
            for path, share in found.items():
                by_recording[path].append(share)
        for table in (PurePosixPath(file.path) for file in shares if file.state != FileState.IMPORTED):
            for path in self.own if is_table(table, "labels") else ():  # a folder's labels are all in that table
                by_recording[path] += [Share(lacking=True)] if path.is_relative_to(table.parent) else []
        unread = (file for file in waiting if file.kind == FileKind.RECORDING)
        recordings = deque(sorted(unread, key=lambda file: file.listing["position"]))
        total, done, fresh = sum(file.size for file in recordings) + 1, 0, set()
        while recordings:
            alike = UploadedFile.objects.filter(digest__in=[file.digest for file in islice(recordings, BATCH_FILES)])
            sources = alike.values_list("digest", "recording__dataset")
            self.batch = _Batch({digest for digest, dataset in sources if dataset == self.dataset.pk})
            with discarding_on_failure(self.batch.stored):
                with syncing_meanwhile():
                    while recordings and self.batch.has_room_for(recordings[0]):
                        file = recordings.popleft()
                        self.run.report(0.15 + 0.8 * done / total, f"Reading {file.name}")
                        if self.read_recording(file, by_recording[PurePosixPath(file.path)]):
                            fresh.add(PurePosixPath(file.path))
                        done += file.size
                        self.batch.files.append(file)
                self.save()
        for file in waiting:
            self.run.report(0.95, f"Reading {file.name}")
            if file.kind == FileKind.LABELS:
                self.label_others(file, shares[file], fresh)
        for file in self.files:
            if file.kind == FileKind.VIDEO and file.state != FileState.IMPORTED:
                self.attach(file)
        return sorted(pk for path in fresh if (pk := self.find_id(path)))

    def reading_for(self, file: UploadedFile) -> Reading:
        return Reading.parse(self.upload.reading | (file.reading or {}))

    def share_out(self, file: UploadedFile) -> dict[PurePosixPath, Share]:
        """An annotation file's labels by recording. Its outcome is saved later, by `label_others`."""
        try:
            local = fetch_copy(self.run, file)
            labels = read_labels(local, file.path) or read_label_table(local, file.path)
        except Exception as error:
            fail(file, error)
            return {}
        if not self.choose_tiers(file, labels):
            return {}
        matcher, sole, wanted = self.matcher, self.sole, self.reading_for(file).recording
        if wanted and labels.is_of_one_recording:
            matcher, sole = Matcher([]), self.matcher.find(wanted)
        shares, strays = share_labels(labels, PurePosixPath(file.path), matcher, sole)
        if strays and not shares:
            name = f"“{wanted}”" if wanted else "of its name"
            if labels.is_of_one_recording:
                file.understood["question"] = "recording"
                settle(file, FileState.QUESTION, f"There is no recording {name}. Which one is it for?")
            else:
                settle(
                    file, FileState.FAILED, "None of its recordings is here. Import them, then read it again.", strays
                )
            return {}
        number = sum(len(share.marks) + len(share.order) for share in shares.values())
        outcome = f"{labels.format}: {count(number, 'label')} for {count(len(shares), 'recording')}."
        settle(file, FileState.IMPORTED, outcome, labels.problems + strays)
        return shares

    def choose_tiers(self, file: UploadedFile, labels: LabelFile) -> bool:
        tiers = labels.tiers
        file.columns_key = _key(labels.format, sorted(tiers))
        saved = self.saved.get(file.columns_key)
        wanted = self.reading_for(file).tiers or (saved and saved.reading.get("tiers"))
        chosen = [tier for tier in tiers if len(tiers) == 1 or tier in (wanted or ())]
        file.understood = {"format": labels.format, "tiers": labels.describe_tiers(), "reading": {"tiers": chosen}}
        if tiers and not chosen:
            settle(file, FileState.QUESTION, f"It has {len(tiers)} tiers. Which of them hold the gestures?")
            return False
        labels.marks = [mark for mark in labels.marks if mark.tier in chosen]
        return True

    def read_recording(self, file: UploadedFile, shares: list[Share]) -> bool:
        """Whether it became a new recording."""
        twin = self.find_twin(file) if file.digest in self.batch.known else None
        listed = file.listing["split"] is not None
        if twin and file.reading is None and (not listed or twin.name == file.listing["name"]):
            file.recording = twin
            settle(file, FileState.DUPLICATE, f"It is the same file as the recording “{twin.name}”.")
            return False
        try:
            found, notes = self.understand(file)
        except Exception as error:
            fail(file, error)
            return False
        file.understood = found.as_json()
        if found.question:
            file.understood |= {"sketch": sketches.sketch_samples(found.recording), "question": found.question.field}
            settle(file, FileState.QUESTION, found.question.text)
            return False
        old = file.recording if file.recording and not file.recording.sources.filter(pk__lt=file.pk).exists() else None
        shares = [Share(list(found.marks)), *shares]
        labels, problems, _ = self.place(file, file.listing["name"], shares, found.recording, found.clock)
        guess = Split.TRAIN if labels != Labels() else Split.UNLABELLED
        split = file.listing["split"] or self.upload.split or split_of(PurePosixPath(file.path)) or guess
        participant = self.upload.participant if not listed and self.upload.participant else file.listing["participant"]
        notes += [f"Its file is the same as that of “{twin.name}”."] if twin and twin != old else []
        row = prepare_recording(
            self.dataset,
            old.name if old else file.listing["name"],
            found.recording,
            old.participant if old else participant,
            old.split if old and old.split != Split.UNLABELLED else split,
            [*notes, *found.notes],
        )
        row.clock_origin, row.clock_tick = found.clock.origin, found.clock.tick
        self.batch.stored.append(row.samples)
        self.batch.recordings.append((row, labels))
        self.batch.replaced += [old] if old else []
        file.recording = row
        settle(file, FileState.IMPORTED, "", problems)
        return True

    def find_twin(self, file: UploadedFile) -> Recording | None:
        twins = Recording.objects.filter(dataset=self.dataset, sources__digest=file.digest).only("name")
        return min(twins, key=lambda twin: twin.name != file.listing["name"], default=None)

    def understand(self, file: UploadedFile) -> tuple[Understood, list[str]]:
        local = fetch_copy(self.run, file)
        found = understand(local, self.reading_for(file), file.path)
        file.columns_key = _key(found.format, found.columns)
        if file.reading is not None or not (saved := self.saved.get(file.columns_key)):
            return found, []
        del found  # a long recording must not be in memory twice
        file.reading = saved.reading | self.upload.reading
        note = f"It was read with the corrections that were saved for {saved.example}."
        return understand(local, self.reading_for(file), file.path), [note]

    def place(
        self, file: UploadedFile | None, name: str, shares: list[Share], samples: Samples, clock: Clock
    ) -> tuple[Labels, list[str], bool]:
        """With their problems, and whether one was left out. Its gesture must not pass for background."""
        marks = [mark for share in shares for mark in share.marks]
        order = tuple(label for share in shares for label in share.order)
        events, problems = place_marks(marks, samples, clock)
        coverage: Any = ()
        if file and file.listing["split"]:
            coverage = None if file.listing["coverage"] is None else tuple(map(tuple, file.listing["coverage"]))
        elif self.upload.complete or order or any(share.exhaustive for share in shares):
            coverage = None if marks or order else ()
        if loss := find_loss(shares, events, name):
            return Labels(events, order), problems + loss * (coverage != ()), True
        return Labels(events, order, coverage), problems, False

    def save(self) -> None:
        batch = self.batch
        with self.run.saving():
            for old in filter(_is_untouched, batch.replaced):
                old.sources.update(recording=None)
                old.delete()
            save_recordings(self.dataset, batch.recordings, self.author)
            for file in batch.files:
                file.save(update_fields=[*OUTCOME, "reading"])

    def find_id(self, path: PurePosixPath) -> int | None:
        return self.own[path].recording_id if path in self.own else int(path.parts[1])

    def find_recording(self, path: PurePosixPath | None) -> Recording | None:
        pk = self.find_id(path) if path else None
        return self.dataset.recordings.filter(pk=pk).first() if pk else None

    def label_others(self, file: UploadedFile, shares: dict[PurePosixPath, Share], fresh: set[PurePosixPath]) -> None:
        """Gives an annotation file's labels to the recordings that were here before this run.

        The same file a second time must not bring back the events that people have moved or deleted since.
        """
        twins = UploadedFile.objects.filter(upload__dataset=self.dataset, digest=file.digest, kind=FileKind.LABELS)
        listings = twins.values_list("listing", flat=True) if file.reading is None else []
        served = {pk for listing in listings for pk in listing.get("recordings", ())}
        ids = {path: pk for path in shares if (pk := self.find_id(path))}
        if ids and served.issuperset(ids.values()) and not fresh.intersection(ids):
            settle(file, FileState.DUPLICATE, "Its labels were imported before.")
        file.listing = {"recordings": list(ids.values())}
        labels, problems, lossy = {}, [], []
        for path, pk in ids.items():
            if path not in fresh and pk not in served and (recording := self.find_recording(path)):
                clock = Clock(recording.clock_origin, recording.clock_tick)
                labels[recording], faults, has_lost = self.place(
                    self.own.get(path), recording.name, [shares[path]], load_times(recording), clock
                )
                problems += faults
                lossy += [recording] * has_lost
        file.problems = (file.problems + problems)[:MAX_PROBLEMS]
        file.problem_count += len(problems)
        with self.run.saving():
            store_labels(self.dataset, labels, self.author)
            unmark_complete(lossy, self.author, "Not complete: an imported label was left out")
            file.save(update_fields=OUTCOME)

    def attach(self, file: UploadedFile) -> None:
        path = PurePosixPath(file.path)
        recording = self.find_recording(self.matcher.find(path.stem, path) or self.sole)
        settle(file, FileState.SKIPPED, "No recording has its name. Attach it on the recording's page.")
        if recording and recording.video:
            settle(file, FileState.SKIPPED, f"“{recording.name}” has a video already.")
        elif recording:
            try:
                with file.original.open("rb") as video:
                    attach_video(recording, video, file.name)
                file.listing = {"recordings": [recording.pk]}
                settle(file, FileState.IMPORTED, f"Attached to “{recording.name}”.")
            except InputError as error:
                settle(file, FileState.FAILED, str(error))
        with self.run.saving():
            file.save(update_fields=OUTCOME)


def _is_untouched(recording: Recording) -> bool:
    """Whether reading its file again loses nothing. If not, the new recording is added beside it."""
    current = Recording.objects.select_for_update().filter(pk=recording.pk, video="").first()
    if not current or current.sheets.exclude(purpose=Purpose.SHARED).exists():
        return False
    return not Edit.objects.filter(sheet__recording=current).exclude(action=WITH_RECORDING).exists()


def _address(recording_id: int) -> PurePosixPath:
    """Stands for the path of a recording that is not in this upload."""
    return PurePosixPath(f"/{recording_id}/-")


def _key(format: str, columns: Any) -> str:
    return hashlib.sha256(repr((format, tuple(columns))).encode()).hexdigest()
