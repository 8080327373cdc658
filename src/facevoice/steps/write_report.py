"""Write the page."""

import json
from pathlib import Path

from facevoice.report.page import render_page


def run(*, sections: list[Path], provenance: Path, page: Path, names: list[str]) -> None:
    text = render_page(dict(zip(names, sections, strict=True)), json.loads(provenance.read_bytes()))
    page.write_text(text, encoding="utf-8")
