import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facevoice as fv
from facevoice.cleaning.frames import first_of_each

TONE = np.sin(np.arange(16_000) * 0.2) * 0.3


def test_near_duplicates_go_and_the_first_stays():
    rng = np.random.default_rng(0)
    first, second = rng.integers(0, 240, (2, 8, 9, 3), np.uint8).repeat(8, 1).repeat(8, 2)
    kept = fv.deduplicate_frames([first, first + 5, second, first / 255])
    assert len(kept) == 2 and kept[0] is first and kept[1] is second


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 255)), st.integers(0, 8))
def test_a_hash_is_kept_exactly_when_no_kept_one_is_near(hashes, distance):
    keep = first_of_each(hashes, distance)
    for index, value in enumerate(hashes):
        earlier = [other for other, kept in zip(hashes[:index], keep, strict=False) if kept]
        assert keep[index] == all((value ^ other).bit_count() > distance for other in earlier)


@pytest.mark.parametrize(
    "detect", [lambda n: n, lambda n: np.zeros((n, 4)), lambda n: [0] * n or None]
)
def test_any_face_detector_serves(detect):
    assert fv.select_single_subject_frames([0, 1, 2, 1], detect) == [1, 1]


@given(st.integers(0, 40), st.integers(0, 40), st.floats(1e-4, 3))
def test_trimming_leaves_the_sound_at_any_gain(before, after, gain):
    padded = np.pad(TONE * gain, (before * 320, after * 320))
    np.testing.assert_array_equal(fv.trim_silence(padded, 16_000), TONE * gain)


def test_silence():
    assert not len(fv.trim_silence(np.zeros(8000), 16_000))
    assert not len(fv.trim_silence([], 16_000))
    assert not fv.has_sufficient_speech_energy(fv.normalise_level(np.zeros(8000), 16_000), 16_000)


def test_the_energy_gate():
    assert fv.has_sufficient_speech_energy(np.pad(TONE, (0, 48_000)), 16_000)
    assert not fv.has_sufficient_speech_energy(np.pad(TONE, (0, 80_000)), 16_000)
    assert not fv.has_sufficient_speech_energy(np.int16(TONE * 100), 16_000)
    assert fv.has_sufficient_speech_energy(fv.normalise_level(TONE / 400, 16_000), 16_000)


def test_a_fixed_duration_is_cut_or_padded():
    ramp = np.arange(1.0, 2001)
    assert fv.fixed_duration_clip(ramp, 1000, 0.5, 1).tolist() == list(range(501, 1501))
    assert fv.fixed_duration_clip(ramp, 1000, 1.999, 0.003).tolist() == [2000, 0, 0]
    with pytest.raises(fv.InputError, match="start_s"):
        fv.fixed_duration_clip(ramp, 1000, -1, 1)
