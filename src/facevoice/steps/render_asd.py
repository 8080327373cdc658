"""Put one speaker detector's results into words and figures."""

from pathlib import Path
from typing import Any

from facevoice.asd.evaluation.measures import TestedModel
from facevoice.report.asd import describe_model, training_in_words
from facevoice.report.section import Section, render


def _announce_and_describe(section: Section, model: TestedModel, **findings: Any) -> None:
    """The terminal is told the name of the training data, which the page leaves out."""
    source = model.metadata.get("trained_on", {}).get("source", "an unknown source")
    print(f"Evaluating {section.folder.name} from {source}. {training_in_words(model.metadata)}")
    describe_model(section, model, **findings)


def run(*, found: Path, out: Path) -> None:
    render(found, out, _announce_and_describe)
