"""Faces that are small, many, mirrored, talking or covered."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from facevoice.corpus.features import face_features
from facevoice.demo.drawing import Portrait
from facevoice.demo.people import make_stranger
from facevoice.face.crops import Square
from facevoice.face.frontal import frontalise, neutral_faces, symmetrise
from facevoice.face.geometry import has_mesh
from facevoice.face.tracker import FaceTracker
from facevoice.io.face_models import fetch_face_models
from facevoice.media.decode import Recording
from fixtures.ordinary import wild_clips
from fixtures.recordings import write_recording


@pytest.fixture
def tracker():
    return FaceTracker(fetch_face_models())


def pasted(canvas, rgb, x, y, height):
    width = round(height * rgb.shape[1] / rgb.shape[0])
    canvas[y : y + height, x : x + width] = Image.fromarray(rgb).resize((width, height))
    return canvas


@pytest.mark.parametrize(("name", "faces"), [("gallery_of_9", 9), ("distant_pair", 2)])
def test_every_face_is_found_from_the_first_frame(shared_data, tracker, name, faces):
    with Recording(shared_data / f"awkward/{name}.mp4") as recording:
        found = [tracker.update(rgb, time) for time, rgb in recording.frames(0, 0.5)]
    assert {tuple(face.track for face in frame) for frame in found} == {tuple(range(faces))}


def test_a_gallery_of_25(grid, tracker):
    canvas, people = np.zeros((1080, 1920, 3), np.uint8), ["s1", "s2", "s3", "s5", "s30", "s33"]
    for at in range(25):
        pasted(canvas, grid(people[at % 6])[0][at], 384 * (at % 5) + 50, 216 * (at // 5), 216)
    assert len(tracker.update(canvas, 0)) == 25


def test_faces_of_32_pixels_anywhere_in_4k(grid, tracker):
    rgb = grid()[0][0]
    (face,) = tracker.update(rgb, 0)
    height = round(len(rgb) * 32 / (face.box[3] - face.box[1]))
    canvas = np.full((2160, 3840, 3), 90, np.uint8)
    places = [(0, 0), (3750, 2090), (480, 470), (1900, 1050), (3000, 30), (900, 1800)]
    for x, y in places:
        pasted(canvas, rgb, x, y, height)
    assert len(tracker.update(canvas, 0.04)) == len(places)


def test_a_small_newcomer_is_found_within_four_seconds(drawn_talk, tracker):
    empty = pasted(np.full((720, 1280, 3), 150, np.uint8), drawn_talk[0][0], 0, 0, 400)
    joined = pasted(empty.copy(), drawn_talk[0][0], 1100, 600, 80)
    counts = [len(tracker.update(joined if at else empty, at / 5)) for at in range(22)]
    assert (counts[0], counts[-1]) == (1, 2)


def test_the_meshs_crop_repeats_the_edge():
    rgb, crop = np.full((20, 20, 3), 200, np.uint8), np.empty((8, 8, 3), np.float32)
    Square(10, 10, 60, 0.3).sample(rgb, crop, repeat_edge=True)
    assert crop == pytest.approx(200)
    Square(10, 10, 60, 0.3).sample(rgb, crop)
    assert crop[0, 0, 0] == 0


def shape_of(clean, path, frames):
    return face_features(clean(write_recording(path, frames)))["shapes"][0]


def test_a_mirrored_clip_is_nearer_than_another_take(grid, clean, tmp_path):
    ratios = []
    for person in ("s1", "s3", "s33"):
        first, second = grid(person, 0)[0], grid(person, 1)[0]
        films = first, [rgb[:, ::-1] for rgb in first], second
        own, mirrored, other = (shape_of(clean, tmp_path / "a.mkv", film[::3]) for film in films)
        ratios.append(np.linalg.norm(own - mirrored) / np.linalg.norm(own - other))
    assert np.mean(ratios) < 1


def test_the_chin_of_the_neutral_face_stays_put_as_people_talk(shared_data, tracker):
    drops = []
    for path in wild_clips("design")[:30]:
        tracker.reset(least_share=1)
        with Recording(path) as recording:
            faces = [tracker.update(rgb, time)[:1] for time, rgb in recording.frames(0, 4, 15)]
        landmarks = np.array([face.landmarks for found in faces for face in found])
        landmarks = landmarks[has_mesh(landmarks)]
        seen, neutral = symmetrise(frontalise(landmarks)), neutral_faces(landmarks)
        gap = seen[:, 66, 1] - seen[:, 62, 1]
        drops.append([np.polyfit(gap, each[:, 8, 1], 1)[0] for each in (seen, neutral)])
    before, after = np.median(drops, axis=0)
    assert before > 0.4 and abs(after) < 0.3 * before


@pytest.mark.parametrize("name", ["s2", "s3", "s4"])
def test_a_mask_gives_no_face_and_costs_no_speech(shared_data, clean, name):
    facts = clean(shared_data / f"awkward/masked/{name}.mp4").facts
    assert not facts["has_face"] and facts["has_speech"]
    assert facts["reason"].startswith("face covered (the mouth")


def covered(rgb, box, colour):
    picture = Image.fromarray(rgb)
    ImageDraw.Draw(picture).rounded_rectangle(box, 12, colour)
    return np.asarray(picture)


def test_dark_glasses_on_a_photo(clean, tmp_path):
    face = make_stranger(np.random.default_rng(1)).face
    rgb = np.asarray(Portrait(face, (140, 170, 200), 256).image(0))
    Image.fromarray(rgb).save(tmp_path / "bare.png")
    lenses = covered(covered(rgb, (80, 104, 123, 134), "#111"), (133, 104, 176, 134), "#111")
    Image.fromarray(lenses).save(tmp_path / "dark.png")
    assert clean(tmp_path / "bare.png").facts["has_face"]
    assert clean(tmp_path / "dark.png").facts["reason"].startswith("face covered (the eyes")


def test_only_the_covered_frames_are_lost(drawn_talk, clean, tmp_path):
    frames = list(drawn_talk[0][:100])
    frames[50:75] = [covered(rgb, (90, 158, 166, 200), "#9cd") for rgb in frames[50:75]]
    (excerpt,) = clean(write_recording(tmp_path / "a.mkv", frames)).excerpts
    used = excerpt.time[excerpt.usable]
    assert not np.any((used >= 2) & (used < 3)) and len(used) >= 45 / 2  # Every other is seen.


def test_an_upside_down_face_is_not_measured(grid, clean, tmp_path):
    for person in ("s1", "s2", "s3", "s4"):
        frames = [rgb[::-1] for rgb in grid(person)[0][::3]]
        assert not clean(write_recording(tmp_path / "a.mkv", frames)).facts["has_face"], person
