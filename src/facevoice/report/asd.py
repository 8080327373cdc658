"""The figures and wording of a speaker-detection model."""

import numpy as np
import pandas as pd

from facevoice import plotting
from facevoice.asd.data.training_data import training_in_words
from facevoice.asd.detector import Detector
from facevoice.asd.evaluation.measures import Estimate, Measures
from facevoice.asd.evaluation.scoring import SHIFT_SECONDS
from facevoice.asd.settings import AsdSettings
from facevoice.report.section import Section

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
    "two_tower": "CVMC's two-tower network, which reads one face crop and 3 s of MFCCs",
    "transfer": "CVMC's two-tower network with VGG16's convolutions as its visual tower",
    "correlator": "the untrained correlation of lip opening with audio energy over 1.5 s",
}
_FEW_GROUPS = 10


def _with_interval(estimate: Estimate) -> str:
    if np.isnan(estimate.low):
        return f"{estimate.value:.2f} (no interval)"
    return f"{estimate.value:.2f} (95% interval {estimate.low:.2f} to {estimate.high:.2f})"


def _add_figure(section: Section, name: str, measures: Measures) -> None:
    figure, (curves, bars) = plotting.subplots(1, 2, size=(8.4, 3.4))
    labels = {"ap": name, "correlator": "correlator", **_CONTROLS}
    if name == "correlator":
        del labels["correlator"]
    recall = np.linspace(0, 1, 201)
    numbers = {"recall": recall}
    for place, (key, label) in enumerate(labels.items()):
        reached, precision = measures.rankings[key].curve()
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
        "Interpolated precision against recall on the val split, and the area under each curve "
        "with its 95% interval. The controls keep the labels and change the audio, so a model "
        "that listens falls towards chance (dotted)."
    )
    section.add_figure("precision_recall", figure, pd.DataFrame(numbers), caption)


def _add_tables(section: Section, measures: Measures) -> None:
    chances = {"auc": 0.5, "f1": 2 * measures.chance / (1 + measures.chance)}
    chances["accuracy"] = max(measures.chance, 1 - measures.chance)
    chances["dubbing"] = measures.dubbing_chance
    rows = [
        (label, *measures.estimates[name], chances.get(name, measures.chance))
        for name, label in _ROWS.items()
    ]
    table = pd.DataFrame(rows, columns=["measure", "value", "low", "high", "chance"])
    caption = "Each measure with its 95% interval, and the best that a constant answer reaches."
    section.add_table("measures", table.round(4), caption)
    caption = "Average precision by the size of the face and by the number of faces."
    section.add_table("breakdown", measures.breakdown.round(4), caption)


def _finding(name: str, measures: Measures, sample: str) -> str:
    ap, swapped = measures.estimates["ap"], measures.estimates["swapped"]
    if ap.low > measures.chance:
        verdict = "tells when a face speaks"
    else:
        verdict = "is not shown to tell when a face speaks"
    listens = (
        f"With the audio swapped it falls to {swapped.value:.2f}"
        if swapped.high < ap.low
        else f"With the audio swapped it reaches {swapped.value:.2f}, so it is not shown to listen"
    )
    return (
        f"The {name} model {verdict}: average precision {_with_interval(ap)} on {sample}, where "
        f"chance is {measures.chance:.2f}. {listens}."
    )


def _methods(detector: Detector, settings: AsdSettings, unit: str) -> str:
    name, share = detector.metadata["model"], detector.metadata.get("false_alarms")
    rule = f"marking {share:.1%} of dubbed speech" if share else "where precision meets recall"
    if settings.checkpoint:
        picked = "came with the checkpoint"
    elif settings.pick_on == "val":
        picked = "were picked on the val split itself"
    else:
        picked = f"were picked on {unit} held out of the train split"
    reach = f"A score looked at most {detector.look_ahead:g} s ahead."
    if np.isinf(detector.look_ahead):
        reach = (
            "A hidden Markov model weighed both over the whole track, at lags of up to 0.8 s, with "
            "the sound described by the first two layers of Whisper tiny's encoder."
        )
    return (
        f"Active speakers were detected with {name}, {_MODELS[name]}. {reach} "
        f"{training_in_words(detector.metadata)} The epoch (by average precision, where there is "
        f"training) and the threshold ({rule}) {picked}. "
        "Average precision is the interpolated measure of AVA ActiveSpeaker (Roth et al.), with "
        f"tied scores as one step. Intervals come from resampling whole {unit}."
    )


def describe_model(
    section: Section,
    detector: Detector,
    measures: Measures,
    tracks: pd.DataFrame,
    frames: pd.DataFrame,
    settings: AsdSettings,
) -> None:
    name, estimates = detector.metadata["model"], measures.estimates
    unit = "people" if tracks["person"].notna().all() else "videos"
    groups, picked_on = frames["group"].nunique(), detector.metadata["picked_on"]
    section.summary |= {key: estimates[key].value for key in ("ap", "auc", "f1", "accuracy")}
    section.summary |= {
        "chance": measures.chance,
        "controls": {key: estimates[key].value for key in _CONTROLS},
        "correlator_ap": estimates["correlator"].value,
        "dubbing_ap": estimates["dubbing"].value,
        "picked_on": picked_on,
        "n_frames": len(frames),
        "n_videos": tracks["video"].nunique(),
    }
    section.details |= {
        "intervals": {key: estimate[1:] for key, estimate in estimates.items()},
        "speaking_marked": measures.speaking_marked,
        "dubbed_marked": measures.dubbed_marked,
        "doubted_marked": measures.doubted_marked,
        "look_ahead": detector.look_ahead,
        "parameters": detector.metadata["parameters"],
    }
    section.add_estimate(f"{name} average precision", estimates["ap"].value, estimates["ap"][1:])

    counted = (
        {"people": "1 person", "videos": "1 video"}[unit] if groups == 1 else f"{groups} {unit}"
    )
    finding = _finding(name, measures, f"{len(frames):,} frames of {counted}")
    if picked_on == "val" and not settings.checkpoint:
        finding += " The epoch and threshold were picked on these frames, which flatters it."
    section.findings.append(finding)
    section.notes.append(
        "In the dubbing test, which sets speaking frames against the same faces under other "
        f"speech, average precision is {_with_interval(estimates['dubbing'])}. At its threshold "
        f"the model marks {measures.speaking_marked:.0%} of the speaking frames and "
        f"{measures.dubbed_marked:.0%} of the dubbed ones."
    )
    if doubted := int((frames["doubted"] & frames["speaking"]).sum()):
        section.notes.append(
            f"Of the speaking frames, {doubted:,} are ones that cleaning kept in doubt, with no "
            f"evidence from the lips. The model marks {measures.doubted_marked:.0%} of those."
        )
    if tracks["model_labelled"].any():
        section.caveats.append(
            "Speaker detection is model-labelled: a lone face counts as speaking wherever cleaning "
            "kept speech for it, sure or doubted, and as not speaking when dubbed. Unless the "
            "audio is vouched for, the shipped detector decided which speech was someone else's. "
            "These are no AVA figures."
        )
    if groups < _FEW_GROUPS:
        section.caveats.append(
            f"Speaker detection was tested on only {counted}, so others may give other figures."
        )
    if settings.checkpoint:
        section.caveats.append(
            f"The speaker-detection figures hold only if the checkpoint never saw these {unit}."
        )
    section.methods = _methods(detector, settings, unit)
    _add_figure(section, name, measures)
    _add_tables(section, measures)
