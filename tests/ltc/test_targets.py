import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from facevoice.errors import InputError, TooLittleData
from facevoice.ltc.settings import LtcSettings
from facevoice.ltc.targets import label_clips, plan_splits, target_values


def clips_of(people, values, splits=None):
    return pd.DataFrame({"person": [f"p{p}" for p in people], "value": values, "split": splits})


def planned(people, values, splits=None, **settings):
    clips, _, _ = label_clips(clips_of(people, [str(v) for v in values], splits), "word")
    return clips, plan_splits(clips, LtcSettings(target="word", **settings), seed=0)


@given(st.lists(st.integers(1, 4), min_size=8, max_size=30), st.integers(2, 4), st.integers(2, 9))
def test_everybody_is_tested_once_and_unseen(counts, classes, folds):
    people = np.repeat(range(len(counts)), counts)
    clips, splits = planned(people, people % classes, folds=folds)
    assert (sum(split.test for split in splits) == 1).all()
    for split in splits:
        sides = [set(clips["person"][mask]) for mask in (split.train, split.val, split.test)]
        assert all(sides) and sum(map(len, sides)) == len(counts)


def test_the_sheets_split_is_followed():
    _, (split,) = planned(
        [0, 0, 0, 0, 1, 1], [1, 2] * 3, ["train", "val", "test", None] + ["test"] * 2
    )
    assert [np.flatnonzero(mask).tolist() for mask in vars(split).values()] == [
        [0, 3],
        [1],
        [2, 4, 5],
    ]


@pytest.mark.parametrize("scored", ["val", "test"])
def test_the_scored_clips_never_pick_the_epoch(scored):
    _, (split,) = planned(range(10), [0, 1] * 5, ["train"] * 8 + [scored] * 2)
    assert split.test.tolist() == [False] * 8 + [True] * 2
    assert split.val.any() and not (split.val & split.test).any()


def test_a_split_that_gives_the_answer_away_is_not_scored():
    people = np.arange(8).repeat(3)
    arguments = people, people % 2, ["train", "val", "test"] * 8
    with pytest.raises(TooLittleData, match="use_sheet_split=false"):
        planned(*arguments)
    assert len(planned(*arguments, use_sheet_split=False)[1]) == 4


@pytest.mark.parametrize("target", ["person", " Person", "file", "clip"])
def test_identifying_columns_are_refused_by_name(target):
    with pytest.raises(ValidationError, match="no speaker identifier"):
        LtcSettings(target=target)


@pytest.mark.parametrize("values", ["aabbccddee", "abcdefghij", "aaaabbccdd"])
def test_identifying_columns_are_refused_by_content(values):
    with pytest.raises(InputError, match="singles out people") as refusal:
        label_clips(clips_of(np.arange(5).repeat(2), list(values)), "nickname")
    assert not isinstance(refusal.value, TooLittleData)


def test_one_persons_class_is_left_out_and_numbers_sort_as_numbers():
    clips, classes, left_out = label_clips(clips_of(range(5), ["10", "9", "10", "9", "x"]), "age")
    assert (classes, left_out, clips["label"].tolist()) == (["9", "10"], 1, [1, 0, 1, 0])


def test_letter_case_makes_no_class():
    sheet = pd.DataFrame({"sex": ["male", "Male", "male", None, "F"]})
    assert target_values(sheet, "sex", None).fillna("").tolist() == ["male"] * 3 + ["", "F"]


def test_a_misspelt_column_names_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'digit'"):
        target_values(pd.DataFrame(columns=["person", "digit", "room"]), "digits", None)


@pytest.mark.parametrize(
    ("people", "values"), [([], []), ([0, 0], [0, 1]), (range(9), [0] * 9), (range(6), [0, 1] * 3)]
)
def test_too_little_data(people, values):
    with pytest.raises(TooLittleData, match="Add"):
        planned(people, values)
