from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevoice.asd.data.examples import assign_parts, make_examples
from facevoice.asd.settings import AsdSettings
from facevoice.errors import TooLittleData


def recordings(clips, splits=()):
    """A stand-in for a store, with `clips[i]` videos of person i."""
    people = [person for person, count in enumerate(clips) for _ in range(count)]
    tracks = pd.DataFrame({"person": [f"p{person}" for person in people]}, dtype=object)
    tracks["video"] = [f"v{number}" for number in tracks.index]
    tracks["split"] = [dict(enumerate(splits)).get(person) for person in people]
    same = {"model_labelled": True, "start": 0.0, "end": 3.0, "positives": 40, "times_rows": 75}
    return SimpleNamespace(tracks=tracks.assign(**same))


@given(st.lists(st.integers(1, 5), min_size=4, max_size=9), st.integers(0, 99))
def test_folds_test_everyone_once_and_dub_within_a_part(clips, seed):
    store, tested = recordings(clips), []
    for fold in range(4):
        parts = assign_parts(store, AsdSettings(fold=fold), seed)
        assert sum(part["person"].nunique() for part in parts.values()) == len(clips)
        tested += set(parts["val"]["person"])
        for part in parts.values():
            dubbed = [e for e in make_examples(part, seed) if e.dubbed_by is not None]
            assert len(dubbed) == len(part)
            for example in dubbed:
                person = part["person"][example.track]
                assert example.dubbed_by in part.index
                if (part["person"] == person).sum() > 1:
                    assert example.dubbed_by != example.track
                    assert part["person"][example.dubbed_by] == person
    assert sorted(tested) == sorted(set(store.tracks["person"]))


def people(parts):
    return {name: sorted(set(part["person"])) for name, part in parts.items()}


def test_a_sheets_split_is_followed():
    parts = assign_parts(recordings([2] * 3, ["train", "val", "test"]), AsdSettings(), 0)
    assert people(parts) == {"train": ["p0"], "pick": ["p1"], "val": ["p2"], "test": []}


@pytest.mark.parametrize("other_split", ["train", "val"])
def test_a_sheet_that_tests_someone_whom_it_also_learns_from_is_refused(other_split):
    store = recordings([2] * 4, ["train", "val", "test", "test"])
    store.tracks.loc[7, "split"] = other_split
    with pytest.raises(TooLittleData, match="tests 1 of the people whom it also trains"):
        assign_parts(store, AsdSettings(), 0)


def test_people_marked_train_stay_there_when_others_have_no_split():
    store = recordings([2] * 7, ["train"])
    for fold in range(4):
        assert "p0" in people(assign_parts(store, AsdSettings(fold=fold), 0))["train"]


def test_val_is_picked_on_only_when_asked(store):
    parts = assign_parts(store, AsdSettings(), 0)
    assert set(parts["pick"]["split"]) == {"train"}
    assert not set(parts["pick"]["video"]) & set(parts["train"]["video"])
    assert set(assign_parts(store, AsdSettings(pick_on="val"), 0)["pick"]["split"]) == {"val"}


def test_a_swap_never_brings_the_same_sound(store):
    for example in make_examples(store.tracks, 0):
        assert store.tracks["video"][example.swap] != store.tracks["video"][example.track]


@pytest.mark.parametrize("clips", [[], [3], [3, 3]])
def test_too_few_people_skip_the_branch(clips):
    with pytest.raises(TooLittleData, match="Add"):
        assign_parts(recordings(clips), AsdSettings(), 0)


def test_a_checkpoint_can_be_evaluated_on_one_person():
    parts = assign_parts(recordings([3]), AsdSettings(), 0, training=False)
    assert people(parts)["val"] == ["p0"]
