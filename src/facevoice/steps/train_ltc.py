"""Predict the face cluster, or a column of the sheet, from the voice."""

from pathlib import Path

import pandas as pd

from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.feature_tables import read_band
from facevoice.corpus.people import clips_in_band
from facevoice.io.findings import open_findings
from facevoice.io.json_files import write_json
from facevoice.io.parquet import open_table
from facevoice.io.spreadsheet import write_csv
from facevoice.ltc.findings import Design
from facevoice.ltc.sequences import MfccSequences
from facevoice.ltc.settings import LtcSettings
from facevoice.ltc.targets import (
    label_clips,
    people_on_both_sides,
    plan_splits,
    target_values,
    uses_sheet_split,
)
from facevoice.voice.settings import FeatureSettings
from facevoice.voice.windows import WindowSettings


def _clips_with_values(sheet: Path, sweep: list[Path], target: str) -> pd.DataFrame:
    rows = open_table(sheet).read().to_pandas().sort_values("clip")
    tables = [folder / "people.parquet" for folder in sweep]
    people = next((pd.read_parquet(table) for table in tables if table.exists()), None)
    clips = rows[["clip", "file", "person", "split"]].assign(
        value=target_values(rows, target, people)
    )
    return clips.dropna(subset=["person", "value"])


def run(
    *,
    mfcc: Path,
    measures: Path,
    band: Path,
    sheet: Path,
    sweep: list[Path],
    out: Path,
    settings: LtcSettings,
    media: MediaSettings,
    features: FeatureSettings,
    seed: int,
    scratch: Path,
) -> None:
    """`sweep` is empty unless the target is the face cluster."""
    with open_findings(out) as findings:
        clips = _clips_with_values(sheet, sweep, settings.target)
        clips = clips[clips["clip"].isin(clips_in_band(measures))]
        windows = MfccSequences(mfcc, clips["clip"], scratch / "frames.f32")
        spoken = clips[clips["clip"].isin(windows.clips)]
        clips, classes, left_out = label_clips(spoken, settings.target)
        splits = plan_splits(clips, settings, seed)

        # A skipped branch need not wait for Lightning to load.
        from facevoice.ltc.evaluation import evaluate, predictions_table
        from facevoice.ltc.voice_model import Preprocessing, VoiceModel

        cutting = WindowSettings.model_validate(media, from_attributes=True)
        preprocessing = Preprocessing(
            windows=cutting, features=read_band(band).applied_to(features)
        )
        evaluations = []
        for model in settings.models:
            evaluation, networks = evaluate(
                model, windows, clips, splits, settings, seed=seed, scratch=scratch
            )
            VoiceModel(networks, classes, preprocessing).save(out / f"{model}.safetensors")
            evaluations.append(evaluation)
        predictions = pd.concat(predictions_table(each, classes) for each in evaluations)
        write_csv(predictions, out / "predictions.csv")
        seconds = {each.model: sum(fit.seconds for fit in each.fits) for each in evaluations}
        timings = {"training_seconds": seconds[settings.models[0]], "models": seconds}
        write_json(timings, out / "timings.json")
        both_sides = people_on_both_sides(clips, splits[0])
        design = Design(classes, uses_sheet_split(clips, settings), both_sides, left_out)
        findings.update(evaluations=evaluations, settings=settings, design=design)
