"""What the LTC branch says on the page."""

import re
from dataclasses import asdict

import pandas as pd

from facevoice.io.spreadsheet import write_csv
from facevoice.ltc.findings import Design, Evaluation
from facevoice.ltc.scores import Scores, confusion
from facevoice.ltc.settings import FACE_CLUSTER, LtcSettings
from facevoice.report.ltc_figures import confusion_figure, learning_figure, time_constant_figure
from facevoice.report.section import Section
from facevoice.report.wording import count, count_people, listed, percent, sentences

_FRAME_MS = 10
_FEW_PEOPLE = 30
_KEY = "classes.csv"


def percent_range(interval: list[float]) -> str:
    return f"{percent(interval[0], 1)} to {percent(interval[1], 1)}"


def _finding(model: str, scores: Scores, target: str, design: Design) -> str:
    whom = "person" if scores.n_people == 1 else "people"
    if not design.people_on_both_sides:
        whom += " whom it had never heard"
    interval = f"95% interval {percent_range(scores.accuracy_interval)}"
    verdict = "That is above chance" if scores.above_chance else "That is not clearly above chance"
    if scores.n_people == 1:
        interval, verdict = "one person gives no interval", "That compares with chance"
    return (
        f"From the voice alone, the {model.upper()} gave the right {target} for "
        f"{percent(scores.accuracy, 1)} of {scores.n_test:,} recordings of {scores.n_people:,} "
        f"{whom} ({interval}). {verdict}, which is {scores.chance:.1%}."
    )


def describe_training(settings: LtcSettings) -> str:
    """The cell and its training, for a methods paragraph."""
    schedule = {
        "constant": "",
        "exponential": f" (times {settings.decay:g} after each epoch)",
        "cosine": " (on a cosine schedule)",
    }[settings.schedule]
    extras = {
        "weight decay": settings.weight_decay,
        "dropout": settings.dropout,
        "label smoothing": settings.label_smoothing,
        "input noise": settings.noise,
        "random changes of ends and tempo up to": settings.warp,
        "gradient norms clipped at": settings.gradient_clip,
    }
    targets = "tanh-bounded" if settings.bounded else "unbounded"
    head = f"a linear head on its {settings.readout} state"
    text = ""
    if "ltc" in settings.models:
        text += (
            f"The LTC, a liquid time-constant network [@hasani2021], had {settings.hidden_size} "
            f"units with {targets} targets, time constants starting at {settings.tau_init:g}, "
            f"{count(settings.unfolds, 'solver step')} an input, and {head}. "
        )
    if "gru" in settings.models:
        text += f"The GRU [@cho2014] had {settings.hidden_size} units and {head}. "
    text += "Training minimised cross-entropy with Adam [@kingma2014] at "
    text += f"{settings.learning_rate:g}{schedule}"
    text += "".join(f", {name} {value:g}" for name, value in extras.items() if value)
    text += f", in batches of {settings.batch_size}, for at most {settings.max_epochs} epochs"
    if settings.patience:
        text += f" with a patience of {settings.patience}"
    return text + ", and the epoch with the lowest validation loss was kept."


def _epochs_kept(evaluation: Evaluation) -> str:
    epochs = listed([str(fit.best_epoch) for fit in evaluation.fits])
    by_fold = ", fold by fold," if len(evaluation.fits) > 1 else ""
    return f"For the {evaluation.model.upper()} that was{by_fold} epoch {epochs}."


def _methods(
    evaluations: list[Evaluation], settings: LtcSettings, target: str, design: Design
) -> str:
    scores, folds = evaluations[0].scores, len(evaluations[0].fits)
    left_out = count(design.clips_of_lone_classes, "recording")
    lone = f"Left out were {left_out} of a class that only one person had."
    split = (
        "Recordings were split as in the sheet."
        if design.sheet_split
        else f"Each person was tested in one of {folds} folds, stratified by class, and "
        f"{settings.validation_share:.0%} of the other people validated."
    )
    return sentences(
        f"The {target}, of {len(design.classes)} classes, was predicted from 39 MFCC features of "
        "the speech frames, standardised by the training recordings.",
        lone if design.clips_of_lone_classes else "",
        split,
        describe_training(settings),
        *map(_epochs_kept, evaluations),
        f"The test had {count(scores.n_test, 'recording')} of {count_people(scores.n_people)}. A "
        "recording's probabilities were averaged over its windows. Intervals come from 1,000 "
        "bootstrap samples of people, widened to at least the exact binomial interval "
        "[@clopper1934] with a trial for each class of each person.",
    )


def _caveats(scores: Scores, settings: LtcSettings, design: Design) -> list[str]:
    caveats = []
    if design.people_on_both_sides:
        caveats.append(
            f"The sheet's split also trains on {design.people_on_both_sides} of the "
            f"{scores.n_people} people tested, so the accuracy says nothing of new speakers."
        )
    elif scores.n_people < _FEW_PEOPLE:
        caveats.append(
            f"With {scores.n_people} people tested, the classifier can show only a strong link. "
            "An accuracy near chance does not show that there is none."
        )
    if settings.target == FACE_CLUSTER and scores.above_chance:
        caveats.append(
            "A voice can give a face cluster away through anything that the two share in this "
            "corpus, such as sex, age or the recording set-up."
        )
    return caveats


def _score_table(evaluations: list[Evaluation]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model": each.model.upper(),
            "parameters": each.learned[0].parameters,
            "accuracy": percent(each.scores.accuracy, 1),
            "95% interval": percent_range(each.scores.accuracy_interval),
            "chance": f"{each.scores.chance:.1%}",
            "balanced accuracy": percent(each.scores.balanced_accuracy, 1),
            "its 95% interval": percent_range(each.scores.balanced_accuracy_interval),
            "its chance": f"{each.scores.balanced_chance:.1%}",
        }
        for each in evaluations
    ).replace("nan% to nan%", "none")


def _shareable_classes(classes: list[str]) -> list[str]:
    """Small whole numbers, such as clusters and digits, name nobody. Any other label might."""
    if all(re.fullmatch("[0-9]{1,2}", name) for name in classes):
        return classes
    return [f"class {number}" for number in range(1, len(classes) + 1)]


def _add_figures(
    section: Section, evaluations: list[Evaluation], settings: LtcSettings, design: Design
) -> None:
    target, shown = settings.target.replace("_", " "), _shareable_classes(design.classes)
    key = ""
    if shown != design.classes:
        write_csv(pd.DataFrame({"shown": shown, "class": design.classes}), section.folder / _KEY)
        key = f" Labels may be names, so only the run's private {_KEY} says which class is which."
    for each in evaluations:
        truth, predicted = each.tested["label"].to_numpy(), each.tested["predicted"].to_numpy()
        counts = confusion(truth, predicted, len(design.classes))
        section.add_figure(
            f"confusion_{each.model}",
            *confusion_figure(counts, shown, target),
            f"Test recordings by their true {target} and the {each.model.upper()}'s answer.{key}",
        )
    section.add_figure(
        "learning_curves",
        *learning_figure({each.model: each.fits for each in evaluations}),
        "Learning curves, with a line for each network trained and a dot at the epoch kept.",
    )
    for each in evaluations:
        if each.model == "ltc":
            taus = [learned.time_constants * _FRAME_MS for learned in each.learned]
            caption = (
                "The learned time constants: how long each unit remembers while its gate is shut."
            )
            if settings.weight_decay:
                caption += " Weight decay shortens them all, whatever the data."
            drawn = time_constant_figure(taus, settings.tau_init * _FRAME_MS, "ms")
            section.add_figure("time_constants", *drawn, caption)


def describe(
    section: Section, evaluations: list[Evaluation], settings: LtcSettings, design: Design
) -> None:
    first, target = evaluations[0], settings.target.replace("_", " ")
    models = {each.model: asdict(each.scores) for each in evaluations}
    section.summary |= {**models[first.model], "target": settings.target, "models": models}
    section.details |= asdict(design)
    section.details["best_epochs"] = {
        each.model: [fit.best_epoch for fit in each.fits] for each in evaluations
    }
    for each in evaluations:
        scores = each.scores
        section.findings.append(_finding(each.model, scores, target, design))
        section.add_estimate(
            f"{each.model.upper()} accuracy", scores.accuracy, scores.accuracy_interval
        )
    if design.clips_of_lone_classes:
        section.notes.append(
            f"Left out: {count(design.clips_of_lone_classes, 'recording')} whose {target} no other "
            "person has. To learn such a class would be to recognise that person."
        )
    section.caveats += _caveats(first.scores, settings, design)
    section.methods = _methods(evaluations, settings, target, design)
    shown = "gives away" if first.scores.above_chance else "was not shown to give away"
    section.headline = f"The voice {shown} the {target}."
    _add_figures(section, evaluations, settings, design)
    section.add_table(
        "scores",
        _score_table(evaluations),
        "Chance is the share of the commonest class. Balanced accuracy counts each class alike.",
    )
