"""Figures of the action-unit branch. Data sets are numbered, since their names are file names."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from facevoice.au.description import Description, TablesRead, count_occurrences
from facevoice.au.directions import EXPECTED
from facevoice.au.drawing import EXPRESSIONS, gallery, short_list
from facevoice.au.model_file import AuModel
from facevoice.au.names import MEANINGS
from facevoice.au.tutorial import TutorialFit
from facevoice.au.validation import Validated
from facevoice.io.parquet import LANDMARK_COLUMNS
from facevoice.plotting import BLUE, DIVERGING, GREY, ORANGE, RED, WIDTH, subplots
from facevoice.report.section import Section

_MOST_TILES, _TILES_A_ROW = 12, 4
_HEATMAP_INCHES, _TILE_INCHES = 4.4, 1.1
_TILE_GAP = 0.3  # Of a tile's side: room for its title.
_CORRELATIONS = colormaps[DIVERGING].with_extremes(bad="#bbbbbb")
_LOWEST_R2_SHOWN = -1
_VERDICT_STYLES = {"supported": (BLUE, "o"), "uncertain": (GREY, "s"), "wrong way": (RED, "X")}


def add_directions(section: Section, result: Validated) -> None:
    names, directions = result.model.names, result.directions
    numbers = pd.DataFrame(
        {
            "au": names,
            "expected": [EXPECTED[au][0] if au in EXPECTED else "" for au in names],
            "move": directions.moves,
            "low": directions.intervals[:, 0],
            "high": directions.intervals[:, 1],
            "verdict": directions.verdicts,
        }
    )
    figure, axes = subplots(size=(WIDTH, 1.1 + 0.2 * len(names)))
    axes.axvline(0, color="black", linewidth=0.8)
    for verdict, (colour, marker) in _VERDICT_STYLES.items():
        rows = numbers[numbers["verdict"] == verdict]
        axes.hlines(rows.index, rows["low"], rows["high"], color=colour)
        axes.plot(rows["move"], rows.index, marker, color=colour, markersize=5, label=verdict)
    labels = numbers["au"] + " " + numbers["expected"].replace("", "is not checked")
    axes.set_yticks(numbers.index, labels, fontsize=9)
    axes.set(xlabel="move (% of the eye distance)", ylim=(len(names) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=len(_VERDICT_STYLES))
    caption = (
        "Does each AU do what FACS says? A point is the AU's move at its fullest, in percent of "
        "the distance between the eyes' outer corners. A line is its 95% interval. Left of zero, "
        "the face moves the opposite way."
    )
    section.add_figure("directions", figure, numbers.round(2), caption)


def add_galleries(section: Section, model: AuModel) -> None:
    alone = dict(zip(model.names, np.eye(len(model.names)), strict=True))
    faces = {"neutral": np.zeros(len(alone))}
    faces |= {f"{au}\n{MEANINGS.get(au, '')}": vector for au, vector in alone.items()}
    caption = "Each AU alone at its fullest, over the neutral face in grey. Arrows are to scale."
    if model.unsupported(np.ones(len(alone))):
        caption += " A dashed face uses an AU that the data do not support."
    _add_gallery(section, "gallery", model, faces, 5, caption)
    faces = {}
    for expression, wanted in EXPRESSIONS.items():
        if 2 * len(aus := [au for au in wanted if au in alone]) > len(wanted):
            title = f"{expression}\n{short_list(aus)}"
            faces[title] = np.sum([alone[au] for au in aus], axis=0)
    if faces:
        caption = "Common posed expressions, as sums of AUs. They say nothing of what anyone feels."
        _add_gallery(section, "expressions", model, faces, 3, caption)


def _add_gallery(
    section: Section,
    name: str,
    model: AuModel,
    faces: dict[str, np.ndarray],
    columns: int,
    caption: str,
) -> None:
    numbers = pd.DataFrame(model.predict(np.array([*faces.values()])), columns=LANDMARK_COLUMNS)
    numbers.insert(0, "face", [title.split()[0] for title in faces])
    numbers = numbers.assign(
        unsupported=[" ".join(model.unsupported(row)) for row in faces.values()]
    )
    section.add_figure(name, gallery(model, faces, columns), numbers.round(3), caption)


def add_components(section: Section, result: Validated) -> None:
    counts = np.arange(1, len(result.r2_by_components) + 1)
    figure, axes = subplots(size=(WIDTH, 2.8))
    axes.plot(counts, result.r2_by_components, ".-", color=BLUE, label="PLS with no penalty")
    axes.axhline(result.mean_face.r2, color=GREY, linestyle=":", label="mean face")
    axes.plot(result.components, result.test.r2, "D", color=ORANGE, label="this model")
    axes.set(xlabel="components", ylabel="R² on held-out folds")
    if result.r2_by_components.min() < _LOWEST_R2_SHOWN < result.test.r2:
        axes.set_ylim(_LOWEST_R2_SHOWN, max(*result.r2_by_components, result.test.r2, 0) + 0.1)
    axes.locator_params("x", integer=True)
    axes.legend()
    section.add_figure(
        "components",
        figure,
        pd.DataFrame({"components": counts, "r2": result.r2_by_components}),
        "Components are the independent patterns of movement that a model may use. With few, "
        "different AUs draw the same face.",
    )


def add_occurrence(
    section: Section,
    names: list[str],
    description: Description,
    threshold: float,
    tutorial: TutorialFit | None,
) -> None:
    numbers = pd.DataFrame(
        {"au": [*names, "none"], "coded": description.coded, "occurs": description.occurs}
    )
    bars = {"all rows": numbers["occurs"] / numbers["coded"]}
    if tutorial:
        counts = count_occurrences(tutorial.aus, threshold).T
        drawn = pd.DataFrame(counts, [*tutorial.model.names, "none"], ["coded", "occurs"])
        numbers = numbers.join(drawn.add_suffix("_drawn"), on="au")
        bars["the tutorial's balanced rows"] = numbers["occurs_drawn"] / numbers["coded_drawn"]
    figure, axes = subplots(size=(WIDTH, 2.8))
    width = 0.8 / len(bars)
    for index, (label, shares) in enumerate(bars.items()):
        axes.bar(
            numbers.index - 0.4 + index * width, 100 * shares, width, align="edge", label=label
        )
    labels = [name.removeprefix("AU") for name in numbers["au"]]
    axes.set_xticks(numbers.index, labels, fontsize=9, rotation=90)
    axes.set(xlabel="AU", ylabel="% of the rows that code it")
    if tutorial:
        figure.legend(loc="outside upper center", ncols=2, fontsize=9)
    caption = (
        f"How often each AU is above {threshold:g} of its fullest. The picture of an AU that is "
        "seldom strong is scaled up from weak movements."
    )
    section.add_figure("occurrence", figure, numbers, caption)


def _draw_tiles(axes: Axes, tables: dict[str, pd.DataFrame]) -> None:
    """Small heatmaps as tiles of one image, which draws ten times as fast as axes of their own."""
    side = len(next(iter(tables.values())))
    step = side + ceil(side * _TILE_GAP)
    tiles = np.ones((ceil(len(tables) / _TILES_A_ROW) * step, _TILES_A_ROW * step, 4))
    for index, (title, table) in enumerate(tables.items()):
        row, column = divmod(index, _TILES_A_ROW)
        top, left = (row + 1) * step - side, column * step
        tiles[top : top + side, left : left + side] = _CORRELATIONS((table.to_numpy() + 1) / 2)
        axes.text(left - 0.5, top - 0.5, title, fontsize=9, va="bottom")
    axes.imshow(tiles, aspect="auto", interpolation="none")
    axes.set_axis_off()


def add_correlations(section: Section, data: TablesRead, description: Description) -> None:
    def labelled(matrix: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(matrix, data.names, data.names)

    by_dataset = description.correlations_by_dataset
    tables = {index: labelled(own) for index, own in by_dataset.items() if len(by_dataset) > 1}
    largest = sorted(tables, key=lambda index: -data.datasets["rows"][index])[:_MOST_TILES]
    shown = {f"data set {index + 1}": tables[index] for index in sorted(largest)}

    heights = [_HEATMAP_INCHES]
    if shown:
        heights.append(_TILE_INCHES * ceil(len(shown) / _TILES_A_ROW))
    size = (WIDTH, sum(heights))
    figure, panels = subplots(len(heights), size=size, height_ratios=heights, squeeze=False)
    axes, overall = panels[0, 0], labelled(description.correlations)
    image = axes.imshow(overall, cmap=_CORRELATIONS, vmin=-1, vmax=1, aspect="auto")
    labels = [name.removeprefix("AU") for name in data.names]
    axes.set_xticks(range(len(labels)), labels, fontsize=9, rotation=90)
    axes.set_yticks(range(len(labels)), labels, fontsize=9)
    axes.set(title="All data sets", xlabel="AU", ylabel="AU")
    figure.colorbar(image, label="correlation", ticks=[-1, 0, 1])
    caption = "Correlations between AUs, over the rows that code both. Grey: uncoded, or constant."
    if shown:
        _draw_tiles(panels[1, 0], shown)
        caption += " Each data set has its AUs in the same order."
    if len(shown) < len(tables):
        caption += f" The {_MOST_TILES} largest are drawn; the CSV has them all."
    titled = {"all data sets": overall} | {f"data set {n + 1}": own for n, own in tables.items()}
    numbers = pd.concat(titled, names=["rows", "au"]).reset_index().round(4)
    section.add_figure("correlations", figure, numbers, caption)
