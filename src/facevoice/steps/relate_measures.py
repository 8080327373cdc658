"""Find which facial measures go with which vocal ones."""

from pathlib import Path

from facevoice.corpus.feature_tables import MEASURES, read_band
from facevoice.corpus.labels import named_columns
from facevoice.corpus.people import average_clips, choose_face_clips, clip_shapes, clip_voices
from facevoice.corpus.person_table import PersonTable
from facevoice.errors import TooLittleData
from facevoice.io.findings import open_findings
from facevoice.io.parquet import read_frame
from facevoice.relations.analysis import Relations, correlate_measures, gather_sample, relate
from facevoice.relations.reliability import reliabilities
from facevoice.relations.settings import RelationsSettings


def run(
    *,
    clips: Path,
    sheet: Path,
    shapes: Path,
    mfcc: Path,
    measures: Path,
    halves: Path,
    band: Path,
    out: Path,
    settings: RelationsSettings,
    seed: int,
) -> None:
    names = named_columns(read_frame(sheet), "relations.covariates", settings.covariates)
    table = PersonTable(clips, sheet, shapes, measures)
    with open_findings(out) as findings:
        faces = average_clips(clip_shapes(shapes, choose_face_clips(shapes)[0]))
        sample = gather_sample(table, faces, average_clips(clip_voices(mfcc, measures)))
        found = Relations(
            sample=sample,
            plain=relate(sample, {}, settings, seed),
            raw_pairs=correlate_measures(sample.measures),
            reliability=reliabilities(table.measured()[list(MEASURES)], table.measured(halves)),
            band=read_band(band),
            covariates=names,
        )
        for name in names:
            table.labels[name].check_kind()
        if names:
            covariates = {name: table.labels[name].regressors() for name in names}
            try:
                found.adjusted = relate(sample, covariates, settings, seed)
            except TooLittleData as reason:
                found.why_not_adjusted = str(reason)
        findings.update(found=found, settings=settings)
