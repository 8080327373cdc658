"""Recordings that have left the corpus: what goes with them, and what goes with `withdraw=true`."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from facevoice.asd.data.part_sources import parts_by_recordings
from facevoice.corpus.store import strays
from facevoice.errors import InputError
from facevoice.io.manifest import SET_ASIDE, Manifest, some_of
from facevoice.pipeline.lineage import Lineage
from facevoice.pipeline.plan import Plan
from facevoice.pipeline.receipts import Receipt, receipt_path, stands_for
from facevoice.pipeline.recording_keys import content_in, is_missing

_MOST_VANISHED, _MOST_VANISHED_SHARE = 2, 0.2
_JOB_FOLDERS = ["public", "data", "media", "features", "previews", "scratch"]
_LEGACY_FOLDERS = ["memo", "asd", "variants", "tracks"]
_SNAKEMAKE_LOGS = ["log/*.log", "slurm_logs/**/*.log"]


def gone_recordings(plan: Plan) -> set[str]:
    """A row whose file is missing holds only a name, which counts when someone withdraws."""
    if not plan.config.recordings:
        return set()
    gone = plan.record.recordings - plan.run.recordings
    return {recording for recording in gone if plan.config.withdraw or not is_missing(recording)}


def vanished_files(plan: Plan) -> set[str]:
    return plan.record.files - plan.run.files if plan.config.recordings else set()


def refuse_an_outage(plan: Plan) -> None:
    """Many recordings that vanish at once are more likely on a disk that is away."""
    vanished = len(vanished_files(plan))
    before = vanished + len(plan.run.files - plan.new_files)
    is_many = vanished > max(_MOST_VANISHED, _MOST_VANISHED_SHARE * before)
    if is_many and not plan.config.withdraw:
        raise InputError(
            f"{vanished:,} of the {before:,} recordings of the last run have vanished from "
            f"{plan.config.recordings}, so nothing was changed. If a disk is away, bring it back. "
            "If they are meant to be gone, withdraw=true confirms it, and removes all that was "
            "made from them. Add --dry-run to that to see what it would remove."
        )


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _files_in(folder: Path) -> list[Path]:
    return [top / name for top, _, names in folder.walk() for name in names]


def _undo(work: Path, receipt: Receipt) -> None:
    _remove(stands_for(work / output) for output in receipt.outputs)
    receipt_path(work, receipt.outputs).unlink(missing_ok=True)


def _remove_unfinished(work: Path, folders: list[str], receipts: list[Receipt]) -> None:
    """Nothing tells whom a failed job's files hold, or those of an earlier release."""
    finished = {stands_for(work / output) for receipt in receipts for output in receipt.outputs}
    files = (file for folder in folders for file in _files_in(work / folder))
    files = (file for file in files if not file.is_symlink())  # Those lead into the track store.
    _remove(file for file in files if finished.isdisjoint([file, *file.parents]))


def _remove_logs(plan: Plan) -> None:
    """The jobs' own, and those of Snakemake's that are about this results folder."""
    logs = plan.results / "logs"
    for step in plan.code:
        _remove([*logs.rglob(f"{step}.log"), *logs.rglob(f"{step}/*.log")])
    mark = os.fsencode(f"{plan.results}/")
    found = (log for pattern in _SNAKEMAKE_LOGS for log in Path(".snakemake").glob(pattern))
    _remove(log for log in found if mark in log.read_bytes())


def _remove_tracks(plan: Plan, gone: set[str]) -> list[str]:
    """The speaker detector's store. Gives the shared parts that don't say whom they hold."""
    own, unknown = plan.work / "stores", []
    for store in [own, *plan.record.stores]:
        for part, recordings in parts_by_recordings(store):
            if recordings is None and store != own:
                unknown.append(str(part))
            elif recordings is None or not gone.isdisjoint(recordings):
                shutil.rmtree(part)
    return unknown


def _not_ours(plan: Plan, manifest: Manifest) -> list[str]:
    tops = [path for path in plan.results.glob("[!.]*") if path != plan.work]
    files = []
    for top in tops:
        is_named_whole = not top.is_dir() or top.name.startswith(SET_ASIDE)
        files += [top] if is_named_whole else _files_in(top)
    names = {file.relative_to(plan.results).as_posix(): str(file) for file in files}
    return [file for name, file in names.items() if not manifest.is_ours(name)]


def _withdraw(plan: Plan, manifest: Manifest) -> list[str]:
    gone = gone_recordings(plan)
    _remove_logs(plan)
    others = sorted(_remove_tracks(plan, gone) + _not_ours(plan, manifest))
    contents = {content_in(recording) for recording in gone}
    shared = {file for file, content in plan.contents.items() if content in contents}
    notices = ["Nothing that facevoice recorded writing holds a recording that is gone."]
    if others:
        notices.append("These are edited or not recorded, so they stay, and may hold one:")
        notices += [f"  {file}" for file in others]
    if shared:
        notices.append(
            f"These recordings stay for someone else, and may show or play who has withdrawn: "
            f"{some_of(shared)}. Take out their other rows too, or give those a start and an end."
        )
    return notices


def tidy(plan: Plan, lineage: Lineage, receipts: list[Receipt], manifest: Manifest) -> list[str]:
    """Clear `work/` after a run that succeeded. Gives what the user should hear of it."""
    work, withdraws = plan.work, plan.config.withdraw
    if plan.config.recordings:
        _remove(strays(work, plan.recording_keys))
    kept = []
    for receipt in receipts:
        if (withdraws or receipt.recipe.step == "write_review") and lineage.read_gone(receipt):
            _undo(work, receipt)
        else:
            kept.append(receipt)
    if plan.record.is_legacy:
        _remove_unfinished(work, _JOB_FOLDERS + _LEGACY_FOLDERS, kept)
    elif withdraws:
        _remove_unfinished(work, _JOB_FOLDERS, kept)
    return _withdraw(plan, manifest) if withdraws else []
