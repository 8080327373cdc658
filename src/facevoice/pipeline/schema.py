"""The typed schema of the whole config."""

import re
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from pydantic import Field, NonNegativeInt, ValidationInfo, field_validator

from facevoice.asd.settings import AsdSettings
from facevoice.au.settings import AuSettings
from facevoice.cleaning.settings import MediaSettings
from facevoice.clusters.settings import AgreementSettings, SweepSettings
from facevoice.corpus.persons import PersonRule
from facevoice.demo.settings import DemoSettings
from facevoice.ltc.settings import LtcSettings
from facevoice.relations.settings import RelationsSettings
from facevoice.review.settings import ReviewSettings
from facevoice.settings import Settings
from facevoice.voice.settings import FeatureSettings

INPUTS = ("recordings", "ava", "au_tables")
MODEL_FOLDERS = ("face_models", "sound_models")


class Config(Settings):
    recordings: Path | None = None
    """A folder with one subfolder per person, or a sheet."""
    ava: Path | None = None
    """A folder in AVA ActiveSpeaker format."""
    au_tables: Path | None = None
    """A folder of action unit and landmark tables."""
    experiment: str | None = None
    """A file in `config/experiment`, without its ending."""
    example: Literal["k_selection", "irregular_sampling"] | None = None
    """A worked example, which makes its own data. Set by the experiment of the same name."""
    name: str | None = None
    """The folder under `results/`. With `null`, `demo`, or the input's and experiment's names."""
    withdraw: bool = Field(False, exclude=True)
    """Confirms that the recordings that are gone were withdrawn, and removes all that was made from
    them. It holds for one run, and is never saved."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds the demo corpus, splits, permutations and weights."""
    one_file_per_person: bool = False
    """Count each file with no known person as a person of its own."""
    person_level: int | None = Field(None, ge=1, le=100)
    """Which level of folders names the person, from 1. With `null`, the top one."""
    person_pattern: str | None = None
    """A regular expression whose group finds the person in a file's name, such as `^([0-9]+)_`."""
    gpu_model: str | None = Field(None, pattern=r"^[A-Za-z0-9_.]+$")
    """The type of GPU to ask Slurm for, such as `a100`, in the jobs that use one."""
    shards: int | None = Field(None, ge=1, le=1000)
    """Jobs to split cleaning into. With `null`, 2 to 64 by the input's size."""
    face_models: Path | None = None
    """A folder with the two face models, for a machine that can't reach PyPI."""
    sound_models: Path | None = None
    """A folder with the three sound models, for a machine that is offline: see install.md."""
    seeds: tuple[NonNegativeInt, ...] = ()
    """A study: run every branch once for each of these seeds."""
    grid: dict[str, Any] = Field(default_factory=dict)
    """A study: a list of values for each of some keys. Every combination is run."""
    variants: tuple[dict[str, Any], ...] = ()
    """A study: sets of changes, each run once for every seed and combination of the grid."""

    media: MediaSettings = MediaSettings()
    review: ReviewSettings = ReviewSettings()
    features: FeatureSettings = FeatureSettings()
    sweep: SweepSettings = SweepSettings()
    agreement: AgreementSettings = AgreementSettings()
    relations: RelationsSettings = RelationsSettings()
    ltc: LtcSettings = LtcSettings()
    asd: AsdSettings = AsdSettings()
    au: AuSettings = AuSettings()
    demo: DemoSettings = DemoSettings()

    @field_validator("name")
    @classmethod
    def _one_folder(cls, name: str | None) -> str | None:
        name = name and normalize("NFC", name)
        if name is not None and not re.fullmatch(r"\w([\w .,+=@'-]{0,98}\w)?", name):
            raise ValueError("use letters, digits, spaces and . _ -, with no mark at either end")
        return name

    @field_validator(*INPUTS, *MODEL_FOLDERS, mode="before")
    @classmethod
    def _not_empty(cls, path: object) -> object:
        if path == "":
            raise ValueError("the path is empty")
        return path

    @field_validator("person_pattern")
    @classmethod
    def _one_expression(cls, pattern: str | None, info: ValidationInfo) -> str | None:
        if pattern and info.data.get("person_level"):
            raise ValueError("person_level is set too. Leave one of them out")
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"{error}. Write a regular expression, such as ^([0-9]+)_") from None
        return pattern

    @property
    def person_rule(self) -> PersonRule:
        return PersonRule(self.person_level, self.person_pattern, self.one_file_per_person)

    @property
    def inputs(self) -> dict[str, Path]:
        """The inputs that the user gave."""
        return {key: path for key in INPUTS if (path := getattr(self, key))}

    @property
    def is_demo(self) -> bool:
        return not self.inputs and not self.example

    def uses(self, source: str) -> bool:
        """Whether one of `INPUTS` exists in this run, from the user or from the demo."""
        return self.is_demo or source in self.inputs

    @property
    def run_name(self) -> str:
        if self.name:
            return self.name
        paths = [path.absolute() for path in self.inputs.values()]
        parts = [path.resolve().name if path.is_dir() else path.stem for path in paths]
        if self.is_demo and not (self.experiment or "").startswith("demo"):
            parts = ["demo"]
        joined = "_".join(dict.fromkeys(filter(None, [*parts, self.experiment or self.example])))
        return re.sub(r"[^\w.-]+", "_", normalize("NFC", joined)).strip(".-") or "run"
