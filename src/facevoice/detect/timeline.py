"""The picture of who speaks when."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.patches import Patch

from facevoice.plotting import BLUE, ORANGE, subplots
from facevoice.speakers.turns import Turn

_MOST_TRACKS = 30
_IN_VIEW = "#dddddd"


def draw_timeline(
    path: Path, in_view: list[Turn], turns: list[Turn], speech: np.ndarray, duration: float
) -> None:
    """A row for the speech that is heard, (n, 2) seconds, and one for each track."""
    weight: dict[int, float] = defaultdict(float)
    for spans, worth in ((in_view, 0.001), (turns, 1)):
        for span in spans:
            if span.track is not None:
                weight[span.track] += worth * (span.end - span.start)
    tracks = sorted(sorted(weight, key=lambda track: -weight[track])[:_MOST_TRACKS])
    figure, axes = subplots(size=(9, 1.5 + 0.3 * len(tracks)))
    unit, name = (60, "minutes") if duration > 300 else (1, "seconds")

    def bars(row: int, spans: list[tuple[float, float]], colour: str) -> None:
        extents = [(start / unit, (end - start) / unit) for start, end in spans]
        axes.broken_barh(extents, (row - 0.35, 0.7), facecolors=colour)

    bars(0, speech.tolist(), ORANGE)
    for row, track in enumerate(tracks, 1):
        for spans, colour in ((in_view, _IN_VIEW), (turns, BLUE)):
            bars(row, [(span.start, span.end) for span in spans if span.track == track], colour)
    axes.set_yticks(range(len(tracks) + 1), ["sound", *(f"track {track}" for track in tracks)])
    axes.set(xlim=(0, duration / unit), ylim=(len(tracks) + 0.6, -0.6), xlabel=name)
    if len(weight) > len(tracks):
        axes.set_title(f"The {len(tracks)} of {len(weight)} tracks that speak most")
    keys = {"speech heard": ORANGE, "face in view": _IN_VIEW, "face speaking": BLUE}
    handles = [Patch(color=colour, label=label) for label, colour in keys.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=120)
