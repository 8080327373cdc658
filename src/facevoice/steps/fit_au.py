"""Fit, validate, save and draw the model from action units to landmarks."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from facevoice.au.datasets import read_au_tables
from facevoice.au.fitting import Regression
from facevoice.au.model_file import AuModel, load_au_model, write_model
from facevoice.au.settings import AuSettings
from facevoice.au.tutorial import follow_tutorial
from facevoice.au.validation import validate
from facevoice.face.registration import read_template
from facevoice.report.au import describe
from facevoice.report.section import open_section


def run(*, au_tables: Path, out: Path, settings: AuSettings, seed: int) -> None:
    with open_section(out) as section:
        template = read_template(settings.template) if settings.template else None
        data = read_au_tables(au_tables, settings)
        result = validate(Regression(data, settings, template, seed))
        tutorial = None
        if settings.procedure == "tutorial":
            tutorial = follow_tutorial(data, settings, template, seed)
        saved = tutorial or result
        training = None
        if settings.save_training_rows:
            training = data.aus[saved.drawn], data.landmarks[saved.drawn]
        write_model(saved.model, out / "model.h5", settings.model_name, training)
        joblib.dump(saved.model.as_sklearn(), out / "model.joblib")
        _check_reloaded(saved.model, out / "model.h5")
        describe(section, data, settings, result, tutorial)


def _check_reloaded(model: AuModel, path: Path) -> None:
    aus = np.random.default_rng(0).random((100, len(model.names)))
    reloaded = load_au_model(path).predict(pd.DataFrame(aus, columns=model.names))
    if not np.allclose(reloaded, model.predict(aus), rtol=0, atol=1e-8):
        raise RuntimeError(f"{path} does not predict what the model did before it was saved.")
