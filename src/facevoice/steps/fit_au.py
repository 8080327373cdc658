"""Fit, validate, save and draw the model from action units to landmarks."""

from collections.abc import Iterable
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from facevoice.au.datasets import read_au_tables
from facevoice.au.description import TablesRead, describe_aus
from facevoice.au.model_file import AuModel, load_au_model, write_model
from facevoice.au.products import Products
from facevoice.au.settings import AuSettings
from facevoice.au.tutorial import TutorialFit, follow_tutorial, tutorial_settings
from facevoice.au.validation import validate
from facevoice.corpus.persons import PersonRule
from facevoice.face.registration import read_template
from facevoice.io.findings import open_findings


def run(
    *, au_tables: Path, out: Path, settings: AuSettings, seed: int, rule: PersonRule | None = None
) -> None:
    rule = rule or PersonRule()
    with open_findings(out) as findings:
        template = read_template(settings.template) if settings.template else None
        data = read_au_tables(au_tables, settings, rule, scratch=out)
        products = Products(data, settings, template, seed)
        result = validate(products, seed)
        tutorial = None
        if settings.procedure == "tutorial":
            its_settings = tutorial_settings(settings)
            every_frame = read_au_tables(au_tables, its_settings, rule, scratch=out)
            verdicts = dict(zip(data.names, result.evidence.verdicts, strict=True))
            tutorial = follow_tutorial(every_frame, its_settings, template, seed, verdicts)
        model = (tutorial or result).model
        training = _training_rows(products, tutorial) if settings.save_training_rows else ()
        write_model(model, out / "model.h5", settings.model_name, training)
        joblib.dump(model.as_sklearn(), out / "model.joblib")
        _check_reloaded(model, out / "model.h5")
        findings.update(
            data=TablesRead.of(data),
            description=describe_aus(data, settings.threshold),
            settings=settings,
            result=result,
            tutorial=tutorial,
        )


def _training_rows(
    products: Products, tutorial: TutorialFit | None
) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    if tutorial:
        return [(tutorial.aus, tutorial.landmarks)]
    return ((frames.aus, products.registered(frames)) for _, frames in products.data.chunks())


def _check_reloaded(model: AuModel, path: Path) -> None:
    aus = np.random.default_rng(0).random((100, len(model.names)))
    reloaded = load_au_model(path).predict(pd.DataFrame(aus, columns=model.names))
    if not np.allclose(reloaded, model.predict(aus), rtol=0, atol=1e-8):
        raise RuntimeError(f"{path} does not predict what the model did before it was saved.")
