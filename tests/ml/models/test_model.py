import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.models import runtime
from kinesics_ml.models.model import Model, prepare_frames
from kinesics_ml.models.saving import load_weights
from kinesics_ml.recordings.layouts import recognise_layout
from kinesics_ml.recordings.simulation import (
    HAND_GESTURES,
    eyewear_dataset,
    hand_dataset,
    simulate_eyewear,
    simulate_hand,
)
from kinesics_ml.training.calibrate import calibrate
from kinesics_ml.training.methods import method_for


def labels(events):
    return [event.label for event in events]


@pytest.fixture(params=["hand", "live"])
def model_and_recording(request):
    recording, _ = (simulate_hand if request.param == "hand" else simulate_eyewear)(4, seed=90)
    return request.getfixturevalue(request.param), recording


def test_the_annotator_finds_a_new_persons_gestures_and_their_edges(hand):
    report = evaluate(hand, hand_dataset().select("test"))
    assert report.sequence_accuracy > 0.9
    assert report.detection_rate > 0.9
    assert report.nucleus_error < 0.1


def test_the_live_model_announces_a_new_wearers_gestures_promptly(live):
    report = evaluate(live, eyewear_dataset().select("test"))
    assert report.f1 > 0.8
    assert report.median_delay < 0.2


def assert_onnx_gives_what_torch_gives(model, recording):
    values = recording.values.copy()
    values[100:150] = values[300:320, :3] = np.nan
    recording = replace(recording, values=values)
    frames = prepare_frames(model.card.inputs.frames(recording), model.card)
    network = method_for(model.card).build()
    load_weights(network, model.folder)
    with torch.no_grad():
        expected = network.eval()(torch.from_numpy(frames)[None])
    for found, wanted in zip(model.outputs(recording), expected, strict=True):
        assert np.isfinite(found).all()
        np.testing.assert_allclose(found, wanted[0], atol=0.02)


def test_onnx_gives_what_torch_gives_from_raw_frames_with_holes(model_and_recording):
    assert_onnx_gives_what_torch_gives(*model_and_recording)


def test_a_model_of_format_one_is_rebuilt_as_it_was_and_can_be_calibrated(tmp_path):
    backup = zipfile.ZipFile(Path(__file__).parents[2] / "deployment/released/1.zip")
    stored = max((one for one in backup.infolist() if "trainedmodel" in one.filename), key=lambda one: one.file_size)
    zipfile.ZipFile(backup.open(stored)).extractall(tmp_path)
    model = Model.load(next(tmp_path.rglob("card.json")).parent)
    assert model.card.format == 1
    assert_onnx_gives_what_torch_gives(model, simulate_eyewear(4, seed=90)[0])
    dataset = eyewear_dataset()
    fitted = calibrate(model, dataset, "p4", tmp_path / "own", effort=0.1, threads=1)
    assert fitted.card.curve[-1].loss < fitted.card.curve[0].loss


def test_chunks_of_a_long_recording_leave_no_seam(model_and_recording, monkeypatch):
    model, recording = model_and_recording
    whole = model.outputs(recording)
    monkeypatch.setattr(runtime, "CHUNK_STEPS", 17)
    np.testing.assert_allclose(model.outputs(recording).ctc, whole.ctc, atol=1e-3)


@pytest.mark.parametrize("frames", [1, 2, 40])
def test_a_tiny_or_empty_recording_has_no_events(model_and_recording, frames):
    model, recording = model_and_recording
    empty = replace(recording, times=recording.times[:frames], values=recording.values[:frames] * np.nan)
    assert model.annotate(empty) == []
    assert model.classify(empty)[0] == "none"


def test_a_hands_units_place_and_column_order_do_not_matter(hand):
    recording, events = simulate_hand(6, seed=91)
    channels = recording.channels[::-1]
    other = replace(
        recording, values=recording.values[:, ::-1] * 1000 + 500, channels=channels, layout=recognise_layout(channels)
    )
    assert labels(hand.annotate(other)) == labels(hand.annotate(recording)) == labels(events)


def test_half_the_rate_gives_the_same_gestures(hand):
    recording, events = simulate_hand(6, seed=91)
    slow = replace(recording, times=recording.times[::2], values=recording.values[::2], rate=recording.rate / 2)
    assert labels(hand.annotate(slow)) == labels(events)


def test_a_cut_trial_is_classified_and_rest_is_none(hand):
    assert hand.classify(simulate_hand(HAND_GESTURES[:1], seed=92)[0])[0] == HAND_GESTURES[0]
    assert hand.classify(simulate_hand(0, seed=92, seconds=3)[0])[0] == "none"


def test_suggestions_are_the_annotations_with_other_labels_beside_them(model_and_recording):
    model, recording = model_and_recording
    suggestions = model.suggest(recording)
    assert [suggestion.event for suggestion in suggestions] == model.annotate(recording) != []
    assert all(suggestion.event.label not in dict(suggestion.alternatives) for suggestion in suggestions)


def test_a_recording_that_does_not_fit_is_refused_with_the_reason(hand, live):
    eyewear, _ = simulate_eyewear(1)
    with pytest.raises(InputError, match=r"joints\), not eyewear"):
        hand.annotate(eyewear)
    with pytest.raises(InputError, match="channels that are not here: optical_1"):
        live.annotate(replace(eyewear, channels=("other", *eyewear.channels[1:])))
    with pytest.raises(InputError, match="at least 40 samples a second, not 10"):
        live.stream(eyewear.channels, eyewear.layout, 10)
    with pytest.raises(InputError, match="Train a live model"):
        hand.stream(eyewear.channels, eyewear.layout, 100)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("card.json", b"{", "not JSON"),
        ("card.json", b"[]", "damaged"),
        ("card.json", b'{"format": 99}', "later Kinesics"),
        ("network.onnx", b"text", "network.onnx is damaged"),
        ("weights.safetensors", None, "has no weights.safetensors"),
    ],
)
def test_a_damaged_model_is_refused(hand, tmp_path, name, content, message):
    folder = shutil.copytree(hand.folder, tmp_path / "model")
    (folder / name).write_bytes(content) if content else (folder / name).unlink()
    with pytest.raises(InputError, match=message):
        Model.load(folder)


def test_a_card_that_disagrees_with_its_network_is_refused(hand, tmp_path):
    folder = shutil.copytree(hand.folder, tmp_path / "model")
    card = json.loads((folder / "card.json").read_text())
    (folder / "card.json").write_text(json.dumps(card | {"labels": card["labels"][1:]}))
    with pytest.raises(InputError, match="does not fit its card"):
        Model.load(folder)


def test_using_a_model_never_imports_torch(live):
    program = f"""
import sys
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.simulation import eyewear_dataset
from kinesics_ml.training.check import check_trainable
check_trainable(eyewear_dataset())
assert evaluate(Model.load({str(live.folder)!r}), eyewear_dataset().select("test")).gestures
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
