"""Everything that is decided before the DAG is built, on the submitting host alone."""

import os
from collections import defaultdict
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from facevoice.errors import InputError
from facevoice.media.listing import list_corpus
from facevoice.pipeline.code_digest import PACKAGE, code_digest
from facevoice.pipeline.compose import walk_schema
from facevoice.pipeline.file_digests import FileDigests, digest_of, write_whole
from facevoice.pipeline.ownership import check_inputs, take_ownership
from facevoice.pipeline.schema import Config
from facevoice.pipeline.study import Variant, expand_study

_FROZEN = "FACEVOICE_PLAN"
_NUMERICAL = ["ai-edge-litert", "av", "numpy", "scikit-learn", "scipy", "silero-vad", "torch"]


class Plan(BaseModel):
    config: Config
    code: dict[str, str]
    """The digest of each step's code."""
    libraries: dict[str, str]
    digests: dict[str, str] = {}
    """By input (`recordings`, `ava`, `au_tables`), by shard, and by each file a setting names."""
    megabytes: dict[str, float] = {}
    shards: list[int] = []
    """The shards that hold any recording."""
    found: str = ""
    """What the recordings are, in a sentence."""

    @cached_property
    def results(self) -> Path:
        return Path("results", self.config.run_name)

    @cached_property
    def work(self) -> Path:
        return self.results / "work"

    @cached_property
    def code_link(self) -> Path:
        return self.work / "python" / "facevoice"

    @cached_property
    def variants(self) -> dict[str, Variant]:
        return expand_study(self.config)

    def source(self, key: str) -> str:
        """Where an input is: the user's own, or the demo's."""
        return str(self.config.inputs.get(key, self.results / "corpus" / key))

    def start(self) -> None:
        """Claim the results folder, and freeze this plan for the jobs that read it later."""
        take_ownership(self.work / "lock")
        marker = self.work / "inputs.json"
        write_whole(marker, check_inputs(marker, self.config.inputs))
        self.code_link.parent.mkdir(exist_ok=True)
        self.code_link.unlink(missing_ok=True)
        self.code_link.symlink_to(PACKAGE)
        text = self.model_dump_json()
        frozen = self.work / "plans" / f"{digest_of([text])}.json"
        write_whole(frozen, text)
        os.environ[_FROZEN] = str(frozen.absolute())


def frozen_plan() -> Plan:
    """The plan of the run that submitted this cluster job."""
    if _FROZEN not in os.environ:
        raise InputError(f"{_FROZEN} did not reach this job. Let the cluster pass on variables.")
    return Plan.model_validate_json(Path(os.environ[_FROZEN]).read_bytes())


def _add_recordings(plan: Plan, recordings: Path, digests: FileDigests) -> None:
    config = plan.config
    corpus = list_corpus(recordings, config.one_file_per_person)
    shards = defaultdict(list)
    for entry in corpus.entries:
        shards[entry.shard(config.shards)].append(entry)
    plan.shards = sorted(shards)
    for shard in plan.shards:
        before = digests.bytes_seen
        plan.digests[str(shard)] = digest_of((e.clip, digests.file(e.path)) for e in shards[shard])
        plan.megabytes[str(shard)] = (digests.bytes_seen - before) / 1e6
    said = [(entry.clip, entry.person, entry.columns, entry.line) for entry in corpus.entries]
    plan.digests["recordings"] = digest_of([said, corpus.ignored, *plan.digests.values()])
    plan.megabytes["recordings"] = sum(plan.megabytes.values())


def make_plan(config: Config) -> Plan:
    steps = [path.stem for path in (PACKAGE / "steps").glob("[a-z]*.py")]
    plan = Plan(
        config=config,
        code={step: code_digest(step) for step in sorted(steps)},
        libraries={name: version(name) for name in _NUMERICAL},
        shards=list(range(config.shards)) if config.is_demo else [],
    )
    for key, path in config.inputs.items():
        if plan.results.resolve().is_relative_to(path.resolve()):
            raise InputError(
                f"Config key '{key}': the results would be written inside {path}. Run from a "
                "folder outside it."
            )
    check_inputs(plan.work / "inputs.json", config.inputs)

    digests = FileDigests(plan.work / "digests.json")
    for key, path in config.inputs.items():
        before = digests.bytes_seen
        if key == "recordings":
            _add_recordings(plan, path, digests)
        else:
            plan.digests[key] = digests.folder(path)
            plan.megabytes[key] = (digests.bytes_seen - before) / 1e6
    for variant in plan.variants.values():
        for key, value, _ in walk_schema(variant.config):
            if isinstance(value, Path) and "." in key and key != "asd.store":
                if not value.exists():
                    raise InputError(f"Config key '{key}': '{value}' does not exist.")
                take = digests.folder if value.is_dir() else digests.file
                plan.digests[f"file:{value}"] = take(value)
    digests.save()
    return plan
