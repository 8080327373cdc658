"""Replacing files in a folder that a user shares, and handing findings from step to step."""

import contextlib
import hashlib
import json
import pickle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevoice.errors import InputError, TooLittleData
from facevoice.io.findings import FINDINGS, open_findings, read_findings
from facevoice.io.manifest import Manifest

OURS = ["b.csv", "a/c", "d/e/f", "d/g"]
NAMES = st.sampled_from([*OURS, "a", "d/e", "b.csv/h"])  # Also a file for a folder, and back.
UPDATES = st.tuples(st.sets(st.sampled_from(OURS)), st.integers(0, 9))


def update(folder, names, content, moves_left=9):
    """Write these files and remove the others. It is cut short after so many moves."""
    manifest, move, calls = Manifest(folder, ".record"), Path.move, iter(range(moves_left))

    def move_or_die(*paths):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return move(*paths)

    with (
        contextlib.suppress(KeyboardInterrupt),
        manifest.stage() as stage,
        patch.object(Path, "move", move_or_die),
    ):
        arriving = {name: stage / str(number) for number, name in enumerate(sorted(names))}
        for path in arriving.values():
            path.write_text(content)
        manifest.update(arriving, list(manifest.files))


@settings(max_examples=200)
@given(st.lists(st.one_of(NAMES, UPDATES), max_size=12))
def test_no_users_file_is_lost_and_none_of_ours_is_left(tmp_path_factory, deeds):
    folder, theirs = tmp_path_factory.mktemp("shared"), {}
    for number, deed in enumerate(deeds):
        if not isinstance(deed, str):
            update(folder, deed[0], f"ours {number}", deed[1])
            continue
        with contextlib.suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            (path := folder / deed).parent.mkdir(parents=True, exist_ok=True)
            if not (path.is_file() and path.read_text().startswith("theirs")):
                path.write_text(f"theirs {number}")
                theirs[number] = path.read_text()
    update(folder, [], "")
    left = [path.read_text() for path in folder.rglob("[!.]*") if path.is_file()]
    assert sorted(left) == sorted(theirs.values())


def test_the_record_that_detect_kept_in_0_2_0_is_read_but_reaches_nothing_outside(tmp_path):
    (folder := tmp_path / "out").mkdir()
    for path in (folder / "old.csv", tmp_path / "outside.csv"):
        path.write_text("old")
    digest = hashlib.sha256(b"old").hexdigest()
    (folder / ".record").write_text(json.dumps({"old.csv": digest, "../outside.csv": digest}))
    update(folder, [], "")
    assert not (folder / "old.csv").exists() and (tmp_path / "outside.csv").exists()


def test_findings_come_back_as_they_were(tmp_path):
    table = pd.DataFrame(
        {
            "text": ["a", None, "c"],
            "count": pd.array([1, None, 3], "Int32"),
            "kind": pd.Categorical(["x", "y", None], ["y", "x"]),
            "lists": [[1], [2, 3], []],
            "objects": pd.array(["a", "b", None], object),
            "value": np.float32([0.5, np.nan, 2]),
        }
    ).set_axis(pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2)], names=["m", "n"]))
    with open_findings(tmp_path) as findings:
        findings.update(table=table, column=table["kind"], empty=table[:0], span=range(2, 5))
    found = read_findings(tmp_path)
    pd.testing.assert_frame_equal(found["table"], table)
    pd.testing.assert_frame_equal(found["empty"], table[:0])
    pd.testing.assert_series_equal(found["column"], table["kind"])
    assert found["span"] == range(2, 5)


def test_a_skipped_analysis_hands_on_its_reason(tmp_path):
    with open_findings(tmp_path):
        raise TooLittleData("Add people.")
    with pytest.raises(TooLittleData, match="Add people"):
        read_findings(tmp_path)


def test_findings_run_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return Path.mkdir, (tmp_path / "made",)

    (tmp_path / FINDINGS).write_bytes(pickle.dumps({"found": MakesAFolder()}))
    with pytest.raises(InputError, match="not data"):
        read_findings(tmp_path)
    assert not (tmp_path / "made").exists()
