"""facevoice as users install it: in a new environment, outside the checkout, with no model cached.

`make test-newest` and `make test-lowest` run these. The git URL gives the last commit.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
from packaging.requirements import Requirement

from tests.pipeline.running import ROOT

LIBRARIES = os.environ.get("TEST_LIBRARIES")
pytestmark = pytest.mark.skipif(
    not LIBRARIES, reason="installs all libraries anew: make test-newest, make test-lowest"
)
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def lower_bounds(lines):
    return {
        requirement.name: next(s.version for s in requirement.specifier if s.operator == ">=")
        for requirement in map(Requirement, lines)
    }


def check(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout + done.stderr


class Installed:
    def __init__(self, home, source):
        self.home, self.source = home, source
        self.python = home / "venv/bin/python"
        check(os.environ["TEST_PYTHON"], "-m", "venv", home / "venv")

    def install(self, extra, *needs):
        """At the lowest end, each of `needs` and of the extra is held to its lower bound."""
        needs = [*needs, *PROJECT["optional-dependencies"][extra]]
        held = lower_bounds(needs) if LIBRARIES == "lowest" else {}
        wanted = [f"facevoice[{extra}] @ {self.source}", *map("==".join, held.items())]
        if os.environ.get("INSTALLER") == "uv":
            check(sys.executable, "-m", "uv", "pip", "install", "--python", self.python, *wanted)
        else:
            check(self.python, "-m", "pip", "install", *wanted)

    def run(self, *words):
        # Only a first run converts the models, so a full cache would hide its faults.
        caches = {"XDG_CACHE_HOME": str(self.home / "cache"), "HF_HOME": str(self.home / "hub")}
        command = self.home / "venv/bin/facevoice"
        return check(command, *words, cwd=self.home, env=os.environ | caches)

    def report(self, name):
        """The summary of a run that has reached its report."""
        results = self.home / "results" / name
        assert "</html>" in (results / "report.html").read_text()
        return json.loads((results / "summary.json").read_text())


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    source = ROOT.as_uri().replace("file://", "git+file://localhost")  # Older pips need a host.
    if request.param == "wheel":
        check(sys.executable, "-m", "build", "--no-isolation", "--outdir", home, ROOT)
        source = next(home.glob("*.whl")).as_uri()
    environment = Installed(home, source)
    try:
        environment.install("subtitles", *PROJECT["dependencies"])
        yield environment
    finally:
        shutil.rmtree(home / "venv")  # It takes 7 GB.


def test_one_clip_gives_features(installed, shared_data):
    (person := installed.home / "one/a").mkdir(parents=True)
    shutil.copy(shared_data / "awkward/plain.mp4", person)
    installed.run("run", "features", "--cores=2", "--config", "recordings=one", "name=one")
    results = installed.home / "results/one"
    (clip,) = pd.read_parquet(results / "media/clips.parquet").itertuples()
    assert clip.has_face and clip.speech_seconds == pytest.approx(4.6, abs=0.5)
    assert len(pd.read_parquet(results / "features/ratios")) == 1
    assert len(pd.read_parquet(results / "features/mfcc"))


def test_one_clip_gives_speakers_and_subtitles(installed, shared_data):
    clip = shared_data / "awkward/one_word_answer.mp4"
    installed.run("detect", clip, "--out", "talk", "--subtitles")
    words = pd.read_csv(installed.home / "talk/transcript.csv")
    assert words["word"].iloc[-1].lower().startswith("now")
    assert words["speaker"].tolist() == ["track0"] * (len(words) - 1) + ["track1"]
    assert (installed.home / "talk/annotated.mp4").stat().st_size


def test_one_clip_with_badly_encoded_tags(installed, tagged_in_latin_1):
    installed.run("detect", tagged_in_latin_1, "--out", "tagged", "--no-video")
    (speaker,) = pd.read_csv(installed.home / "tagged/speakers.csv").itertuples()
    assert speaker.turns and speaker.seconds_in_view == pytest.approx(8, abs=0.1)


def test_the_demo(installed):
    installed.run("run", "--cores=2")
    summary = installed.report("demo")
    assert summary["clips"]["people"] == 48
    assert summary["asd"]["sync"]["ap"] > 0.9


def test_twenty_real_people(installed, shared_data):
    for person in sorted((shared_data / "wild").glob("p*/"))[:20]:
        shutil.copytree(
            person, installed.home / "wild" / person.name, copy_function=shutil.copyfile
        )
    installed.run("run", "--cores=2", "--config", "recordings=wild", "name=wild")
    assert installed.report("wild")["clips"]["people"] == 20


def test_the_slurm_extra(installed):
    """Last, since the plugin needs a newer NumPy than the lowest."""
    installed.install("slurm")
    printed = installed.run("run", "--profile", "slurm", "--dry-run", "--config", "name=slurm")
    assert "tasks_per_gpu=0" in printed
