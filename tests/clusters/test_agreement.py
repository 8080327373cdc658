from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from facevoice import InputError, cross_modal_agreement
from facevoice.clusters.checks import agreement_at_every_k, distance_test
from facevoice.clusters.power import ari_interval, detectable_ari
from fixtures.null_corpora import Scenario, rejection_rates

FACE, VOICE = np.array([0, 0, 0, 1, 1, 2, 2]), np.array([0, 0, 1, 1, 1, 2, 2])


def related(n, k, share, rng):
    """Two partitions whose ARI is about `share` squared."""
    face, strays = rng.integers(k, size=(2, n))
    return face, np.where(rng.random(n) < share, face, strays)


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("abcd")), min_size=4, max_size=80))
def test_indices_match_scikit_learn(people):
    face, voice = zip(*people, strict=True)
    assume(all(1 < len(set(labels)) < len(people) for labels in (face, voice)))
    found = cross_modal_agreement(face, voice, 9)
    assert found.ari == pytest.approx(metrics.adjusted_rand_score(face, voice), abs=1e-6)
    assert found.nmi == pytest.approx(metrics.normalized_mutual_info_score(face, voice), abs=1e-6)
    assert found.ami == pytest.approx(metrics.adjusted_mutual_info_score(face, voice), abs=1e-6)
    assert 0.1 <= found.p_value <= 1


@pytest.mark.parametrize(
    ("face", "voice", "strata"),
    [
        (FACE, VOICE, [0] * 7),
        (FACE, VOICE, [0, 1, 0, 1, 0, 1, 0]),
        # Few cells for the people, so that tables are drawn in place of shuffles.
        ([0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 1], [0] * 8),
    ],
)
def test_p_value_matches_full_enumeration(face, voice, strata):
    face, voice, strata = map(np.array, (face, voice, strata))
    orders = np.array(list(permutations(range(len(face)))))
    voices, counts = np.unique(
        voice[orders[(strata[orders] == strata).all(axis=1)]], axis=0, return_counts=True
    )
    null = np.array([metrics.adjusted_rand_score(face, each) for each in voices])
    exact = np.average(null >= metrics.adjusted_rand_score(face, voice) - 1e-12, weights=counts)
    found = cross_modal_agreement(face, voice, 200_000, strata=strata)
    assert found.p_value == pytest.approx(exact, abs=0.003)
    assert found.null_mean == pytest.approx(np.average(null, weights=counts), abs=0.003)


def test_tables_drawn_within_strata_match_shuffles():
    rng = np.random.default_rng(0)
    site = np.repeat([0, 1, 2], 40)
    face, voice = (site + rng.integers(2, size=(2, 120))).clip(max=2)
    found = cross_modal_agreement(face, voice, 20_000, strata=site)
    shuffled = (rng.permuted(voice.reshape(3, 40), axis=1).ravel() for _ in range(1000))
    null = [metrics.adjusted_rand_score(face, each) for each in shuffled]
    assert (found.null_mean, found.null_sd) == pytest.approx(
        (np.mean(null), np.std(null)), abs=2e-3
    )


def test_ties_count_against_the_finding_and_p_is_never_zero():
    labels = np.arange(60) % 3
    assert cross_modal_agreement(labels, labels, 99).p_value == 0.01
    assert cross_modal_agreement(labels, labels, 99, strata=labels).p_value == 1


def test_series_are_paired_by_person():
    names = list("abcdefg")
    face, voice = pd.Series(FACE, names).astype("category"), pd.Series(VOICE, names, dtype="Int64")
    expected = cross_modal_agreement(FACE, VOICE)
    found = cross_modal_agreement(face, voice[::-1])
    assert (found.ari, found.p_value) == (expected.ari, expected.p_value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1, 1], [0, 1, 1]), "at least 4 people"),
        (([], []), "at least 4 people"),
        ((FACE, [0] * 7), "one cluster"),
        ((FACE, range(7)), "alone"),
        ((FACE, VOICE[:6]), "lengths"),
        ((FACE, [0, 0, None, 1, 1, np.nan, 2]), "missing .* 2 of 7"),
        ((FACE, np.zeros((7, 2))), "flat sequence"),
        ((FACE, [[0, 1]] * 7), "flat sequence"),
        ((FACE, "aabbccc"), "flat sequence"),
        ((FACE, VOICE, 0), "n_permutations"),
        ((pd.Series(FACE), pd.Series(VOICE, list("abcdefg"))), "different people"),
    ],
)
def test_unusable_input_gets_a_message(arguments, message):
    with pytest.raises(InputError, match=message):
        cross_modal_agreement(*arguments)


def test_every_k_finds_the_one_related_pair():
    rng = np.random.default_rng(0)
    faces, voices = ({k: rng.integers(k, size=150) for k in (2, 3, 4)} for _ in range(2))
    faces[3], voices[4] = related(150, 3, 0.5, rng)
    pairs = agreement_at_every_k(faces, voices, np.zeros(150, int), 199, 0)
    for row in pairs.itertuples():
        expected = metrics.adjusted_rand_score(faces[row.k_face], voices[row.k_voice])
        assert row.ari == pytest.approx(expected)
        assert (row.p_corrected <= 0.01) == ((row.k_face, row.k_voice) == (3, 4))


def test_distance_test_finds_a_curved_link_on_a_sample():
    faces = np.random.default_rng(0).standard_normal((300, 2))
    everyone = np.zeros(300, int)
    assert distance_test(faces, 3 * faces + 1, everyone, 9, 50, 0).correlation == pytest.approx(1)
    found = distance_test(faces, faces**2, everyone, 199, 100, 0)
    assert (found.n, found.p_value) == (100, 0.005)
    assert distance_test(faces, faces, np.arange(300), 19, 50, 0).p_value == 1


def test_the_detectable_agreement_is_detected_four_times_in_five():
    rng = np.random.default_rng(0)
    found = []
    for seed in range(4):
        face, voice = related(100, 4, 0, rng)
        null = cross_modal_agreement(face, voice).null
        ari = detectable_ari(face, voice, np.zeros(100, int), null, 0.05, seed)
        found += [cross_modal_agreement(*related(100, 4, ari**0.5, rng)) for _ in range(100)]
    assert np.mean([each.p_value <= 0.05 for each in found]) == pytest.approx(0.8, abs=0.07)


def test_nothing_is_detectable_with_six_people():
    labels = np.arange(6) % 2
    null = cross_modal_agreement(labels, labels).null
    assert detectable_ari(labels, labels, np.zeros(6, int), null, 0.05, 0) is None


def test_the_interval_covers_the_truth_and_a_perfect_match_has_some_width():
    low, high = ari_interval(*related(500, 4, 0.6, np.random.default_rng(0)), 0)
    assert 0.25 < low < 0.36 < high < 0.47
    low, high = ari_interval(np.arange(48) % 4, np.arange(48) % 4, 0)
    assert 0.7 < low < 0.9 < high == 1


@pytest.mark.parametrize("confound", [None, "site", "device"])
def test_null_corpora_are_rarely_significant(confound):
    rates = rejection_rates(Scenario(40, 3, confound), 100)
    # A test that holds 5% goes over 12 in 100 about once in 700 seeds.
    assert rates[["main", "every k", "distance"]].max() <= 0.12
    assert rates["plain"] > 0.4 if confound else rates["plain"] <= 0.12
    assert rates["any clip"] > 0.5
