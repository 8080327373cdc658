"""Draw the flow diagram, and write the page."""

import json
from pathlib import Path

from facevoice.corpus.person_table import PersonTable
from facevoice.pipeline.branches import section_name
from facevoice.report.flow import trace_flow
from facevoice.report.flow_figure import describe_flow
from facevoice.report.page import render_page
from facevoice.report.section import open_section, read_result


def run(
    *,
    sections: list[Path],
    tables: list[Path],
    provenance: Path,
    flow: Path,
    page: Path,
    variant: str,
) -> None:
    """`tables` are those of `PersonTable`, or none in a run with no recordings."""
    folders = {section_name(folder): folder for folder in sections}
    results = {name: read_result(folder) for name, folder in folders.items()}
    recordings = PersonTable(*tables) if tables else None
    with open_section(flow) as section:
        if stages := trace_flow(recordings, results):
            describe_flow(section, stages, results.get("cleaning", {}))
            folders = {"flow": flow} | folders
    text = render_page(folders, json.loads(provenance.read_bytes()), variant)
    page.write_text(text, encoding="utf-8")
