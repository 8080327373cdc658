import numpy as np
import pytest

from facevoice.errors import InputError
from facevoice.face.geometry import has_mesh
from facevoice.face.tracker import FaceTracker
from facevoice.io.face_models import DETECTOR, fetch_face_models
from facevoice.media.decode import Recording


def tracks(frames):
    tracker = FaceTracker(fetch_face_models())
    return [[face.track for face in tracker.update(rgb, i / 25)] for i, rgb in enumerate(frames)]


def test_a_track_survives_a_short_occlusion(grid):
    frames = [frame.copy() for frame in grid()[0]]
    for frame in frames[30:40]:
        frame[80:260, 80:260] = 40
    found = tracks(frames)
    assert found[:30] == [[0]] * 30 and found[32:40] == [[]] * 8 and found[44:] == [[0]] * 31


@pytest.mark.parametrize("people", [("s1", "s2"), ("s3", "s4"), ("s33", "s34"), ("s5", "s30")])
def test_a_cut_ends_the_track(grid, people):
    assert tracks(grid(people[0])[0][:10] + grid(people[1])[0][:10]) == [[0]] * 10 + [[1]] * 10


def test_a_newcomer_is_found_within_a_second(grid):
    guest = [np.zeros_like(grid()[0][0])] * 10 + grid("s2")[0][10:]
    found = tracks([np.hstack(pair) for pair in zip(grid()[0], guest, strict=True)])
    assert found[:10] == [[0]] * 10 and found[35:] == [[0, 1]] * 40


def test_other_model_files_are_refused(tmp_path):
    (tmp_path / DETECTOR).write_bytes(b"another model")
    with pytest.raises(InputError, match="sha256"):
        fetch_face_models(tmp_path)


def test_a_face_in_profile_keeps_its_track_and_has_no_mesh(shared_data):
    tracker = FaceTracker(fetch_face_models())
    with Recording(shared_data / "talk" / "c16.mp4") as recording:
        frames = [tracker.update(rgb, time) for time, rgb in recording.frames(19, 26)]
    on_the_left = [faces[0] for faces in frames if faces and faces[0].box[0] < 180]
    assert len(on_the_left) == len(frames) and {face.track for face in on_the_left} == {0}
    meshed = has_mesh(np.array([face.landmarks for face in on_the_left]))
    assert meshed[:24].all() and meshed[-72:].mean() < 0.5


def test_a_face_that_fills_the_frame_is_found(drawn_talk):
    assert tracks(drawn_talk[0][:5, 50:215, 55:200]) == [[0]] * 5
