"""Report what cleaning kept, and list what it did not."""

import json
from pathlib import Path

from facevoice.cleaning.losses import list_losses
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.feature_tables import corpus_band
from facevoice.io.parquet import open_table
from facevoice.io.spreadsheet import write_csv
from facevoice.report.cleaning import describe_cleaning
from facevoice.report.cleaning_methods import cleaning_methods
from facevoice.report.section import open_section
from facevoice.voice.settings import FeatureSettings


def run(
    *,
    clips: Path,
    counts: Path,
    out: Path,
    dropped: Path,
    media: MediaSettings,
    features: FeatureSettings,
) -> None:
    rows = open_table(clips).read().to_pandas()
    write_csv(list_losses(rows), dropped)
    with open_section(out) as section:
        section.summary = json.loads(counts.read_bytes())
        describe_cleaning(section, rows)
        band = corpus_band(clips, features)
        section.methods = cleaning_methods(rows, media, features.mel_filters, band)
