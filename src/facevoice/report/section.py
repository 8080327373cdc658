"""A branch's output folder: its `result.json`, and the figures and tables that the page shows."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from facevoice.errors import TooLittleData
from facevoice.io.findings import FINDINGS, read_findings
from facevoice.io.json_files import write_json
from facevoice.io.spreadsheet import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL_POINTS = 10


def read_result(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "result.json").read_bytes())


@dataclass
class Section:
    """What one branch has to say. All text is plain, and names no file, path or person."""

    folder: Path
    summary: dict[str, Any] = field(default_factory=dict)
    """The headline figures, copied to `summary.json`. No timings."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further figures, kept in `result.json` only."""
    warnings: list[str] = field(default_factory=list)
    """What the reader must know before any finding."""
    headline: str = ""
    """The result in one plain sentence with no number, for the contents."""
    findings: list[str] = field(default_factory=list)
    """Each with its sample size, interval and chance level. Every number is also in `summary`."""
    notes: list[str] = field(default_factory=list)
    """Paragraphs shown above the branch's figures."""
    caveats: list[str] = field(default_factory=list)
    """What these results can't support."""
    methods: str = ""
    """What ran, a paragraph a line. It cites the works in `references.yaml` as `[@key]`."""
    _estimates: list[dict[str, Any]] = field(default_factory=list)
    _figures: list[dict[str, Any]] = field(default_factory=list)
    _tables: list[dict[str, Any]] = field(default_factory=list)

    def add_estimate(
        self, name: str, value: float, interval: Sequence[float] | None = None
    ) -> None:
        """A figure that studies compare between variants, with its 95% interval if it has one."""
        low, high = (None, None) if interval is None else interval
        self._estimates.append({"name": name, "value": value, "low": low, "high": high})

    def add_figure(
        self, name: str, figure: Figure, numbers: pd.DataFrame, caption: str, alt: str = ""
    ) -> None:
        """Save a figure as PNG and PDF, with the numbers behind it as CSV. The page holds all."""
        from facevoice.plotting import lettering  # A step that draws nothing needs no matplotlib.

        figure.savefig(self.folder / f"{name}.png", dpi=150)
        figure.set_layout_engine("none")  # The layout just solved serves the PDF too.
        figure.savefig(self.folder / f"{name}.pdf", metadata={"CreationDate": None})
        write_csv(numbers, self.folder / f"{name}.csv")
        labels = lettering(figure)
        self._figures.append(
            {
                "name": name,
                "caption": caption,
                "alt": alt or caption,
                "labels": list(labels),
                "inches": figure.get_figwidth(),
                "smallest_points": min(labels.values(), default=_USUAL_POINTS),
            }
        )

    def add_table(self, name: str, table: pd.DataFrame, caption: str, whole: str = "") -> None:
        """Save a small table, unrounded, as CSV, to be shown on the page.

        If it is an excerpt, `whole` names the CSV file in the folder that the page offers instead.
        """
        write_csv(table, self.folder / f"{name}.csv")
        shown = table.astype(object).where(table.notna(), None).to_dict("split", index=False)
        file = whole or f"{name}.csv"
        self._tables.append({"name": name, "caption": caption, "file": file, **shown})

    def result(self) -> dict[str, Any]:
        report = {
            "warnings": self.warnings,
            "headline": self.headline,
            "findings": self.findings,
            "notes": self.notes,
            "caveats": self.caveats,
            "methods": self.methods,
            "estimates": self._estimates,
            "figures": self._figures,
            "tables": self._tables,
        }
        return {**self.summary, "details": self.details, "report": report}


@contextmanager
def open_section(folder: Path) -> Iterator[Section]:
    """Collect a branch's results. On `TooLittleData`, `result.json` holds the reason instead."""
    folder.mkdir(parents=True, exist_ok=True)
    section = Section(folder)
    try:
        yield section
    except TooLittleData as reason:
        write_json({"skipped": str(reason)}, folder / "result.json")
    else:
        write_json(section.result(), folder / "result.json")


def render(found: Path, out: Path, describe: Callable[..., None]) -> None:
    """A section from an analysis's folder: its tables and models, and its findings described."""
    with open_section(out) as section:
        for path in found.glob("[!.]*"):
            if path.name != FINDINGS:
                path.copy_into(out)
        describe(section, **read_findings(found))
