"""Train the shipped speaker detector and its folds on GRID, and run the dubbing test.

    python -m benchmarks.asd_grid ../shared/data/grid_all.csv [--ship]

The pipeline does the training, under results/asd_grid. `--ship` copies the models into the package.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from facevoice.asd.data.examples import make_examples
from facevoice.asd.data.store import TrackStore
from facevoice.asd.detector import SHIPPED, THRESHOLD, Detector, load_detector
from facevoice.asd.evaluation.metrics import average_precision
from facevoice.asd.evaluation.scoring import (
    CONDITIONS,
    describe_frames,
    dubbing_test,
    score_examples,
)
from facevoice.demo.people import make_stranger
from facevoice.demo.recordings import make_take, write_video
from facevoice.media.decode import Recording
from facevoice.media.encode import VideoWriter

INPUT, RESULTS = Path("results/asd_grid_input"), Path("results/asd_grid")
FOLDS = [RESULTS / f"variants/asd.fold-{fold}/asd" for fold in range(4)]
TUNED_ON = ["s4", "s5", "s30", "s34", "s11", "s14", "s15"]
"""The folds' validation people. The design was chosen on their scores, and on nobody else's."""
_STORE = "work/tracks/recordings/tracks.parquet"
_DRAWN_CLIPS, _DUBS, _POOR_CLIPS = 24, 5, 14


def run_pipeline(name: str, sheet: pd.DataFrame, target: str, **config: object) -> None:
    sheet.to_csv(INPUT / f"{name}.csv", index=False)
    # Cleaning must not lean on the very model that is being made.
    config |= {"recordings": str(INPUT / f"{name}.csv"), "media": {"vouch_for_audio": True}}
    (INPUT / f"{name}.json").write_text(json.dumps(config))
    options = ["--cores=2", "--quiet=all", f"--configfile={INPUT / name}.json"]
    subprocess.run([sys.executable, "-m", "facevoice", "run", target, *options], check=True)


def train(grid: pd.DataFrame) -> None:
    """On GRID, and on a few drawn faces so that cleaning also accepts the demo's speech."""
    rng = np.random.default_rng(2718)
    drawn = pd.DataFrame({"file": [f"drawn/{number}.mp4" for number in range(_DRAWN_CLIPS)]})
    if not (INPUT / drawn["file"].iloc[-1]).exists():
        for file in drawn["file"]:
            write_video(INPUT / file, *make_take(make_stranger(rng), 3.0, rng))
    sheet = pd.concat([grid, drawn.assign(person="drawn", split="train")])
    variants: list[dict[str, object]] = [{"asd.fold": fold} for fold in range(len(FOLDS))]
    to_ship = {"asd.pick_on": "val", "asd.fold": 1}
    variants.append(to_ship | {"asd.models": ["sync"]})
    # At few false alarms, the correlator would mark hardly anyone.
    variants.append(to_ship | {"asd.models": ["correlator"], "asd.false_alarms": None})
    # One long epoch: two validation people are too few to choose among several.
    recipe = {"max_epochs": 1, "batches_per_epoch": 600}
    asd = {"models": ["sync", "correlator"], "sync": recipe, "false_alarms": 0.07}
    run_pipeline(RESULTS.name, sheet, "asd", variants=variants, asd=asd)


def spoil(source: Path, path: Path, rng: np.random.Generator) -> None:
    """A face about 56 px high, at 30 frames a second, compressed hard, with noise 15 dB down."""
    with Recording(source) as recording:
        frames, audio = [Image.fromarray(rgb) for _, rgb in recording.frames()], recording.audio()
    zoom = 0.25 if frames[0].width == frames[0].height else 0.38
    size = round(frames[0].width * zoom), round(frames[0].height * zoom)
    path.parent.mkdir(exist_ok=True)
    with VideoWriter(path, *size, rate=30, quality=30) as video:
        for index in range(len(frames) * 30 // 25):
            video.add_frame(np.asarray(frames[round(index * 25 / 30)].resize(size)), index / 30)
        video.add_audio(audio + rng.normal(0, audio.std() * 10 ** (-15 / 20), len(audio)))


def poor_store(grid: pd.DataFrame) -> TrackStore:
    clips, rng = grid.groupby("person").head(_POOR_CLIPS), np.random.default_rng(0)
    poor = clips.assign(file=[f"poor/{number}.mp4" for number in clips.index])
    if not (INPUT / poor["file"].iloc[-1]).exists():
        for source, file in zip(clips["file"], poor["file"], strict=True):
            spoil(INPUT / source, INPUT / file, rng)
    run_pipeline("asd_grid_poor", poor, f"results/asd_grid_poor/{_STORE}")
    return TrackStore([Path("results/asd_grid_poor", _STORE).parent])


def held_out(fold: Path) -> list[str]:
    split = pd.read_csv(fold / "sync" / "split.csv")
    return list(split["group"][split["part"] == "val"])


def dub(store: TrackStore, detector: Detector, people: list[str]) -> pd.DataFrame:
    """Each clip with its own sound and with other sentences by the same person, several times."""
    tracks = store.tracks[store.tracks["person"].isin(people)]
    tracks = tracks[tracks.groupby("person")["video"].transform("nunique") > 1]
    examples = [
        e for seed in range(_DUBS) for e in make_examples(tracks, seed) if e.dubbed_by is None
    ]
    frames = describe_frames(store, examples)
    logits = score_examples(detector.scorer, store, examples, detector.look_ahead, controls=True)
    scores = dict(zip(CONDITIONS, detector.calibrate(logits), strict=True))
    own, score, group = dubbing_test(frames, scores["own"], scores["swapped"])
    return pd.DataFrame(
        {"own": own, "score": score, "person": frames["group"].cat.categories[group]}
    )


def dub_folds(
    store: TrackStore, model: str = "sync", look_ahead: float = 1.0, *, pixels: bool = True
) -> pd.DataFrame:
    tables = []
    for fold in FOLDS:
        detector = load_detector(fold / model / "model.safetensors")
        if not pixels:
            detector.scorer.pixels = ()
        tables.append(dub(store, replace(detector, look_ahead=look_ahead), held_out(fold)))
    return pd.concat(tables)


def show(title: str, rows: pd.DataFrame) -> None:
    def precision(part: pd.DataFrame) -> float:
        return average_precision(part["own"], part["score"])

    by_person = np.mean([precision(own) for _, own in rows.groupby("person")])
    marked = (rows["score"] >= THRESHOLD).groupby(rows["own"].to_numpy()).mean()
    figures = f"{precision(rows):.3f} | {by_person:.3f} | {marked[True]:.1%} | {marked[False]:.1%}"
    print(f"| {title} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path)
    parser.add_argument("--ship", action="store_true")
    arguments = parser.parse_args()
    INPUT.mkdir(parents=True, exist_ok=True)
    grid, folder = pd.read_csv(arguments.sheet), arguments.sheet.resolve().parent
    grid["file"] = [os.path.relpath(folder / file, INPUT.resolve()) for file in grid["file"]]
    train(grid)
    if arguments.ship:
        SHIPPED.mkdir(exist_ok=True)
        for model in ("sync", "correlator"):
            (path,) = RESULTS.glob(f"variants/asd.pick_on-val*/asd/{model}/model.safetensors")
            shutil.copyfile(path, SHIPPED / f"{model}.safetensors")

    store = TrackStore([(RESULTS / _STORE).parent])
    print("| dubbing test | AP | AP, mean over people | speaking marked | dubbed marked |")
    show("`sync`", rows := dub_folds(store))
    show("without speaker 1", rows[rows["person"] != "s1"])
    show("people never tuned on", rows[~rows["person"].isin(TUNED_ON)])
    show("landmarks alone", dub_folds(store, pixels=False))
    show("looking 0.2 s ahead", dub_folds(store, look_ahead=0.2))
    show("small, noisy, compressed, 30 fps", dub_folds(poor_store(grid)))
    show("`correlator`", dub_folds(store, "correlator"))
    for person, own in rows.groupby("person"):
        show(str(person), own)


if __name__ == "__main__":
    main()
