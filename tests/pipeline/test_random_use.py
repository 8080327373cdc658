"""A seeded random walk through what happens to a results folder, by the real command.

The corpus is of landmark files, which need no decoding and no training. Set WALKS for more walks.
"""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from facevoice.demo.k_selection import example_faces
from tests.pipeline.running import ROOT, command, public, results_of

FACES = example_faces(0).reshape(-1, 2, 68).mT
PEOPLE = 8
CONFIGS = ["seeds=[0,1]", "", "sweep.k_max=2", "review.enabled=false", "media.max_yaw=25"]
TARGETS = ["sweep", "all", "media", "review", "features"]
STEPS = ["clean_shard", "gather_features", "render_sweep", "write_review", "record_provenance"]
FOLDERS = ["", "media", "features/shapes", "sweep", "review", "variants/seed-1", "outdated", "au"]
FAIL_A_JOB = "import os, sys\nif {step!r} in sys.orig_argv: os._exit(1)"
DIE_WHILE_PUBLISHING = """
import itertools, os, pathlib
move, calls = pathlib.Path.move, itertools.count()
pathlib.Path.move = lambda *paths: os._exit(9) if next(calls) == {moves} else move(*paths)
"""
some, one_of = st.integers(0, 1000), st.sampled_from
DEEDS = {
    "edit_a_result": [some],
    "place_a_file": [one_of(FOLDERS)],
    "edit_the_corpus": [one_of(["replace", "add", "remove", "rename"]), some],
    "run_a_target": [one_of(CONFIGS), one_of(TARGETS)],
    "add_a_recording_and_fail": [one_of(STEPS), some],
    "add_a_recording_and_die_while_publishing": [st.integers(0, 8), some],
    "run_during_an_outage": [],
    "withdraw": [one_of(["media", "features"])],
}
DECK = [*DEEDS, *list(DEEDS)[:4]]
"""Deeds are dealt from it, so that even a few walks hold every kind."""


def pick(items, number):
    return sorted(items)[number % len(items)]


class Use(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.results = self.home / "results/in"
        self.numbers, self.config = count(), ""
        self.placed, self.edited, self.deck = {}, [], []

    def run(self, *words, folder=None, meddling=""):
        print(*words, self.config, repr(meddling))
        (self.home / "site").mkdir(exist_ok=True)
        (self.home / "site/sitecustomize.py").write_text(meddling)
        path = os.pathsep.join([str(self.home / "site"), str(ROOT / "src")])
        self.last = subprocess.run(
            command(*words, "recordings=in", settings=f"shards=2 {self.config}"),
            cwd=folder or self.home,
            env=os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert "Traceback" not in self.last.stdout, self.last.stdout[-3000:]
        return self.last.returncode

    def succeed(self, target, **options):
        """As a user would, confirm that recordings are gone if the run asks."""
        if self.run(target, **options) and "withdraw=true confirms" in self.last.stdout:
            self.run(target, "withdraw=true", **options)
        assert self.last.returncode == 0, self.last.stdout[-3000:]

    def add_recording(self, person):
        number = next(self.numbers)
        points = "\n".join(f"{x} {y}" for x, y in np.round(FACES[number * 7], 3))
        (folder := self.home / f"in/p{person}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.pts").write_text(f"version: 1\nn_points: 68\n{{\n{points}\n}}\n")

    @initialize()
    def first_run(self):
        for person in [*range(PEOPLE)] * 2:
            self.add_recording(person)
        self.succeed("all")

    @rule(data=st.data())
    def do_a_deed(self, data):
        self.deck = self.deck or list(DECK)
        self.deck.remove(deed := data.draw(one_of(self.deck)))
        getattr(self, deed)(*data.draw(st.tuples(*DEEDS[deed])))

    def edit_the_corpus(self, deed, which):
        file = pick(list(self.home.glob("in/*/*")), which)
        if deed == "rename":
            file.rename(file.with_stem(f"renamed{next(self.numbers)}"))
        if deed in ("remove", "replace"):
            file.unlink()
        if deed in ("add", "replace"):
            self.add_recording(which % PEOPLE)

    def run_a_target(self, config, goal):
        self.config = config
        self.succeed("all" if goal == "review" and "review" in config else goal)

    def withdraw(self, goal):
        assert self.run(goal, "withdraw=true") == 0, self.last.stdout[-3000:]

    def run_during_an_outage(self):
        before = public(self.results)
        away = [(own, self.home / own.name) for own in sorted(self.home.glob("in/*"))[2:]]
        for here, there in away:
            here.rename(there)
        assert self.run("media") and "have vanished" in self.last.stdout
        for here, there in away:
            there.rename(here)
        assert public(self.results) == before

    def add_a_recording_and_fail(self, step, which):
        self.add_recording(which % PEOPLE)
        before = public(self.results)
        if self.run("all", meddling=FAIL_A_JOB.format(step=step)):
            assert public(self.results) == before

    def add_a_recording_and_die_while_publishing(self, moves, which):
        self.add_recording(which % PEOPLE)
        self.run("features", meddling=DIE_WHILE_PUBLISHING.format(moves=moves))

    def place_a_file(self, folder):
        path = self.results / folder / f"mine{next(self.numbers)}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.placed[path] = path.name.encode()
        path.write_bytes(self.placed[path])

    def edit_a_result(self, which):
        unedited = [
            name for name, own in public(self.results).items() if not own.startswith(b"mine")
        ]
        self.edited.append(f"mine, edit {next(self.numbers)}".encode())
        (self.results / pick(unedited, which)).write_bytes(self.edited[-1])

    @invariant()
    def no_file_of_the_users_is_lost(self):
        assert {path: path.read_bytes() for path in self.placed} == self.placed
        assert set(self.edited) <= set(public(self.results).values())

    def ends_as_a_fresh_run(self):
        self.config = ""
        self.succeed("all")
        self.no_file_of_the_users_is_lost()
        shutil.copytree(self.home / "in", self.home / "fresh/in")
        self.succeed("all", folder=self.home / "fresh")
        fresh, ours = results_of(self.home / "fresh/results/in"), results_of(self.results)
        assert [name for name in fresh if ours.get(name) != fresh[name]] == []
        others = {name for name in ours.keys() - fresh.keys() if not ours[name].startswith(b"mine")}
        # A study's results stay beside a plain run's, or among the outdated.
        assert {name.removeprefix("outdated/").split("/")[0] for name in others} <= {
            "variants",
            "study",
        }

    def teardown(self):
        try:
            if self.results.exists():
                self.ends_as_a_fresh_run()
        finally:
            shutil.rmtree(self.home)


TestUse = Use.TestCase
TestUse.settings = settings(
    max_examples=int(os.environ.get("WALKS", 2)),
    stateful_step_count=len(DECK) + 1,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
