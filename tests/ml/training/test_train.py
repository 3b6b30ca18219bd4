from dataclasses import replace

import numpy as np
import pytest
import torch

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.labels.event import Event, to_microseconds, to_seconds
from kinesics_ml.models.model import prepare_frames
from kinesics_ml.models.saving import load_weights
from kinesics_ml.recordings.dataset import Dataset, Entry
from kinesics_ml.recordings.layouts import recognise_layout, skeleton_layout
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.recordings.simulation import eyewear_dataset, hand_dataset
from kinesics_ml.training import loop
from kinesics_ml.training.calibrate import calibrate
from kinesics_ml.training.check import check_trainable
from kinesics_ml.training.default_method import Method
from kinesics_ml.training.methods import method_for
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.train import train
from tests.ml.models.trained import hand_model, live_model

TINY = Settings(effort=0.004, rounds=1)
SMALL = hand_dataset(people=2, recordings=3)


def forbid():
    raise AssertionError("this recording must not be read")


def change(dataset, how):
    return replace(dataset, entries=tuple(map(how, dataset.entries)))


def seal(dataset, *splits):
    return change(dataset, lambda entry: replace(entry, load=forbid) if entry.split in splits else entry)


def weights(model):
    return (model.folder / "weights.safetensors").read_bytes()


def cut_trials(dataset):
    """Each gesture as a recording of its own, and the second before every fourth as a rest trial."""
    entries = []
    for entry in dataset.entries:
        recording = entry.load()
        spans = [(event.label, to_seconds(event.start_us), to_seconds(event.end_us)) for event in entry.events]
        for label, start, end in spans + [("", start - 1, start) for _, start, _ in spans[::4]]:
            values = recording.values[round(start * recording.rate) : round(end * recording.rate)]
            trial = replace(recording, times=recording.times[: len(values)], values=values)
            events = (Event(label, 0, to_microseconds(trial.duration)),) if label else ()
            entries.append(replace(entry, name=f"{entry.name}_{start}", load=lambda trial=trial: trial, events=events))
    return Dataset("trials", tuple(entries))


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return train(SMALL, tmp_path_factory.mktemp("reference"), TINY, threads=1)


def test_the_same_seed_gives_the_same_model_and_test_recordings_play_no_part(reference, tmp_path):
    sealed = change(
        seal(SMALL, "test"), lambda e: replace(e, events=(Event("secret", 0, 9),)) if e.split == "test" else e
    )
    assert weights(train(sealed, tmp_path / "same", TINY, threads=1)) == weights(reference)
    assert weights(train(sealed, tmp_path / "other", replace(TINY, seed=1), threads=1)) != weights(reference)


def test_a_stopped_training_resumes_to_the_same_model(reference, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "REPORT_SECONDS", 0)

    def stop(progress):
        if progress.fraction > 0.35:
            raise KeyboardInterrupt

    options = {"checkpoints": tmp_path / "checkpoints", "threads": 1}
    with pytest.raises(KeyboardInterrupt):
        train(SMALL, tmp_path / "model", TINY, progress=stop, **options)
    assert not (tmp_path / "model").exists()
    seen = []
    resumed = train(SMALL, tmp_path / "model", TINY, progress=seen.append, **options)
    assert (weights(resumed), resumed.card) == (weights(reference), reference.card)
    assert min(progress.fraction for progress in seen if progress.message.startswith("Learning")) > 0.35
    assert [progress.fraction for progress in seen] == sorted(progress.fraction for progress in seen)
    assert seen[-1].fraction == 1

    relabelled = change(SMALL, lambda entry: replace(entry, events=entry.events[1:]))
    seen.clear()
    train(relabelled, tmp_path / "new", TINY, progress=seen.append, **options)
    assert min(progress.fraction for progress in seen if progress.message.startswith("Learning")) == 0


def test_a_full_training_on_hands_makes_two_networks_that_both_learn(tmp_path, monkeypatch):
    monkeypatch.setattr(Method, "body_steps", 130)
    dataset = hand_dataset()
    model = train(dataset, tmp_path, Settings(rounds=0), threads=1)
    assert evaluate(model, dataset.select("test")).sequence_accuracy > 0.8

    network = method_for(model.card).build().eval()
    load_weights(network, tmp_path)
    recording = dataset.select("test")[0].load()
    frames = torch.from_numpy(prepare_frames(model.card.inputs.frames(recording), model.card))[None]
    one, other = (member(frames)[0][0].detach().exp().numpy() for member in network.members)
    assert 0.8 < (one.argmax(1) == other.argmax(1)).mean() < 1
    np.testing.assert_allclose(np.exp(model.outputs(recording).frame), (one + other) / 2, atol=0.01)


def test_no_rounds_means_that_unlabelled_recordings_are_not_read(tmp_path):
    model = train(seal(SMALL, "unlabelled"), tmp_path, replace(TINY, rounds=0), threads=1)
    assert [one.number for one in model.card.rounds] == [0]


def test_a_model_trained_on_cut_trials_classifies_trials_and_runs_on_a_stream(tmp_path):
    streams = eyewear_dataset()
    trials = cut_trials(streams)
    model = train(trials, tmp_path, Settings(effort=0.12, live=True), threads=1)
    assert model.card.data.whole_trials
    assert evaluate(model, trials.select("test")).trial_accuracy > 0.8
    assert evaluate(model, streams.select("test")).f1 > 0.7


def test_gestures_in_unreviewed_time_are_not_learnt_as_background(tmp_path):
    def keep_first_third(entry):
        if entry.split != "train":
            return entry
        return replace(entry, events=entry.events[:4], coverage=((0, entry.events[4].start_us),))

    dataset = change(hand_dataset(), keep_first_third)
    model = train(dataset, tmp_path, Settings(effort=0.04, rounds=0), threads=1)
    assert evaluate(model, dataset.select("test")).recall > 0.85


def test_order_only_labels_are_enough(tmp_path):
    dataset = hand_dataset(recordings=8, gestures=4)
    ordered = change(dataset, lambda e: replace(e, events=(), order=tuple(event.label for event in e.events)))
    model = train(ordered, tmp_path, Settings(effort=0.1, rounds=0), threads=1)
    assert evaluate(model, dataset.select("test")).sequence_accuracy > 0.8


def test_a_teachers_pseudo_labels_train_a_live_model(tmp_path):
    settings = Settings(effort=0.02, live=True)
    model = train(hand_dataset(), tmp_path, settings, threads=1, teacher=hand_model())
    before, after = model.card.rounds
    assert 25 <= sum(after.pseudo_labels.values()) <= 38  # the unlabelled recordings hold 36 gestures
    assert set(after.pseudo_labels) == set(model.card.labels)
    assert after.kept or after.score <= before.score


@pytest.mark.parametrize("kind", ["two hands", "skeleton", "one slow signal"])
def test_other_layouts_train_and_annotate(tmp_path, kind):
    def convert(hand):
        if kind == "two hands":
            channels = tuple(f"{side}_{name}" for side in ("left", "right") for name in hand.channels)
            values = np.hstack([hand.values * np.nan, hand.values])
            return Recording(hand.times, values, channels, recognise_layout(channels), hand.rate)
        if kind == "skeleton":
            channels = tuple(f"{joint}_{axis}" for joint in "ab" for axis in "xyz")
            return Recording(hand.times, hand.values[:, :6], channels, skeleton_layout(channels, ["ab"]), hand.rate)
        return Recording(hand.times[::10], hand.values[::10, :1], ("x",), recognise_layout(["x"]), hand.rate / 10)

    dataset = change(SMALL, lambda entry: replace(entry, load=lambda: convert(entry.load())))
    model = train(dataset, tmp_path, Settings(effort=0.008, rounds=0, live=kind == "two hands"), threads=1)
    losses = [point.loss for point in model.card.curve]
    assert losses[-1] < losses[0]
    assert np.isfinite(model.outputs(dataset.entries[0].load()).frame).all()


def test_calibration_learns_a_wearers_own_way_and_reads_no_test_recording(tmp_path):
    def swap_sensors(entry):
        recording = entry.load()
        recording.values[:, :16] = np.roll(recording.values[:, :16], 5, 1)
        return replace(entry, load=lambda: recording) if entry.participant == "p4" else entry

    dataset, model = change(eyewear_dataset(), swap_sensors), live_model()
    fitted = calibrate(model, seal(dataset, "test"), "p4", tmp_path, effort=0.5, threads=1)
    assert fitted.card.calibrated_for == "p4"
    assert evaluate(fitted, dataset.select("test")).f1 > evaluate(model, dataset.select("test")).f1 + 0.2
    with pytest.raises(InputError, match="These participants have some: p4"):
        calibrate(model, dataset, "p1", tmp_path)


def test_a_folder_that_is_not_a_model_is_not_written_into(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="not a model"):
        train(SMALL, tmp_path, TINY)


def test_a_recording_of_another_layout_is_named(tmp_path):
    stranger = replace(eyewear_dataset().entries[0], name="stranger", events=())
    with pytest.raises(InputError, match="stranger does not fit"):
        train(replace(SMALL, entries=(*SMALL.entries, stranger)), tmp_path, TINY)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (Entry("r", forbid, split="test", order=("nod",) * 3), "Nothing is labelled for training"),
        (Entry("r", forbid), "No training recording has a label"),
        (Entry("r", forbid, order=("None",) * 3), "No training recording has a label"),
        (Entry("r", forbid, order=("nod", "nod", "tilt")), "Add 1 more of nod, 2 more of tilt"),
        (Entry("r", forbid, events=(Event("nod", 0, 1),) * 3, coverage=()), "mark it complete"),
    ],
)
def test_too_little_data_is_refused_with_what_to_add(entry, message):
    with pytest.raises(InputError, match=message):
        check_trainable(Dataset("d", (entry,)))


@pytest.mark.parametrize("bad", [{"recipe": "magic"}, {"seed": -1}, {"rounds": -1}, {"effort": float("nan")}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError):
        Settings(**bad)
