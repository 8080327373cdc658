"""What the k-sweep says on the page."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from facevoice.clusters.blob import MAX_COMPONENTS, MAX_PEOPLE, blob_alpha
from facevoice.clusters.clustering import MODALITIES, PEOPLE_A_CLUSTER, Clustering
from facevoice.clusters.kmeans import default_restarts
from facevoice.clusters.settings import SweepSettings
from facevoice.report.band import describe_band
from facevoice.report.face_drawing import FEWEST_IN_MEAN_FACE
from facevoice.report.section import Section
from facevoice.report.sweep_figures import (
    mean_faces_figure,
    scores_figure,
    sizes_figure,
)
from facevoice.report.wording import count, count_people, score, sentences
from facevoice.stats.scaling import KEPT_VARIANCE
from facevoice.voice.band import Band

FEW_PEOPLE = 30
CRITERION_NAMES = {"silhouette": "the silhouette", "combined": "the combined score"}


def describe_other_sources(person_of: pd.Series, others: pd.DataFrame) -> list[str]:
    """A note on the faces that were left out for their landmark extractor, if any were."""
    if others.empty:
        return []
    lost = len(set(others["person"]) - set(person_of))
    return [
        f"Landmarks came from {others['source'].nunique() + 1} extractors, and pooled faces would "
        f"cluster by extractor. Only the one that covers most people was used, which leaves out "
        f"the faces in {count(len(others), 'clip')}, and {count_people(lost)} altogether."
    ]


def _most_distinct_k(clustering: Clustering) -> int:
    return int(clustering.scores["gaussian_p"].idxmin())


def _is_separated(clustering: Clustering) -> bool:
    """Whether the clusters that are used lie further apart than slices of one blob."""
    return clustering.scores.loc[clustering.k, "gaussian_p"] <= clustering.blob_alpha


def _headline(modality: str, clustering: Clustering) -> str:
    if clustering.one_blob:
        return f"{modality.capitalize()}s show no clear groups."
    if _is_separated(clustering):
        return f"{modality.capitalize()}s fall into groups."
    return f"{modality.capitalize()}s show some grouping, but not into the clusters that are used."


def _finding(modality: str, clustering: Clustering) -> str:
    silhouette, combined = clustering.choices["silhouette"], clustering.choices["combined"]
    if len(clustering.k_range) == 1:
        preference = f"only k = {silhouette} could be scored, so there was no choice to make"
    elif silhouette == combined:
        preference = f"the silhouette and the combined score both prefer k = {silhouette}"
    else:
        preference = (
            f"the scores differ: the silhouette prefers k = {silhouette}, and the combined score "
            f"k = {combined}"
        )
    used = clustering.scores.loc[clustering.k]
    fixed = ", fixed in advance" if clustering.k == clustering.asked_k else ""
    if clustering.one_blob:
        structure = (
            "No k separates them clearly better than it would one Gaussian blob, so read the "
            "clusters as slices of one blob, not as natural groups"
        )
    elif _is_separated(clustering):
        structure = "These clusters are better separated than slices of one Gaussian blob"
    else:
        structure = (
            "These clusters are not clearly better separated than slices of one Gaussian blob, "
            f"though those at k = {_most_distinct_k(clustering)} are"
        )
    if outliers := int(clustering.outliers.sum()):
        structure += (
            f". {count(outliers, 'outlier')}, unlike anyone else, shaped no cluster and "
            f"{'was' if outliers == 1 else 'were'} then put in the nearest"
        )
    return (
        f"For the {modality}s of {count_people(len(clustering.points))}, {preference}. "
        f"The analysis uses k = {clustering.k}{fixed}, with "
        f"a silhouette of {score(used['silhouette'])}. {structure}."
    )


def _range_notes(modality: str, clustering: Clustering, settings: SweepSettings) -> list[str]:
    notes, tried = [], clustering.k_range
    limited = tried[-1] < settings.k_max
    if limited:
        notes.append(
            f"The {modality}s allow k up to {tried[-1]}, not {settings.k_max}: there is at most "
            f"one cluster for every {PEOPLE_A_CLUSTER} people, or for each distinct {modality}."
        )
    for end in _ends(clustering):
        who = " and ".join(CRITERION_NAMES[by] for by, k in clustering.choices.items() if k == end)
        if end == tried[-1]:
            advice = sentences(
                "Balance tends to rise with k." if clustering.choices["combined"] == end else "",
                "A wider range might move the choice.",
                "That takes more people." if limited else "Raise sweep.k_max to see.",
            )
        elif end > 2:
            advice = "Lower sweep.k_min to see whether fewer clusters score better."
        else:
            advice = "Neither score exists for one cluster, so this does not show that two exist."
        notes.append(
            f"For {modality}s, k = {end}, the choice of {who}, is at the end of the range. {advice}"
        )
    return notes


def _ends(clustering: Clustering) -> list[int]:
    """The choices that sit at an end of the range."""
    tried = clustering.k_range
    ends = {tried[0], tried[-1]} if len(tried) > 1 else set()
    return sorted(ends & set(clustering.choices.values()))


def _silhouette_cost(clustering: Clustering) -> float:
    silhouettes = clustering.scores["silhouette"]
    return silhouettes[clustering.choices["silhouette"]] - silhouettes[clustering.k]


def _fixed_note(modality: str, clustering: Clustering) -> str:
    best, cost = clustering.choices["silhouette"], _silhouette_cost(clustering)
    lowered = ""
    if clustering.k != clustering.asked_k:
        lowered = f", and lowered to {clustering.k}, the most that these people allow"
    price = (
        f"That costs {cost:.3f} in silhouette, against "
        f"{clustering.scores.loc[best, 'silhouette']:.3f} at k = {best}."
    )
    return (
        f"For {modality}s, k was fixed at {clustering.asked_k} from outside knowledge"
        f"{lowered}. " + (price if cost > 0 else "That costs nothing in silhouette.")
    )


def _caveats(clusterings: Mapping[str, Clustering]) -> list[str]:
    caveats = []
    for modality, clustering in clusterings.items():
        clips = clustering.people.clips
        if len(clips) < FEW_PEOPLE:
            lone = int((clips == 1).sum())
            of_one_clip = f", {lone} of them from a single recording," if lone else ""
            caveats.append(
                f"The {modality}s of {len(clips)} people{of_one_clip} can show very little: one "
                "person more or less can change the clusters and the k preferred, and real groups "
                "would have to be far apart to be told from a blob."
            )
    if not all(clustering.one_blob for clustering in clusterings.values()):
        caveats.append(
            "Separation beyond a Gaussian's does not say what separates people. The recording "
            "set-up can do so too: see what explains the clusters."
        )
    return caveats


def _face_methods(settings: SweepSettings) -> str:
    if settings.face_space == "top_variance":
        return f"Faces were the {settings.top_ratios} distance ratios [@singh] that varied most."
    components = f"on principal components holding {KEPT_VARIANCE:.2%} of the variance."
    if settings.is_pose_free:
        return (
            "Faces were the coordinates of the pose-free face, whitened by a fixed covariance of "
            f"one person's face from frame to frame, {components}"
        )
    centring = "less each face's mean, " if settings.face_space == "centred_log_ratios" else ""
    return (
        f"Faces were the logarithms of the 2,278 distance ratios, {centring}standardised, "
        f"{components}"
    )


def _voice_methods(settings: SweepSettings) -> str:
    spread = " and standard deviations" if settings.voice_space == "mean_and_spread" else ""
    return f"Voices were the standardised means{spread} of MFCCs 1 to 12 during speech."


def _choice_methods(modality: str, clustering: Clustering, settings: SweepSettings) -> str:
    people, tried = len(clustering.points), clustering.k_range
    runs = settings.restarts or default_restarts(people - int(clustering.outliers.sum()))
    span = f"each k from {tried[0]} to {tried[-1]}" if len(tried) > 1 else f"k = {tried[0]}"
    text = f"For the {modality}s of {count_people(people)}, "
    text += f"the best of {runs} runs was kept for {span}"
    if clustering.asked_k:
        text += f", and the analysis used a fixed k = {clustering.k}."
    elif len(tried) > 1:
        text += f", and {CRITERION_NAMES[settings.choose_by]} chose k = {clustering.k}."
    else:
        text += ", the only k tried."
    if outliers := int(clustering.outliers.sum()):
        text += (
            f" Before that, {count(outliers, 'outlier')}, far from any two other people, had been "
            "set aside, to join the nearest cluster afterwards."
        )
    return text


def _methods(clusterings: Mapping[str, Clustering], settings: SweepSettings) -> str:
    spaces = {"face": _face_methods(settings), "voice": _voice_methods(settings)}
    sample = ""
    if max(len(each.points) for each in clusterings.values()) > MAX_PEOPLE:
        sample = f"a sample of {MAX_PEOPLE:,} people and "
    return sentences(
        "Each person was the mean of their recordings.",
        *(spaces[name] for name in clusterings),
        "People were clustered by k-means [@lloyd1982]. Each k was scored by its exact silhouette "
        "[@rousseeuw1987], its balance (the normalised entropy of the cluster sizes) and a "
        f"combined score [@singh] with a weight of {settings.balance_weight:g} on balance.",
        *(_choice_methods(name, each, settings) for name, each in clusterings.items()),
        f"Silhouettes were tested against those of {settings.gaussian_references} Gaussian samples "
        f"of the same size and covariance (on {sample}at most {MAX_COMPONENTS} principal "
        f"components), at {blob_alpha(settings.gaussian_references):.1%} and corrected for all the "
        "k tried.",
    )


def _summary(clustering: Clustering) -> dict[str, object]:
    return {
        **{f"by_{by}": k for by, k in clustering.choices.items()},
        "k": clustering.k,
        "n": len(clustering.points),
        "k_range": [clustering.k_range[0], clustering.k_range[-1]],
        "at_range_end": bool(_ends(clustering)),
        "silhouette": clustering.scores.loc[clustering.k, "silhouette"],
        "silhouette_cost": _silhouette_cost(clustering),
        "sizes": clustering.scores.loc[clustering.k, "sizes"],
        "outliers": int(clustering.outliers.sum()),
        "one_blob": clustering.one_blob,
        "most_distinct_k": _most_distinct_k(clustering),
        "blob_p_value": clustering.scores["gaussian_p"].min(),
    }


def _add_figures(
    section: Section, clusterings: Mapping[str, Clustering], shapes: np.ndarray
) -> None:
    section.add_figure(
        "scores",
        *scores_figure(clusterings),
        "Scores against k, with each score's choice ringed. The grey band holds 95% of the "
        "silhouettes that single Gaussians of the same covariance reach.",
    )
    section.add_figure(
        "sizes", *sizes_figure(clusterings), "The people in each cluster, for every k."
    )
    if faces := clusterings.get("face"):
        labels = faces.partitions[faces.k]
        if (np.bincount(labels) >= FEWEST_IN_MEAN_FACE).any():
            section.add_figure(
                "mean_faces",
                *mean_faces_figure(shapes, labels),
                f"The mean landmarks of each face cluster of {FEWEST_IN_MEAN_FACE} or more people, "
                "over the mean of those drawn in grey. Each face was first made frontal.",
            )
        else:
            section.notes.append(
                f"No mean face is drawn, as no cluster has {FEWEST_IN_MEAN_FACE} people."
            )


def describe_sweep(
    section: Section,
    clusterings: Mapping[str, Clustering],
    skipped: Mapping[str, str],
    shapes: np.ndarray,
    settings: SweepSettings,
) -> None:
    """`shapes` has the landmarks of each person whose face was clustered."""
    for modality in MODALITIES:
        if modality in skipped:
            section.summary[modality] = {"skipped": skipped[modality]}
            section.notes.append(f"{modality.capitalize()}s were skipped. {skipped[modality]}")
            continue
        clustering = clusterings[modality]
        section.summary[modality] = _summary(clustering)
        section.details[modality] = clustering.scores.reset_index().to_dict("records")
        section.findings.append(_finding(modality, clustering))
        section.notes += _range_notes(modality, clustering, settings)
        if clustering.asked_k:
            section.notes.append(_fixed_note(modality, clustering))
        silhouette = clustering.scores.loc[clustering.k, "silhouette"]
        section.add_estimate(f"{modality.capitalize()} silhouette", silhouette)
    if settings.k_reason and any(clustering.asked_k for clustering in clusterings.values()):
        section.notes.append(settings.k_reason)
    section.headline = sentences(*(_headline(*each) for each in clusterings.items()))
    section.caveats += _caveats(clusterings)
    section.methods = _methods(clusterings, settings)
    _add_figures(section, clusterings, shapes)


def describe_people_sweep(
    section: Section,
    clusterings: Mapping[str, Clustering],
    skipped: Mapping[str, str],
    shapes: np.ndarray,
    settings: SweepSettings,
    *,
    person_of: pd.Series,
    other_sources: pd.DataFrame,
    band: Band,
    in_band: pd.DataFrame,
) -> None:
    """The sweep of a corpus, with whom its extractors and its band left out."""
    section.notes += describe_other_sources(person_of, other_sources)
    describe_sweep(section, clusterings, skipped, shapes, settings)
    if "voice" in clusterings:
        describe_band(section, band, in_band)
