"""The methods paragraph of the action-unit branch, which tells only of what ran."""

from facevoice.au.description import TablesRead
from facevoice.au.people import Groups
from facevoice.au.settings import AuSettings
from facevoice.au.tutorial import TutorialFit
from facevoice.au.validation import Validated

_REGISTRATIONS = {
    "similarity": "Faces were shifted, rotated and scaled to match at the nose and eye corners.",
    "affine": "Faces were aligned by an affine fit on all 68 points.",
    "none": "Faces were left in the tables' coordinates.",
}


def groups_in_words(groups: Groups) -> str:
    """What the folds kept whole, as in `12 people and 10 blocks of rows`."""
    kinds = [
        (groups.named, "person", "people"),
        (groups.by_shape, "group of like faces", "groups of like faces"),
        (groups.recordings, "recording", "recordings of one person"),
        (groups.blocks, "block of rows", "blocks of rows"),
    ]
    return " and ".join(
        f"{count:,} {one if count == 1 else many}" for count, one, many in kinds if count
    )


def methods(
    data: TablesRead,
    settings: AuSettings,
    result: Validated,
    tutorial: TutorialFit | None,
    has_gaps: bool,
) -> str:
    sentences = [*_preparation(data, settings), *_fit(settings, result, has_gaps)]
    sentences.append(
        f"Validation used {result.folds} folds over {groups_in_words(result.groups)}, each kept "
        "whole. R² was pooled over all coordinates and held-out rows."
    )
    if result.has_intervals:
        sentences.append("The 95% intervals come from resampling those groups.")
    if tutorial:
        sentences.append(
            "The saved model instead follows py-feat's tutorial [@jolly; @cheong2023]: "
            "frames of any confidence and pose, uncoded AUs as zero, an affine fit, no centring, "
            f"and {len(tutorial.aus):,} rows drawn before a split into {tutorial.folds} folds."
        )
    return " ".join(sentences)


def _preparation(data: TablesRead, settings: AuSettings) -> list[str]:
    sentences = [f"The tables gave {data.rows:,} usable rows of action units and landmarks."]
    doubtful, turned = data.datasets[["low_confidence", "turned_away"]].sum()
    if doubtful:
        sentences.append(
            f"Frames with a detector's confidence below {settings.min_confidence:g} were dropped "
            f"({doubtful:,})."
        )
    if turned:
        sentences.append(
            f"Frames with the head turned by over {settings.max_yaw:g}° (yaw) or tipped by over "
            f"{settings.max_pitch:g}° (pitch) were dropped ({turned:,})."
        )
    if settings.remove_pose and settings.registration != "none":
        has_3d = data.datasets.query("rows > 0")["pose"] == "openface 3-D"
        ways = {"OpenFace's 3-D points": has_3d.any(), "a mean head's depths": not has_3d.all()}
        used = " or ".join(way for way, is_used in ways.items() if is_used)
        sentences.append(f"Each face was turned to the front, using {used}.")
    sentences.append(_REGISTRATIONS[settings.registration])
    if settings.centre:
        sentences.append("Each recording's mean was subtracted from its AUs and landmarks.")
    if settings.remove_pose:
        sentences.append("Yaw, pitch, their squares and their product were partialled out of both.")
    return sentences


def _fit(settings: AuSettings, result: Validated, has_gaps: bool) -> list[str]:
    terms = [f"{len(result.model.names)} AUs [@ekman1978] on a scale from 0 to 1"]
    if settings.scale_rows:
        terms.append("standardised within each row")
    if settings.interactions:
        terms.append("with their pairwise products")
    how = f"by partial least squares [@wold2001] with {result.components} components"
    if not settings.components:
        how = (
            "by least squares (partial least squares with all components), with a ridge penalty "
            f"chosen within the training folds ({result.penalty:.2g} on all rows)"
        )
    sentences = [f"Landmarks were regressed on {', '.join(terms)}, {how}."]
    if has_gaps:
        sentences.append("Uncoded AUs were replaced by their expectation given the coded ones.")
    return sentences
