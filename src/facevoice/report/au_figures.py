"""Figures of the action-unit branch. Data sets are numbered, since their names are file names."""

import numpy as np
import pandas as pd
from matplotlib import colormaps

from facevoice.au.datasets import AuData
from facevoice.au.drawing import EXPRESSIONS, gallery
from facevoice.au.model_file import AuModel
from facevoice.au.names import MEANINGS
from facevoice.au.validation import Validated
from facevoice.io.parquet import LANDMARK_COLUMNS
from facevoice.plotting import BLUE, DIVERGING, GREY, ORANGE, subplots
from facevoice.report.section import Section

_MOST_HEATMAPS = 11


def add_galleries(section: Section, model: AuModel) -> None:
    alone = dict(zip(model.names, np.eye(len(model.names)), strict=True))
    faces = {"neutral": np.zeros(len(alone))}
    faces |= {f"{au}\n{MEANINGS.get(au, '')}": vector for au, vector in alone.items()}
    caption = "Each AU alone at its fullest, over the neutral face in grey. Arrows are to scale."
    _add_gallery(section, "gallery", model, faces, 5, caption)
    faces = {}
    for expression, wanted in EXPRESSIONS.items():
        if 2 * len(aus := [au for au in wanted if au in alone]) > len(wanted):
            title = f"{expression}\nAU {' '.join(str(int(au[2:])) for au in aus)}"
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
    section.add_figure(name, gallery(model, faces, columns), numbers.round(3), caption)


def add_components(section: Section, result: Validated) -> None:
    counts = np.arange(1, len(result.r2_by_components) + 1)
    figure, axes = subplots(size=(6.4, 2.6))
    axes.plot(counts, result.r2_by_components, ".-", color=BLUE, label="PLS")
    axes.axhline(result.mean_face.r2, color=GREY, linestyle=":", label="mean face")
    axes.axvline(result.components, color=ORANGE, linestyle="--", label="final model")
    axes.set(xlabel="components", ylabel="R² on held-out folds")
    axes.locator_params("x", integer=True)
    axes.legend()
    section.add_figure(
        "components",
        figure,
        pd.DataFrame({"components": counts, "r2": result.r2_by_components}),
        "Validation over every number of components. The peak flatters the model, so the test R² "
        "comes from numbers chosen without the test fold.",
    )


def add_occurrence(section: Section, data: AuData, occurs: np.ndarray, drawn: np.ndarray) -> None:
    occurs = np.column_stack([occurs, ~occurs.any(axis=1)])
    coded = np.column_stack([~np.isnan(data.aus), np.ones(len(occurs), bool)])
    numbers = pd.DataFrame({"au": [*data.names, "none"]})
    figure, axes = subplots(size=(6.4, 2.8))
    places = np.arange(len(numbers))
    for stage, rows, shift in (("before", slice(None), -0.2), ("after", drawn, 0.2)):
        count, of = occurs[rows].sum(axis=0), coded[rows].sum(axis=0)
        numbers[f"coded_{stage}"], numbers[f"occurs_{stage}"] = of, count
        axes.bar(places + shift, 100 * count / np.maximum(of, 1), 0.4, label=f"{stage} balancing")
    axes.set_xticks(places, [name.removeprefix("AU") for name in numbers["au"]], fontsize=8)
    axes.set(xlabel="AU", ylabel="% of the rows that code it")
    figure.legend(loc="outside upper center", ncols=2)
    caption = "How often each AU occurs, in all rows and in those that the final model trains on."
    section.add_figure("occurrence", figure, numbers, caption)


def add_correlations(section: Section, data: AuData) -> None:
    """All heatmaps are tiles of one image, which draws ten times as fast as axes of their own."""
    sizes = data.datasets["rows"].to_numpy()
    subsets = {"all data sets": data.aus} | {
        f"data set {index + 1}": data.aus[data.dataset == index]
        for index in np.flatnonzero((sizes > 1) & (len(sizes) > 1))
    }
    tables = {title: pd.DataFrame(aus, columns=data.names).corr() for title, aus in subsets.items()}
    largest = sorted(subsets, key=lambda title: -len(subsets[title]))[: 1 + _MOST_HEATMAPS]
    shown = [title for title in subsets if title in largest]
    count, columns = len(data.names), min(len(shown), 2 if len(shown) <= 4 else 3)
    step, rows = count + max(count // 5, 1), -(-len(shown) // columns)
    colours = colormaps[DIVERGING].with_extremes(bad="#bbbbbb")
    tiles = np.ones((rows * step, columns * step, 4))
    figure, axes = subplots(size=(6.4, 0.4 + 5.4 * rows / columns))
    for index, title in enumerate(shown):
        top, left = np.array(divmod(index, columns)) * step + (step - count, 0)
        tiles[top : top + count, left : left + count] = colours((tables[title].to_numpy() + 1) / 2)
        axes.text(left - 0.5, top - 0.8, title, fontsize=9)
    image = axes.imshow(tiles, cmap=colours, vmin=-1, vmax=1, interpolation="none")
    labels = [name.removeprefix("AU") for name in data.names]
    small = {"fontsize": min(9, 250 / columns / step)}
    for place in range(count * columns):
        axes.text(place // count * step + place % count, rows * step, labels[place % count],
                  ha="center", va="top", **small)  # fmt: skip
    for place in range(count * rows):
        axes.text(-1, (place // count + 1) * step - count + place % count, labels[place % count],
                  ha="right", va="center", **small)  # fmt: skip
    axes.set_axis_off()
    figure.colorbar(image, shrink=0.6, label="correlation", ticks=[-1, 0, 1])
    caption = "Correlations between AUs, over the rows that code both. Grey: uncoded, or constant."
    if len(shown) < len(subsets):
        caption += f" The {_MOST_HEATMAPS} largest data sets are drawn; the CSV has them all."
    numbers = pd.concat(tables, names=["rows", "au"]).reset_index().round(4)
    section.add_figure("correlations", figure, numbers, caption)
