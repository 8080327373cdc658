"""Faces and voices, studied together. Names load on first use, so importing this is instant."""

import os
from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Or ONNX Runtime reports to its makers from its import on, and Lightning imports it too.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULES = {
    "InputError": "errors",
    # faces, voices and cleaning
    "ratio_features": "face.ratios",
    "select_by_variance": "face.ratios",
    "mfcc": "voice.mfcc",
    "deduplicate_frames": "cleaning.frames",
    "select_single_subject_frames": "cleaning.frames",
    "trim_silence": "cleaning.audio",
    "normalise_level": "cleaning.audio",
    "has_sufficient_speech_energy": "cleaning.audio",
    "fixed_duration_clip": "cleaning.audio",
    # clusters
    "sweep_k": "clusters.sweep",
    "select_k": "clusters.sweep",
    "cross_modal_agreement": "clusters.agreement",
    # LTC
    "LTCClassifier": "ltc.classifier",
    "load_voice_model": "ltc.voice_model",
    # active speaker detection
    "average_precision": "asd.evaluation.metrics",
    # action units
    "fit_pls": "au.pls",
    "load_au_model": "au.model_file",
}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'facevoice' has no attribute {name!r}")
    return getattr(import_module(f"facevoice.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
