"""The dubbing test on GRID people whom the model never saw.

    python -m benchmarks.asd_grid

Four models are trained as the shipped one is, each without a quarter of GRID's people.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.ship_detector import (
    INPUT,
    RECIPE,
    always_trained_on,
    grid_sheet,
    run_pipeline,
)
from facevoice.asd.data.examples import make_examples
from facevoice.asd.data.store import TrackStore
from facevoice.asd.detector import THRESHOLD, Detector, load_detector
from facevoice.asd.evaluation.metrics import average_precision
from facevoice.asd.evaluation.scoring import (
    CONDITIONS,
    describe_frames,
    dubbing_test,
    score_examples,
)
from facevoice.media.decode import Recording
from facevoice.media.encode import VideoWriter

RESULTS = Path("results/asd_grid")
FOLDS = [RESULTS / f"variants/asd.fold-{fold}/asd" for fold in range(4)]
_STORE = "work/tracks/recordings/tracks.parquet"
_FALSE_ALARMS = 0.07  # A dub here is the same voice saying nearly the same words.
_DUBS, _POOR_CLIPS = 5, 14


def train(grid: pd.DataFrame) -> None:
    sheet = pd.concat([grid, always_trained_on()])
    variants = [{"asd.fold": fold} for fold in range(len(FOLDS))]
    asd = {"models": ["sync", "correlator"], "sync": RECIPE, "false_alarms": _FALSE_ALARMS}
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
    store: TrackStore, model: str = "sync", look_ahead: float | None = None, *, pixels: bool = True
) -> pd.DataFrame:
    tables = []
    for fold in FOLDS:
        detector = load_detector(fold / model / "model.safetensors", look_ahead)
        if not pixels:
            detector.scorer.pixels = ()
        tables.append(dub(store, detector, held_out(fold)))
    return pd.concat(tables)


def show(title: str, rows: pd.DataFrame) -> None:
    def precision(part: pd.DataFrame) -> float:
        return average_precision(part["own"], part["score"])

    by_person = np.mean([precision(own) for _, own in rows.groupby("person")])
    marked = (rows["score"] >= THRESHOLD).groupby(rows["own"].to_numpy()).mean()
    figures = f"{precision(rows):.3f} | {by_person:.3f} | {marked[True]:.1%} | {marked[False]:.1%}"
    print(f"| {title} | {figures} |", flush=True)


def main() -> None:
    train(grid := grid_sheet())
    store = TrackStore([(RESULTS / _STORE).parent])
    print("| dubbing test | AP | AP, mean over people | speaking marked | dubbed marked |")
    show("`sync`", rows := dub_folds(store))
    show("without speaker 1", rows[rows["person"] != "s1"])
    show("landmarks alone", dub_folds(store, pixels=False))
    show("looking 0.2 s ahead", dub_folds(store, look_ahead=0.2))
    show("small, noisy, compressed, 30 fps", dub_folds(poor_store(grid)))
    show("`correlator`", dub_folds(store, "correlator"))
    for person, own in rows.groupby("person"):
        show(str(person), own)


if __name__ == "__main__":
    main()
