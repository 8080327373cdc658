"""Train one speaker-detection model on the track store."""

from pathlib import Path

import pandas as pd

from facevoice.asd.data.examples import assign_parts, groups_of
from facevoice.asd.data.store import TrackStore
from facevoice.asd.settings import AsdSettings
from facevoice.io.findings import open_findings
from facevoice.io.json_files import write_json
from facevoice.io.spreadsheet import write_csv


def run(
    *,
    store: list[Path],
    vgg: list[Path],
    out: Path,
    settings: AsdSettings,
    seed: int,
    source: str,
    scratch: Path,
) -> None:
    tracks = TrackStore([index.parent for index in store])
    with open_findings(out) as findings:
        parts = assign_parts(tracks, settings, seed)
        from facevoice.asd.training.fitting import train_model  # Slow, and not needed for a skip.

        fit = train_model(
            settings.models[0],
            tracks,
            parts,
            settings,
            seed=seed,
            path=out / "model.safetensors",
            source=source,
            vgg_weights=vgg[0] if vgg else None,
            scratch=scratch,
        )
        findings["best_epoch"] = fit.best_epoch
        if fit.history:
            write_csv(pd.DataFrame(fit.history).rename(columns={"score": "ap"}), out / "epochs.csv")
        rows = [(name, group) for name in parts for group in sorted(set(groups_of(parts[name])))]
        write_csv(pd.DataFrame(rows, columns=["part", "group"]), out / "split.csv")
        write_json({"training_seconds": fit.seconds}, out / "timings.json")
