import numpy as np
import pandas as pd
import pytest

from facevoice.au.datasets import read_au_tables
from facevoice.au.names import PYFEAT_AUS
from facevoice.au.settings import AuSettings
from facevoice.errors import InputError
from facevoice.io.parquet import LANDMARK_COLUMNS

AUS = list(PYFEAT_AUS)


def read(folder, **settings):
    return read_au_tables(folder, AuSettings(**settings))


def write_pair(folder, labels, landmarks, name="mine", keys=()):
    labels.drop(columns=LANDMARK_COLUMNS).to_csv(folder / f"{name}_labels.csv", index=False)
    landmarks[[*keys, *LANDMARK_COLUMNS]].to_csv(folder / f"{name}_landmarks.csv", index=False)


def test_a_spreadsheets_table_reads_like_a_clean_one(tmp_path, planted_table):
    table = planted_table(20)
    saved = table[table.columns[::-1]].rename(columns=lambda name: name.replace("AU0", "au"))
    saved = saved.rename(columns=lambda name: f" {name.upper() if name[0] in 'xs' else name}")
    text = "\ufeffMy study\r\n;;\r\n" + saved.to_csv(sep=";", decimal=",", index=False) + ";;\r\n"
    (tmp_path / "My Study.CSV").write_text(text)
    (tmp_path / "notes.txt").write_text("Coded by two raters.")
    (tmp_path / "class_labels.csv").write_text("clip,class\n1,good\n")
    (tmp_path / ".hidden.csv").write_bytes(b"\0")
    data = read(tmp_path)
    np.testing.assert_array_equal(data.aus, table[AUS])
    np.testing.assert_array_equal(data.landmarks, table[LANDMARK_COLUMNS])
    assert (len(set(data.group)), data.ignored_files) == (4, 2)


def test_failed_detections_and_uncoded_labels_are_never_zeros(tmp_path, planted_table):
    table = planted_table(20).drop(columns="AU11")
    table.loc[[3, 19], LANDMARK_COLUMNS] = np.nan
    table.loc[4, LANDMARK_COLUMNS] = 0
    table.loc[5, "y_9"] = np.nan
    table.loc[0, ["AU01", "AU02"]] = 9, 999
    table.loc[6, table.columns.intersection(AUS)] = 999
    write_pair(tmp_path, table, table)
    data = read(tmp_path)
    assert data.datasets.loc[0, ["rows", "failed_detections", "without_aus"]].tolist() == [15, 4, 1]
    assert np.argwhere(np.isnan(data.aus)).tolist() == [[0, 0], [0, 1]]
    assert "AU11" not in data.names
    np.testing.assert_array_equal(data.landmarks[-1], table.loc[18, LANDMARK_COLUMNS])


def test_scales_and_missing_codes(tmp_path, planted_table):
    table = planted_table(20).assign(AU12=np.arange(20) % 6)
    write_pair(tmp_path, table, table, "DISFAPlus")
    np.testing.assert_allclose(read(tmp_path, aus=[12]).aus[:6, 0], np.arange(6) / 5)
    table.to_csv(tmp_path / "own.csv", index=False)
    with pytest.raises(
        InputError, match=r"own.csv, line 4, column AU12: 2 .*au.datasets.own.scale"
    ):
        read(tmp_path)
    data = read(tmp_path, datasets={"own": {"scale": 4, "missing": [5]}})
    np.testing.assert_allclose(data.aus[20:26, AUS.index("AU12")], [0, 0.25, 0.5, 0.75, 1, np.nan])
    with pytest.raises(InputError, match=r"au\.datasets\.onw matches no data set"):
        read(tmp_path, datasets={"onw": {"scale": 5}})


def test_pairs_of_unequal_length_are_refused(tmp_path, planted_table):
    table = planted_table(20)
    write_pair(tmp_path, table, table[:-2])
    with pytest.raises(InputError, match=r"has 20 rows .* has 18, so line 20 of mine_labels.csv"):
        read(tmp_path)
    (tmp_path / "mine_landmarks.csv").unlink()
    with pytest.raises(InputError, match=r"Add mine_landmarks\.csv"):
        read(tmp_path)


def test_spacing_rows_and_a_cut_off_row_keep_a_pair_in_step(tmp_path, planted_table):
    table = planted_table(20)
    write_pair(tmp_path, table, table)
    path = tmp_path / "mine_landmarks.csv"
    path.write_text(path.read_text().replace("\n", "\n\n", 3)[:-200])
    data = read(tmp_path)
    np.testing.assert_array_equal(data.landmarks, table[LANDMARK_COLUMNS][:19])
    np.testing.assert_array_equal(data.aus, table[AUS][:19])
    assert data.datasets["cut_off"].tolist() == [1]


def test_pairs_join_on_a_key_that_both_have(tmp_path, planted_table):
    table = planted_table(20).assign(URL=[f"{number}.jpg" for number in range(20)])
    write_pair(tmp_path, table, table.sample(frac=1, random_state=0), keys=["URL"])
    np.testing.assert_array_equal(read(tmp_path).landmarks, table[LANDMARK_COLUMNS])
    write_pair(tmp_path, table, table.replace("7.jpg", "70.jpg"), keys=["URL"])
    with pytest.raises(InputError, match=r"line 9, .* differ in url"):
        read(tmp_path)


def test_groups_fall_back_from_subject_to_video_to_none(tmp_path, planted_table):
    table = planted_table(20).assign(input=np.repeat(["a.mp4", "b.mp4"], 10))
    table.to_csv(tmp_path / "1.csv", index=False)
    table.drop(columns="subject").to_csv(tmp_path / "2.csv", index=False)
    table.drop(columns=["subject", "input"]).to_csv(tmp_path / "3.csv", index=False)
    table.assign(subject=range(20)).to_csv(tmp_path / "4.csv", index=False)
    data = read(tmp_path)
    assert [len(set(part)) for part in data.group.reshape(4, 20)] == [4, 2, 1, 20]
    assert set(data.group[40:60]) == {-1}
    assert [len(set(part)) for part in data.face.reshape(4, 20)] == [4, 1, 1, 1]


def test_tables_that_cannot_serve(tmp_path, planted_table):
    with pytest.raises(InputError, match="none of its 0 files"):
        read(tmp_path)
    planted_table(20).drop(columns="y_30").to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"a\.csv: there is no column y_30"):
        read(tmp_path)
    planted_table(20).assign(AU1=0).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="AU01 and AU1 are both AU01"):
        read(tmp_path)
    planted_table(20)[:0].to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="no row has both a face and a value"):
        read(tmp_path)


def test_openface_rows_without_success_are_dropped(tmp_path, shared_data):
    table = pd.read_csv(shared_data / "openface" / "opendbm_subj01_timepoint01.csv")
    table.loc[:9, " success"] = 0
    table.to_csv(tmp_path / "video.csv", index=False)
    data = read(tmp_path, aus=["AU26", "AU28"])
    np.testing.assert_allclose(data.aus, table.loc[10:, [" AU26_r", " AU28_c"]] / [5, 1])
    np.testing.assert_array_equal(data.landmarks[:, 0], table.loc[10:, " x_0"])


@pytest.mark.parametrize(
    ("folder", "rows", "aus", "cut_off"), [("openface", 1891, 17, 1), ("pyfeat", 645, 20, 0)]
)
def test_real_samples(shared_data, folder, rows, aus, cut_off):
    data = read(shared_data / folder)
    assert (data.aus.shape, data.datasets["cut_off"].sum()) == ((rows, aus), cut_off)
