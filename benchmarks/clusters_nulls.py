"""How often each test finds agreement in synthetic corpora that have none.

python -m benchmarks.clusters_nulls [DATA_SETS [SCENARIO ...]]
"""

import sys
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from facevoice.clusters.agreement import cross_modal_agreement
from facevoice.clusters.assessment import Pairing, run_tests
from facevoice.clusters.kmeans import kmeans
from facevoice.clusters.settings import AgreementSettings
from facevoice.clusters.spaces import standardise
from facevoice.clusters.strata import find_strata
from facevoice.corpus.people import average_clips

SETTINGS = AgreementSettings(permutations=199)
_FEATURES = 12
_CLIP_NOISE = 1.0
"""Clips of one person differ as much as people do."""
_CONFOUND_SHIFT = 1.0


@dataclass(frozen=True)
class Scenario:
    people: int
    k: int
    confound: Literal["site", "device", "mixed devices"] | None = None


SCENARIOS = {
    "6": Scenario(6, 2),
    "16": Scenario(16, 3),
    "48": Scenario(48, 4),
    "200": Scenario(200, 5),
    "720": Scenario(720, 5),
    "site": Scenario(200, 5, "site"),
    "device": Scenario(200, 5, "device"),
    "mixed": Scenario(200, 5, "mixed devices"),
}


def _clips(scenario: Scenario, rng: np.random.Generator) -> pd.DataFrame:
    """From 1 to 30 clips a person, each with a `setup` that shifts both face and voice."""
    counts = rng.zipf(1.6, scenario.people).clip(max=30)
    number = np.repeat(np.arange(scenario.people), counts)
    chance = rng.random(scenario.people)
    if scenario.confound != "mixed devices":
        chance = chance.round() * bool(scenario.confound)
    setup = rng.random(len(number)) < chance[number]
    return pd.DataFrame(
        {
            "number": number,
            "person": [f"{n:04}" for n in number],
            "setup": setup,
            "site": np.where(setup, "north", "south"),
            "sample_rate": np.where(setup & (scenario.confound != "site"), 48_000, 44_100),
            **dict.fromkeys(["kept", "has_face", "has_speech"], True),
            **{"video_codec": "h264", "audio_codec": "aac", "width": 640, "height": 480},
            "speech_seconds": 5.0,
        }
    )


def _modality(clips: pd.DataFrame, k: int, rng: np.random.Generator) -> pd.DataFrame:
    """The sweep's columns for features that depend on nothing but the set-up."""
    own = rng.standard_normal((clips["number"].max() + 1, _FEATURES))[clips["number"]]
    values = rng.normal(own + _CONFOUND_SHIFT * clips[["setup"]].to_numpy(), _CLIP_NOISE)
    people = average_clips(zip(clips["person"].tolist(), values, strict=True))
    points = standardise(people.values)
    partitions = kmeans(points, range(2, min(k + 1, len(points) // 3) + 1), restarts=1)
    columns = {f"k{each}": labels for each, labels in partitions.items()}
    columns |= {"cluster": partitions[k], "by_silhouette": partitions[2]}
    table = pd.DataFrame(columns, pd.Index(people.names, name="person"))
    return table.assign(by_combined=table["cluster"], point=list(points))


def p_values(scenario: Scenario, seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, scenario.people])
    clips = _clips(scenario, rng)
    halves = [_modality(clips, scenario.k, rng).add_prefix(name) for name in ("face_", "voice_")]
    pairing = Pairing(pd.concat(halves, axis=1), 0, 0, {})
    columns = ["site"] * (scenario.confound == "site")
    tests = run_tests(
        pairing, find_strata(pairing.people.index, clips, clips, columns), SETTINGS, seed
    )
    face, voice = pairing.labels("cluster")
    by_clip = face[clips["number"]], voice[clips["number"]]
    return {
        "main": tests.main.p_value,
        "main at k = 2": tests.by_criterion["silhouette"].p_value,
        "every k": tests.every_k_p_value,
        "distance": tests.distance.p_value,
        "plain": tests.plain.p_value,
        "any person": cross_modal_agreement(face, voice, 199, seed=seed).p_value,
        "any clip": cross_modal_agreement(*by_clip, 199, seed=seed).p_value,
    }


def rejection_rates(scenario: Scenario, data_sets: int) -> pd.Series:
    found = pd.DataFrame([p_values(scenario, seed) for seed in range(data_sets)])
    return (found <= SETTINGS.alpha).mean()


def main(data_sets: str = "1000", *names: str) -> None:
    for name in names or SCENARIOS:
        rates = rejection_rates(SCENARIOS[name], int(data_sets))
        print(
            f"{name}:", ", ".join(f"{test} {rate:.1%}" for test, rate in rates.items()), flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
