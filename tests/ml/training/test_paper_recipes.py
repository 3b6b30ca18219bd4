from dataclasses import replace

import numpy as np
import pytest
import torch

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.evaluate import evaluate
from kinesics_ml.models.model import prepare_frames
from kinesics_ml.models.paper_networks import find_change
from kinesics_ml.models.saving import load_weights
from kinesics_ml.recordings.simulation import eyewear_dataset, hand_dataset
from kinesics_ml.training.clips import choose_inputs
from kinesics_ml.training.methods import method_for
from kinesics_ml.training.paper_methods import FaceCommands, gesture_weight
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.train import train


@pytest.mark.parametrize(
    ("recipe", "effort"), [("shen", 0.2), ("shen-baseline", 0.04), ("st-gcn", 0.08), ("face-commands", 0.15)]
)
def test_a_papers_recipe_learns_and_its_export_agrees_with_torch(tmp_path, recipe, effort):
    dataset = eyewear_dataset() if recipe == "face-commands" else hand_dataset()
    model = train(dataset, tmp_path, Settings(recipe, effort=effort, rounds=1), threads=1)
    assert evaluate(model, dataset.select("test")).f1 > 0.5
    assert recipe == "face-commands" or model.card.rounds[1].pseudo_labels

    recording = dataset.entries[0].load()
    network = method_for(model.card).build().eval()
    load_weights(network, tmp_path)
    with torch.no_grad():
        expected = network(torch.from_numpy(prepare_frames(model.card.inputs.frames(recording), model.card))[None])
    np.testing.assert_allclose(np.exp(model.outputs(recording).frame), expected[0][0].exp(), atol=0.01)

    if model.card.live:
        stream = model.stream(recording.channels, recording.layout, recording.rate)
        batches = np.array_split(np.arange(recording.frames), 70)
        events = [event for at in batches for event in stream.push(recording.times[at], recording.values[at]).events]
        events += stream.finish().events
        assert [event.announced_us for event in events] == [event.announced_us for event in model.annotate(recording)]


@pytest.mark.parametrize("recipe", ["shen-ctc", "shen-many-to-many"])
def test_the_middle_rows_of_table_two_give_an_output_for_every_step(tmp_path, recipe):
    dataset = hand_dataset(people=2, recordings=3)
    model = train(dataset, tmp_path, Settings(recipe, effort=0.004, rounds=0), threads=1)
    recording = dataset.entries[0].load()
    probabilities = np.exp(model.outputs(recording).frame)
    assert len(probabilities) == pytest.approx(recording.frames / 5, abs=1)
    np.testing.assert_allclose(probabilities.sum(1), 1, atol=1e-4)


def test_a_recipe_refuses_data_that_it_cannot_read(tmp_path):
    with pytest.raises(InputError, match="one hand or skeleton"):
        train(eyewear_dataset(), tmp_path, Settings("st-gcn"))
    with pytest.raises(InputError, match="not hands"):
        train(hand_dataset(), tmp_path, Settings("face-commands"))
    ordered = tuple(replace(entry, events=(), order=("nod",)) for entry in hand_dataset().entries)
    with pytest.raises(InputError, match="needs labels with times"):
        train(replace(hand_dataset(), entries=ordered), tmp_path, Settings("shen"))


def test_resampling_upwards_does_not_raise_the_rate_that_a_model_needs():
    recording = eyewear_dataset().entries[0].load()
    inputs = FaceCommands.adapt(choose_inputs(replace(recording, rate=50), []), 50)
    assert inputs.rate == 100
    assert inputs.columns(recording.channels, recording.layout, 28) == list(range(20))


def test_change_detection_finds_the_moving_stretch_or_keeps_the_whole_window():
    ramp = (torch.arange(120.0) - 39).clamp(0, 20)
    first, last = find_change(torch.stack([ramp, 0 * ramp])[:, :, None], 0.02)
    assert (first.tolist(), last.tolist()) == ([40, 0], [59, 119])


def test_the_gesture_weight_follows_equation_three_and_never_falls_below_one():
    assert gesture_weight(0.9, 8) == pytest.approx(np.log(72))
    assert gesture_weight(0, 8) == gesture_weight(1 / 9, 8) == 1
    assert torch.tensor(gesture_weight(0, 8)).is_floating_point()  # the loss takes no other weights
