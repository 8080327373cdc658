"""The figures and wording of a speaker-detection model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from facevoice import plotting
from facevoice.asd.evaluation.measures import Estimate, Measures, TestedModel
from facevoice.asd.evaluation.scoring import SHIFT_SECONDS
from facevoice.asd.settings import AsdSettings
from facevoice.report.section import Section
from facevoice.report.wording import count, count_people, percent, score, sentences

_CONTROLS = {
    "muted": "audio muted",
    "swapped": "audio swapped",
    "shifted": f"audio {SHIFT_SECONDS} s late",
}
_ROWS = {
    "ap": "average precision",
    "auc": "AUC",
    "f1": "F1",
    "accuracy": "accuracy",
    "dubbing": "average precision, dubbing test",
    "correlator": "average precision of the correlator",
    **{name: f"average precision, {label}" for name, label in _CONTROLS.items()},
}
_MODELS = {
    "sync": "a light network that judges whether the mouth's landmarks and pixels are talking and "
    "whether they match the sound, trained contrastively",
    "two_tower": "CVMC's two-tower network [@cvmc2024], which reads one face crop and 3 s of MFCCs "
    "[@davis1980]",
    "transfer": "CVMC's two-tower network [@cvmc2024] on one face crop and 3 s of MFCCs "
    "[@davis1980], with VGG16's convolutions [@simonyan2014] as its visual tower",
    "correlator": "the untrained correlation of lip opening with audio energy over 1.5 s",
}
_FEW_GROUPS = 10


@dataclass(frozen=True)
class _Sample:
    """What a model was tested on."""

    frames: int
    dubbed_frames: int
    """Copies of those frames under other speech, which are scored as not speaking."""
    groups: int
    unit: str
    """`people` or `videos`."""

    def groups_in_words(self) -> str:
        return count_people(self.groups) if self.unit == "people" else count(self.groups, "video")

    def in_words(self) -> str:
        frames = f"{self.frames:,} frames of {self.groups_in_words()}"
        return f"{frames}, and a dubbed copy of each frame" if self.dubbed_frames else frames


def _with_interval(estimate: Estimate) -> str:
    value, low, high = map(score, estimate)
    if np.isnan(estimate.low):
        return f"{value} (no interval)"
    return f"{value} (95% interval {low} to {high})"


def _add_figure(section: Section, name: str, measures: Measures) -> None:
    figure, (curves, bars) = plotting.subplots(2, size=(plotting.WIDTH, 4.8), height_ratios=[2, 1])
    labels = {"ap": name, "correlator": "correlator", **_CONTROLS}
    if name == "correlator":
        del labels["correlator"]
    recall = np.linspace(0, 1, 201)
    numbers = {"recall": recall}
    for place, (key, label) in enumerate(labels.items()):
        reached, precision = measures.curves[key]
        numbers[label] = precision[np.searchsorted(reached, recall)]
        colour, (value, low, high) = plotting.PALETTE[place], measures.estimates[key]
        curves.plot(recall, numbers[label], color=colour, linewidth=2.2 if key == "ap" else 1.2)
        bars.barh(label, value, color=colour)
        bars.plot([low, high], [place, place], color="black")
    curves.axhline(measures.chance, color=plotting.GREY, linestyle=":")
    curves.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    bars.axvline(measures.chance, color=plotting.GREY, linestyle=":")
    bars.set(xlabel="Average precision", xlim=(0, 1))
    bars.invert_yaxis()
    caption = (
        "Interpolated precision against recall on the test frames. Below, in the same colours, is "
        "the area under each curve with its 95% interval. The controls keep the labels and change "
        "the audio, so a model that listens falls towards chance (dotted)."
    )
    section.add_figure("precision_recall", figure, pd.DataFrame(numbers), caption)


def _add_tables(section: Section, measures: Measures, sample: _Sample) -> None:
    chances = {"auc": 0.5, "f1": 2 * measures.chance / (1 + measures.chance)}
    chances["accuracy"] = max(measures.chance, 1 - measures.chance)
    chances["dubbing"] = measures.dubbing_chance
    rows = [
        (label, *measures.estimates[name], chances.get(name, measures.chance))
        for name, label in _ROWS.items()
    ]
    table = pd.DataFrame(rows, columns=["measure", "value", "low", "high", "chance"])
    caption = "Each measure with its 95% interval, and the best that a constant answer reaches."
    section.add_table("measures", table, caption)
    caption = "Average precision by the size of the face and by the number of faces."
    breakdown = measures.breakdown
    if sample.dubbed_frames:
        breakdown = breakdown.assign(frames=breakdown["frames"] // 2)
        caption += " Each frame was scored twice: as it is, and dubbed."
    section.add_table("breakdown", breakdown, caption)


def _beats_chance(measures: Measures) -> bool:
    return measures.estimates["ap"].low > measures.chance


def _listens(measures: Measures) -> bool:
    return measures.estimates["swapped"].high < measures.estimates["ap"].low


def _headline(measures: Measures, sample: _Sample) -> str:
    if not _beats_chance(measures):
        return "The model was not shown to tell when a face speaks."
    labels = ", judged on model-labelled frames" if sample.dubbed_frames else ""
    listening = "" if _listens(measures) else ", but was not shown to use the sound"
    return f"The model tells when a face speaks{labels}{listening}."


def _finding(name: str, measures: Measures, sample: _Sample) -> str:
    swapped = score(measures.estimates["swapped"].value)
    verdict = "tells" if _beats_chance(measures) else "is not shown to tell"
    labels = (
        "The frames are model-labelled, and cleaning chose them: the figure says how well the "
        "model agrees with cleaning and rejects dubbing, not how often it is right."
    )
    return sentences(
        f"The {name} model {verdict} when a face speaks: average precision "
        f"{_with_interval(measures.estimates['ap'])} on {sample.in_words()}, where chance is "
        f"{score(measures.chance)}.",
        labels if sample.dubbed_frames else "",
        f"With the audio swapped it falls to {swapped}."
        if _listens(measures)
        else f"With the audio swapped it reaches {swapped}, so it is not shown to listen.",
    )


def _in_words(counts: Mapping[str, int]) -> str:
    videos = "1 video" if counts["videos"] == 1 else f"{counts['videos']:,} videos"
    people = {0: "", 1: " of 1 person"}.get(counts["people"], f" of {counts['people']:,} people")
    return f"{videos}{people} ({counts['seconds'] / 60:,.1f} minutes of faces)"


def training_in_words(metadata: Mapping[str, Any]) -> str:
    """A sentence that leaves out the source's name, so that it may go into a report."""
    if not (record := metadata.get("trained_on")):
        return "The checkpoint does not record what it was trained on."
    labels = "model-labelled" if record["model_labelled"] else "annotated"
    picked = f"threshold was picked on {_in_words(record['pick'])}"
    if not metadata["parameters"]:
        return f"Its {picked}, {labels}."
    return f"It was trained on {_in_words(record['train'])}, {labels}. Its {picked}."


def _reach(model: TestedModel) -> str:
    if np.isfinite(model.look_ahead):
        return f"A score looked at most {model.look_ahead:g} s ahead."
    if model.sound_feature != "whisper":
        return "A score could draw on the whole track."
    return (
        "A hidden Markov model weighed both over the whole track, at lags of up to 0.8 s, with the "
        "sound described by the first two layers of Whisper tiny's encoder [@radford2022]."
    )


def _picking(model: TestedModel, settings: AsdSettings, unit: str) -> str:
    if settings.checkpoint:
        return "The weights and the threshold came with a checkpoint."
    share = model.metadata.get("false_alarms")
    rule = f"to mark {share:.1%} of dubbed speech" if share else "where precision meets recall"
    place = f"on {unit} held out of training"
    if settings.pick_on == "val":
        place = "on the test frames themselves"
    text = f"The threshold was set {rule}, {place}."
    if model.metadata["parameters"]:
        recipe = settings.recipe(model.metadata["model"])
        text += (
            f" Training used Adam [@kingma2014] at {recipe.learning_rate:g}, and epoch "
            f"{model.best_epoch} of at most {recipe.max_epochs} was kept for its average "
            "precision there."
        )
    return text


def _methods(model: TestedModel, settings: AsdSettings, sample: _Sample) -> str:
    name = model.metadata["model"]
    labels = "The labels came with the data."
    if sample.dubbed_frames:
        labels = (
            "The frames were model-labelled: a lone face counted as speaking wherever cleaning had "
            "kept speech for it, and as not speaking when dubbed."
        )
    return sentences(
        f"Active speakers were detected with {name}, {_MODELS[name]}.",
        _reach(model),
        "The lips' landmarks came from MediaPipe's mesh [@kartynnik2019], and speech was found "
        "with Silero VAD [@silero2021].",
        training_in_words(model.metadata),
        _picking(model, settings, sample.unit),
        f"It was tested on {sample.in_words()}, also with the sound muted, swapped, and "
        f"{SHIFT_SECONDS} s late.",
        labels,
        "Average precision is the interpolated measure of AVA ActiveSpeaker [@roth2020], with "
        f"tied scores as one step. Intervals come from resampling whole {sample.unit}.",
    )


def _split(parts: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """For the flow diagram: how many recordings, or else videos, each part of the split holds."""
    tracks = pd.concat(parts.values())
    of_recordings = bool(tracks["model_labelled"].any())

    def sources(part: pd.DataFrame) -> set[str]:
        # A recording's tracks are named by its clip, a colon and their number.
        clips = (entity.rpartition(":")[0] for entity in part["entity"])
        return set(clips if of_recordings else part["video"])

    sizes, counted = {}, set[str]()
    for name in ("val", "pick", "train", "test"):  # Picking may be done on val itself.
        sizes[name] = len(sources(parts[name]) - counted)
        counted |= sources(parts[name])
    return {"of_recordings": of_recordings, "people": tracks["person"].nunique(), "sizes": sizes}


def describe_model(
    section: Section,
    model: TestedModel,
    measures: Measures,
    parts: Mapping[str, pd.DataFrame],
    frames: pd.DataFrame,
    settings: AsdSettings,
) -> None:
    """`parts` has the tracks of each part of the split, and `frames` all that was scored."""
    name, estimates, tracks = model.metadata["model"], measures.estimates, parts["val"]
    unit = "people" if tracks["person"].notna().all() else "videos"
    filmed, picked_on = int(tracks["times_rows"].sum()), model.metadata["picked_on"]
    sample = _Sample(filmed, len(frames) - filmed, frames["group"].nunique(), unit)
    section.summary |= {key: estimates[key].value for key in ("ap", "auc", "f1", "accuracy")}
    section.summary |= {
        "ap_interval": estimates["ap"][1:],
        "chance": measures.chance,
        "controls": {key: estimates[key].value for key in _CONTROLS},
        "correlator_ap": estimates["correlator"].value,
        "dubbing_ap": estimates["dubbing"].value,
        "picked_on": picked_on,
        "n_frames": sample.frames,
        "n_dubbed_frames": sample.dubbed_frames,
        "n_videos": tracks["video"].nunique(),
        "n_groups": sample.groups,
    }
    if model.best_epoch is not None:
        section.details["best_epoch"] = model.best_epoch
    section.details |= {
        "intervals": {key: estimate[1:] for key, estimate in estimates.items()},
        "speaking_marked": measures.speaking_marked,
        "dubbed_marked": measures.dubbed_marked,
        "doubted_marked": measures.doubted_marked,
        "look_ahead": model.look_ahead,
        "parameters": model.metadata["parameters"],
        "split": _split(parts),
    }
    section.add_estimate(f"{name} average precision", estimates["ap"].value, estimates["ap"][1:])

    finding = _finding(name, measures, sample)
    if picked_on == "val" and not settings.checkpoint:
        finding += " The epoch and threshold were picked on these frames, which flatters it."
    section.headline = _headline(measures, sample)
    section.findings.append(finding)
    section.notes.append(
        "In the dubbing test, which sets speaking frames against the same faces under other "
        f"speech, average precision is {_with_interval(estimates['dubbing'])}. At its threshold "
        f"the model marks {percent(measures.speaking_marked)} of the speaking frames and "
        f"{percent(measures.dubbed_marked)} of the dubbed ones."
    )
    if doubted := int((frames["doubted"] & frames["speaking"]).sum()):
        section.notes.append(
            f"Of the speaking frames, {doubted:,} are ones that cleaning kept in doubt, with no "
            f"evidence from the lips. The model marks {percent(measures.doubted_marked)} of those."
        )
    if tracks["model_labelled"].any():
        section.caveats.append(
            "Speaker detection is model-labelled: a lone face counts as speaking wherever cleaning "
            "kept speech for it, sure or doubted, and as not speaking when dubbed. Unless the "
            "audio is vouched for, the shipped detector decided which speech was someone else's. "
            "These are no AVA figures."
        )
    if sample.groups < _FEW_GROUPS:
        section.caveats.append(
            f"Speaker detection was tested on only {sample.groups_in_words()}, so others may give "
            "other figures."
        )
    if settings.checkpoint:
        section.caveats.append(
            f"The speaker-detection figures hold only if the checkpoint never saw these {unit}."
        )
    section.methods = _methods(model, settings, sample)
    _add_figure(section, name, measures)
    _add_tables(section, measures, sample)
