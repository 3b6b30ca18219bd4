import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from kinesics_ml.models.features import BodiesFeatures, SignalFeatures
from kinesics_ml.models.memory import Memory
from kinesics_ml.recordings.simulation import simulate_eyewear, simulate_hand
from kinesics_ml.training.clips import choose_inputs


def prepare(recording):
    inputs = choose_inputs(recording, [])
    frames = torch.from_numpy(inputs.frames(recording)[: 40 * inputs.frames_per_step])[None]
    features = (BodiesFeatures if inputs.layout.bodies else SignalFeatures)(inputs)
    features.fit([frames])
    return features, frames


@pytest.mark.parametrize("causal", [False, True])
def test_eyewear_features_ignore_the_sensors_offsets_and_the_way_the_wearer_faces(causal):
    features, frames = prepare(simulate_eyewear(2)[0])
    facing = Rotation.from_euler("z", 2) * Rotation.from_quat(frames[0, :, 16:], scalar_first=True)
    signs = np.random.default_rng(0).choice([-1, 1], (frames.shape[1], 1))  # q and -q are one rotation
    quaternions = torch.tensor(facing.as_quat(scalar_first=True) * signs, dtype=torch.float32)
    moved = torch.cat([frames[:, :, :16] + frames[:, :1, :16], quaternions[None]], 2)
    np.testing.assert_allclose(features(moved, Memory(causal)), features(frames, Memory(causal)), atol=0.02)


def test_a_channel_that_never_moved_in_training_is_not_heard_later():
    recording, _ = simulate_eyewear(2)
    moving = prepare(recording)[1]
    recording.values[:, 0] = 0.3
    features, still = prepare(recording)
    assert torch.equal(features(moving, Memory(False)), features(still, Memory(False)))


def test_the_unsigned_view_is_the_same_when_any_channels_swing_the_other_way():
    recording, _ = simulate_eyewear(2)
    frames = prepare(recording)[1]
    features = SignalFeatures(choose_inputs(recording, []), sizes=True)
    features.fit([frames])
    flipped = frames * torch.tensor([-1, 1, 1, -1] * 4 + [1] * 4)
    one, other = (features(x, Memory(True)) for x in (frames, flipped))
    np.testing.assert_allclose(one[:, :, features.signed :], other[:, :, features.signed :], atol=1e-4)
    assert (one - other)[:, :, features.signed - 19].abs().max() > 1  # the last slope of the first channel


def test_a_lost_joint_leaves_the_rest_of_the_hand_readable():
    features, frames = prepare(simulate_hand(2)[0])
    holed = frames.clone()
    holed[:, :, -3:] = torch.nan
    whole, partial = features(frames, Memory(False)), features(holed, Memory(False))
    assert partial.isfinite().all()
    np.testing.assert_allclose(partial[:, :, :9], whole[:, :, :9], atol=0.02)  # the thumb's bones
