"""Everything that is decided before the DAG is built, on the submitting host alone."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field

from facevoice.corpus.entries import Corpus, LabelledSpeech
from facevoice.corpus.listing import list_corpus
from facevoice.corpus.persons import folded
from facevoice.demo.settings import SHEET
from facevoice.errors import InputError
from facevoice.io.atomic import write_whole
from facevoice.ltc.settings import FACE_CLUSTER
from facevoice.pipeline.code_digest import PACKAGE, code_digest, libraries_of
from facevoice.pipeline.compose import walk_schema
from facevoice.pipeline.file_digests import MISSING, FileDigests, digest_of
from facevoice.pipeline.overlap import check_output_folders, inputs_in
from facevoice.pipeline.record import Record, spellings
from facevoice.pipeline.recording_keys import (
    content_of,
    is_missing,
    listing_digest,
    recording_id,
    recording_key,
    shard_digest,
)
from facevoice.pipeline.schema import INPUTS, MODEL_FOLDERS, Config
from facevoice.pipeline.study import Variant, expand_study

_MOST_NOTICES = 10
_FEW_NEW_FILES = 10


class Plan(BaseModel):
    config: Config
    code: dict[str, str]
    """The digest of each step's code."""
    libraries: dict[str, dict[str, str]]
    """The versions of the libraries that each step imports."""
    forced: set[str] = set()
    """The steps that the user asks to be done again."""
    digests: dict[str, str] = {}
    """By input (`recordings`, `ava`, `au_tables`), by shard, and by each file a setting names."""
    megabytes: dict[str, float] = {}
    shards: list[int] = []
    """The shards that hold any recording."""
    left_out: dict[str, int] = {"ignored": 0}
    """How many files were not taken for recordings."""
    present_only: bool = False
    """Whether a sheet's rows are left out where their files are missing."""

    # The rest is for the start of the run, and is not frozen for its jobs.
    notices: list[str] = Field([], exclude=True)
    run: Record = Field(Record(), exclude=True)
    """This run's inputs alone."""
    record: Record = Field(Record(), exclude=True)
    """The results folder's, with this run's inputs added."""
    new_files: set[str] = Field(set(), exclude=True)
    contents: dict[str, str] = Field({}, exclude=True)
    """The content of each recording's file, by its name."""
    recording_keys: dict[str, str] = Field({}, exclude=True)
    inputs_in_results: set[str] = Field(set(), exclude=True)

    @cached_property
    def file_digests(self) -> FileDigests:
        return FileDigests(self.work / "digests.json")

    @cached_property
    def results(self) -> Path:
        return Path("results", self.config.run_name)

    @cached_property
    def work(self) -> Path:
        return self.results / "work"

    @cached_property
    def history(self) -> Path:
        """A file as old as Snakemake's records of this run, which alone tell what is stale.

        The first rules take it as input, so that all is redone where those records are lost.
        """
        return Path(".snakemake", "facevoice", self.config.run_name)

    @cached_property
    def code_link(self) -> Path:
        return self.work / "python" / "facevoice"

    @cached_property
    def variants(self) -> dict[str, Variant]:
        return expand_study(self.config)

    def source(self, key: str) -> str:
        """Where an input is: the user's own, or the demo's."""
        return str(self.config.inputs.get(key, self.work / "public" / "corpus" / key))

    def listing(self, key: str) -> str:
        """What a job is given of an input. The demo's recordings come with a sheet."""
        has_sheet = self.config.is_demo and key == "recordings"
        return f"{self.source(key)}/{SHEET}" if has_sheet else self.source(key)

    def version(self, step: str, *more: BaseModel | object) -> str:
        """A digest of a step's code and of `more`, in which a named file counts by its content."""
        parts: list[object] = [self.code[step], self.libraries[step]]
        for part in more:
            values = walk_schema(part) if isinstance(part, BaseModel) else [("", part, None)]
            parts += [self.digests.get(f"file:{value}", value) for _, value, _ in values]
        return digest_of(parts)[:16]


def _settle_shards(plan: Plan) -> int:
    if not (shards := plan.config.shards):
        gigabytes = sum(plan.megabytes.get(key, 0) for key in INPUTS) / 1000
        # A job takes a second to start, so a small input gets no more than the cores can use.
        few = min(max(os.cpu_count() or 2, 2), 8)
        shards = few if gigabytes < 0.5 else 16 if gigabytes < 20 else 64
    plan.config = plan.config.model_copy(update={"shards": shards})
    return shards


def _names(columns: str | Sequence[str] | None) -> list[str]:
    """Columns are given as a list, or as text with commas."""
    names = columns.split(",") if isinstance(columns, str) else columns or []
    return [name.strip() for name in names if name.strip()]


def _check_columns(config: Config, corpus: Corpus) -> None:
    """A misspelt column would otherwise show only after all the cleaning."""
    columns = ["file", "person", *corpus.entries[0].columns]
    for _, varied in expand_study(config).values():
        wanted = [("agreement.strata", name) for name in _names(varied.agreement.strata)]
        wanted += [("relations.covariates", name) for name in _names(varied.relations.covariates)]
        if varied.ltc.target != FACE_CLUSTER:
            wanted.append(("ltc.target", varied.ltc.target))
        for key, name in wanted:
            if folded(name) not in columns:
                raise InputError(
                    f"Config key '{key}': {config.recordings} has no column '{name}', only "
                    f"{', '.join(columns)}. Correct the name, or add the column to a sheet."
                )


def _add_recordings(plan: Plan, recordings: Path, before: Record) -> list[Path]:
    """Gives the files that are read."""
    corpus, digests = list_corpus(recordings, plan.config.person_rule), plan.file_digests
    missing = [e for e in corpus.entries if e.line and digests.file(e.path).value == MISSING]
    plan.present_only = plan.config.withdraw
    fate = "and will be left out"
    if plan.present_only:
        # Listed as missing, they would put the name of who withdraws back into the tables.
        corpus = list_corpus(recordings, plan.config.person_rule, present_only=True)
        fate = "and counts as withdrawn. Delete that row, or the next run will name it again"
    plan.notices += corpus.notices
    plan.notices += [
        f"{recordings}, line {entry.line}: {entry.file} is missing, {fate}."
        for entry in missing[:_MOST_NOTICES]
    ]
    _check_columns(plan.config, corpus)
    entries = corpus.entries
    plan.recording_keys = {entry.clip: recording_key(entry, digests) for entry in entries}
    plan.contents = {entry.file: content_of(entry, digests) for entry in entries}
    plan.digests["recordings"] = listing_digest(entries, digests)
    plan.megabytes["recordings"] = sum(digests.file(entry.path).size for entry in entries) / 1e6
    plan.left_out = {"ignored": corpus.ignored}
    if corpus.unlisted:
        plan.left_out["unlisted"] = corpus.unlisted
    plan.run.files = {content for content in plan.contents.values() if not is_missing(content)}
    plan.run.recordings = {recording_id(entry, digests) for entry in entries}
    plan.new_files = plan.run.files - before.files

    shards, count = defaultdict(list), _settle_shards(plan)
    for entry in corpus.entries:
        shards[entry.shard(count)].append(entry)
    plan.shards = sorted(shards)
    for shard, members in shards.items():
        plan.digests[str(shard)] = shard_digest(members, digests)
        plan.megabytes[str(shard)] = sum(digests.file(e.path).size for e in members) / 1e6

    if not before.paths or len(plan.new_files) > _FEW_NEW_FILES:
        from facevoice.cleaning.survey import survey  # It opens files, so only before real work.

        plan.notices.append(survey(corpus, plan.config.media))
    turns = [entry.speech.path for entry in entries if isinstance(entry.speech, LabelledSpeech)]
    return [*(entry.path for entry in entries), *turns]


def _add_named_files(plan: Plan) -> list[Path]:
    """Files that a branch's settings name, such as a checkpoint."""
    named = []
    for variant in expand_study(plan.config).values():
        for key, value, _ in walk_schema(variant.config):
            if isinstance(value, Path) and "." in key and key != "asd.store":
                if not value.exists():
                    raise InputError(f"Config key '{key}': '{value}' does not exist.")
                plan.digests[f"file:{value}"] = plan.file_digests.of(value).value
                named.append(value)
    return named


def make_plan(config: Config) -> Plan:
    steps = sorted(path.stem for path in (PACKAGE / "steps").glob("[a-z]*.py"))
    stores = {config.asd.store.expanduser().absolute()} if config.asd.store else set()
    plan = Plan(
        config=config,
        code={step: code_digest(step) for step in steps},
        libraries={step: libraries_of(step) for step in steps},
        run=Record(paths=spellings(config.inputs), stores=stores),
    )
    check_output_folders(config, plan.results)
    before = Record.read(plan.results)
    read = [path for key in (*INPUTS, *MODEL_FOLDERS) if (path := getattr(config, key))]
    read += _add_named_files(plan)
    for key in ("ava", "au_tables"):
        if folder := config.inputs.get(key):
            digest = plan.file_digests.folder(folder)
            plan.digests[key], plan.megabytes[key] = digest.value, digest.size / 1e6
    if config.recordings:
        read += _add_recordings(plan, config.recordings, before)
    else:
        count = _settle_shards(plan)
        if config.is_demo:
            plan.shards = list(range(count))
    plan.record = before.joined_by(plan.run, plan.results)
    plan.inputs_in_results = inputs_in(plan.results, read)
    if before.paths and not plan.history.exists():
        # Snakemake would not make a missing input whose outputs are there, and so trust them.
        write_whole(plan.history, "")
    return plan
