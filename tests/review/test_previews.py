"""What the page is given of one clip."""

import json
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from facevoice.corpus.clip import Clip, Excerpt
from facevoice.corpus.sheet_columns import read_selection
from facevoice.review.faces import region_around
from facevoice.review.preview import make_preview
from fixtures.review_pages import HEIGHT, WIDTH, made_up_clip


def preview_of(clip):
    return json.loads(make_preview(clip))


def brightness(picture):
    return round(np.mean(Image.open(BytesIO(b64decode(picture)))))


def test_the_timeline_has_each_reason_in_its_place():
    clip = made_up_clip()
    (first,) = clip.excerpts
    first.usable = first.time < 1
    first.covered[first.time >= 2] = True
    later = Excerpt(60.0, first.audio, first.speech, unplaced=np.array([[0, 8000]]))
    clip.excerpts += [later, replace(later, start=63.0)]
    preview = preview_of(clip)
    assert preview["pieces"] == [[0, 3, 0], [3, 9, 60]]
    assert preview["lanes"]["speech"][:5] == [
        [0, 1, "kept"],
        [1, 2, "doubted"],
        [2, 3, "others"],
        [3, 3.5, "unplaced"],
        [3.5, 6, "too-little"],
    ]
    *edges, states = zip(*preview["lanes"]["face"], strict=True)
    assert states == ("kept", "turned", "covered")
    assert np.allclose(edges, [[0, 1, 2], [1, 2, 3]], atol=0.03)
    assert [frame["state"] for frame in preview["frames"]] == ["kept"] * 4 + ["turned", "covered"]


def test_the_sound_is_on_the_timelines_clock_where_a_video_outlasts_it():
    clip = made_up_clip()
    clip.excerpts[0].audio = np.zeros(100, np.float32)
    click = np.zeros(16_000, np.float32)
    click[8000] = 1
    clip.excerpts.append(Excerpt(50.0, click))
    preview = preview_of(clip)
    with av.open(BytesIO(b64decode(preview["sound"]))) as mp3:
        rate = mp3.streams.audio[0].codec_context.sample_rate
        heard = np.concatenate([frame.to_ndarray()[0] for frame in mp3.decode()])
    assert np.abs(heard).argmax() / rate == pytest.approx(preview["pieces"][1][0] + 0.5, abs=1e-3)


def test_landmarks_are_in_pixels_of_the_crop():
    points = np.array(preview_of(made_up_clip())["frames"][0]["points"])
    assert np.allclose(np.hypot(*(points - 56).T), 20 / 80 * 112, atol=0.1)


def test_each_of_two_people_is_shown_and_can_be_pointed_at():
    preview = preview_of(made_up_clip(faces=2))
    assert {brightness(frame["picture"]) for frame in preview["frames"]} == {60, 180}
    left, right = preview["people"]
    assert [brightness(each["frames"][0]["picture"]) for each in (left, right)] == [60, 180]
    assert (left["place"], right["place"]) == ("left", "right")
    assert read_selection(left["cells"]).region == (0, 0, 0.5, 1)
    assert read_selection(right["cells"]).region == (0.5, 0, 1, 1)
    assert read_selection(right["cells"]).seen_at == 1.48
    assert not preview_of(made_up_clip())["people"]


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 19)), min_size=1, unique=True))
def test_a_region_holds_the_middle_of_its_own_face_and_of_no_other(places):
    middles = 10 * np.array(places) + 5.0
    boxes = np.hstack([middles - 30, middles + 30])
    region = read_selection({"region": region_around(boxes[0], boxes[1:], (WIDTH, HEIGHT))}).region
    fractions = middles / (WIDTH, HEIGHT)
    inside = ((region[:2] <= fractions) & (fractions <= region[2:])).all(axis=1)
    assert np.flatnonzero(inside).tolist() == [0]


def test_a_landmark_file_is_drawn_without_pictures():
    (whole,) = made_up_clip().excerpts
    kept = {name: getattr(whole, name) for name in ("landmarks", "alone", "covered")}
    faces = Excerpt(time=np.full(len(whole.time), np.nan), **kept)
    preview = preview_of(Clip("points.csv", {"kind": "landmarks"}, [faces]))
    frame = preview["frames"][0]
    assert frame["picture"] is frame["time"] is preview["portrait"] is preview["sound"] is None
    assert 0 < np.min(frame["points"]) < 10 and 102 < np.max(frame["points"]) < 112


def test_a_file_that_gave_nothing():
    preview = preview_of(Clip("empty.mp4", {"reason": "empty file"}))
    assert not any([preview["frames"], preview["pieces"], preview["sound"], preview["measurable"]])
