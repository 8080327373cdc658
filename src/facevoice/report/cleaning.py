"""What cleaning kept and dropped, by reason."""

import re

import pandas as pd

from facevoice.cleaning.losses import large_losses
from facevoice.cleaning.reasons import CAUSES
from facevoice.cleaning.settings import MediaSettings
from facevoice.plotting import BLUE, ORANGE, subplots
from facevoice.report.section import Section
from facevoice.report.wording import count_people
from facevoice.voice.settings import FeatureSettings

_REASON = re.compile("(?:^|; )(" + "|".join(sorted(CAUSES, key=len, reverse=True)) + ")")
_OUTCOMES = {
    (True, True): "face and speech",
    (True, False): "face only",
    (False, True): "speech only",
    (False, False): "nothing",
}


def _counts(clips: pd.DataFrame) -> pd.DataFrame:
    """Recordings by what was kept of them and why. The details of a reason may hold names."""
    causes = [", ".join(_REASON.findall(reason)) for reason in clips["reason"].fillna("")]
    halves = list(zip(clips["has_face"], clips["has_speech"], strict=True))
    kept = pd.Categorical([_OUTCOMES[pair] for pair in halves], list(_OUTCOMES.values()))
    rows = pd.DataFrame({"kept": kept, "reason": causes})
    return rows.groupby(["kept", "reason"], observed=True).size().reset_index(name="recordings")


def _add_figure(section: Section, counts: pd.DataFrame) -> None:
    figure, axes = subplots(size=(6.4, 0.8 + 0.42 * len(counts)))
    labels = [f"{row.kept}\n({row.reason})".removesuffix("\n()") for row in counts.itertuples()]
    colours = [ORANGE if kept == "nothing" else BLUE for kept in counts["kept"]]
    axes.bar_label(axes.barh(labels, counts["recordings"], color=colours), padding=3)
    axes.invert_yaxis()
    axes.locator_params(axis="x", integer=True)
    axes.tick_params(axis="y", labelsize=9)
    axes.set(xlabel="Recordings", ylabel="Kept")
    section.add_figure("kept", figure, counts, "What was kept of each recording, and why not more.")


def _methods(media: MediaSettings, features: FeatureSettings) -> str:
    faces = (
        "Faces were found and followed with MediaPipe's detector and mesh, reduced to the 68 iBUG "
        "points; landmark files were read as given. Frames with exactly one face, turned by at "
        f"most {media.max_yaw:g}° and tipped by at most {media.max_pitch:g}°, were used. A "
        "recording's face is the median, over those frames, of each of the 2,278 distances between "
        "two points divided by the length of the nose (Singh and Singh). "
    )
    speech = "All sound was taken as speech, and duplicates were not looked for. "
    if media.clean:
        speech = (
            "Sound was brought to one level, speech was found with Silero VAD, and silence "
            f"{media.trim_db:g} dB below the loudest was trimmed. Recordings filed twice were "
            "dropped. "
        )
        speech += (
            "All speech in a video was taken as its person's. "
            if media.vouch_for_audio
            else "In videos, speech was dropped where a speaker detector found the person's lips "
            "still or out of step for a whole turn, at any lag up to 0.8 s, or where the lips gave "
            "no evidence and the voice was another's. "
        )
    return (
        f"{faces}{speech}Up to {media.max_windows} windows of up to {media.window_seconds:g} s "
        f"were taken from each recording, and described by 13 MFCCs ({features.mel_filters} "
        f"filters from {features.low_hz:g} to {features.high_hz:g} Hz, 25 ms frames every 10 ms) "
        "with their deltas and delta-deltas."
    )


def describe_cleaning(
    section: Section, clips: pd.DataFrame, media: MediaSettings, features: FeatureSettings
) -> None:
    """`section.summary` must already hold the counts of `media/result.json`."""
    counts, kept = section.summary, clips[clips["kept"]]
    people = count_people(counts["people"])
    section.warnings += large_losses(clips)
    section.findings.append(
        f"Cleaning kept {counts['kept']:,} of {counts['total']:,} recordings, from {people}; "
        f"{(kept['has_face'] & kept['has_speech']).sum():,} of them have both a face and speech."
    )
    section.notes.append(
        f"Kept: {kept['speech_seconds'].sum() / 60:,.1f} minutes of speech and "
        f"{kept['frames_usable'].sum():,} frames with a usable face. Files of other kinds, "
        f"ignored: {counts['ignored']:,}. The file dropped.csv, beside this report, names each "
        "recording that lacks something, with the cause."
    )
    other, unplaced, doubted = (
        clips[f"{whose}_speech_seconds"].sum() for whose in ("other", "unjudged", "doubted")
    )
    if other + unplaced + doubted >= 1:
        section.notes.append(
            f"Speech in videos that was left out: {other:,.0f} s as someone else's, and "
            f"{unplaced:,.0f} s in which a second voice was heard and nothing showed whose was "
            f"whose. Kept in doubt, with no evidence from the lips either way: {doubted:,.0f} s."
        )
        section.caveats.append(
            "Whose speech a video holds is model-labelled: some of a person's own is lost, and a "
            "little of others' stays."
        )
    if unknown := kept["person"].isna().sum():
        section.notes.append(
            f"Recordings with no known person, which are left out of every analysis: {unknown:,}. "
            "Put them in one subfolder a person, or name their person in a sheet; if each shows "
            "someone else, set one_file_per_person=true."
        )
    section.methods = _methods(media, features)
    _add_figure(section, _counts(clips))
