"""Publishing: once a run has succeeded, its results are copied from `work/public` into place.

A published result that is no longer true moves to `outdated/`, and back if it becomes true again.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from facevoice.errors import InputError
from facevoice.io.manifest import Manifest
from facevoice.pipeline import legacy, withdrawal
from facevoice.pipeline.lineage import Lineage, Version
from facevoice.pipeline.plan import Plan
from facevoice.pipeline.receipts import DONE, RECEIPTS, Recipe, read_receipt
from facevoice.pipeline.record import MANIFEST

PUBLIC, OUTDATED = "public", "outdated"
_REVIEW = "review/"


def published_name(path: str) -> str:
    """Where an output in `work/public` appears in the results folder."""
    return path.removeprefix(f"{PUBLIC}/").removesuffix(f"/{DONE}")


class Publication:
    """What the results folder holds, set against what `work/` holds now."""

    def __init__(self, plan: Plan, is_current: Callable[[Recipe], bool]) -> None:
        self._plan, self._record = plan, plan.record
        self._manifest = Manifest(plan.results, MANIFEST)
        self._receipts = list(map(read_receipt, plan.work.glob(f"{RECEIPTS}/*.json")))
        self._latest = {path: receipt for receipt in self._receipts for path in receipt.outputs}
        self._gone = withdrawal.gone_recordings(plan)
        self._lineage = Lineage([*self._receipts, *plan.record.receipts], is_current, self._gone)

    def is_built(self, declared: str) -> bool:
        """Whether `work/` holds a job's output, and that is still true."""
        path = Path(declared).relative_to(self._plan.work).as_posix()
        if path not in self._latest or not Path(declared).exists():
            return False
        return self._lineage.is_true(Version(path, self._latest[path].outputs[path]))

    def _fresh(self, wanted: Iterable[str]) -> dict[str, str]:
        """The public outputs that are wanted, or that those were built on, with their digests."""
        work, seen = self._plan.work, set()
        inside = (Path(path) for path in wanted if Path(path).is_relative_to(work))
        waiting = [path.relative_to(work).as_posix() for path in inside]
        while waiting:
            if (path := waiting.pop()) not in seen and path in self._latest:
                seen.add(path)
                waiting += [*self._latest[path].inputs, *self._latest[path].outputs]
        public = (path for path in seen if path.startswith(f"{PUBLIC}/"))
        return {p: self._latest[p].outputs[p] for p in public if self.is_built(str(work / p))}

    def _doomed(self, published: dict[str, str]) -> set[str]:
        """What goes unreplaced: the private page if it must, and all of someone who withdraws."""
        config, doomed = self._plan.config, set()
        for path, digest in published.items():
            is_review = published_name(path).startswith(_REVIEW)
            is_unwanted = is_review and not config.review.enabled
            holds_gone = self._lineage.holds_gone(Version(path, digest))
            if is_unwanted or (holds_gone and (is_review or config.withdraw)):
                doomed.add(path)
        return doomed

    def _files_of(self, published: Iterable[str]) -> dict[str, list[str]]:
        """The recorded files of each output, whether they are in place or outdated."""
        outputs, files = {published_name(path): path for path in published}, defaultdict(list)
        for file in self._manifest.files:
            name = PurePosixPath(file.removeprefix(f"{OUTDATED}/"))
            for owner in map(str, [name, *name.parents]):
                if owner in outputs:
                    files[outputs[owner]].append(file)
        return files

    def _contents(self, path: str, digest: str) -> dict[str, str]:
        """The digest of each of an output's files, by its published name."""
        name = published_name(path)
        if not path.endswith(DONE):
            return {name: digest}
        listed = json.loads((self._plan.work / path).read_bytes())
        return {f"{name}/{file}": own for file, own in listed.items()}

    def _changes(self, fresh: dict[str, str]) -> tuple[dict[str, Path], set[str]]:
        """The files to put into the results folder, each with its source, and those that leave."""
        published, results = self._record.published | fresh, self._plan.results
        files, doomed = self._files_of(published), self._doomed(published)
        arriving, leaving = {}, set[str]()
        for path, digest in published.items():
            if path in fresh:
                contents = self._contents(path, digest)
                leaving |= set(files[path]) - set(contents)
                for name, content in contents.items():
                    if not self._manifest.seems_to_hold(name, content):
                        arriving[name] = self._plan.work / PUBLIC / name
            elif path in doomed:
                leaving.update(files[path])
            else:
                place = "" if self._lineage.is_true(Version(path, digest)) else f"{OUTDATED}/"
                for file in files[path]:
                    if (name := place + file.removeprefix(f"{OUTDATED}/")) != file:
                        leaving.add(file)
                        if self._manifest.is_ours(file):
                            arriving[name] = results / file
        return arriving, leaving

    def is_due(self, wanted: Iterable[str]) -> bool:
        """Whether there is anything to publish or to tidy, even if no job has to run."""
        plan = self._plan
        has_lost_files = plan.config.recordings and self._record.files != plan.run.files
        if plan.config.withdraw or self._record.is_legacy or has_lost_files:
            return True
        fresh = self._fresh(wanted)
        return any(self._changes(fresh)) or not fresh.items() <= self._record.published.items()

    def forecast(self) -> list[str]:
        """For a dry run: what a real one would remove."""
        doomed = set(map(published_name, self._doomed(self._record.published)))
        notices = [f"Would remove or replace: {', '.join(sorted(doomed))}."] if doomed else []
        if vanished := len(withdrawal.vanished_files(self._plan)):
            notices.append(f"Would remove the clips and previews of recordings gone: {vanished:,}.")
        return notices

    def _set_legacy_aside(self) -> None:
        for name in sorted(legacy.result_files(self._plan.results) - self._manifest.files.keys()):
            if name.startswith(_REVIEW) and not self._plan.config.review.enabled:
                (self._plan.results / name).unlink()
            else:
                self._manifest.set_aside(name)
            self._manifest.remove_empty_folders(name)

    def _put_in_place(self, arriving: dict[str, Path], leaving: set[str]) -> None:
        if in_the_way := self._plan.inputs_in_results & arriving.keys():
            raise InputError(
                f"{self._plan.results / min(in_the_way)} is an input, and lies where a result "
                "goes. Move it, and run again."
            )
        self._manifest.clear_stages()
        with self._manifest.stage() as stage:
            # Copies, since a link would let an edit reach the work that later runs build on.
            staged = {
                name: source.copy(stage / str(number))
                for number, (name, source) in enumerate(arriving.items())
            }
            if self._record.is_legacy:
                self._set_legacy_aside()
            self._manifest.update(staged, leaving)

    def publish(self, wanted: Iterable[str]) -> list[str]:
        """Gives what the user should hear of it."""
        plan, record, fresh = self._plan, self._record, self._fresh(wanted)
        published = record.published | fresh
        doomed = self._doomed(published)
        arriving, leaving = self._changes(fresh)
        # If this is cut short, what it was replacing is neither the old result nor the new.
        replaced = {path: "" for path in fresh if record.published.get(path) != fresh[path]}
        record.model_copy(update={"published": record.published | replaced}).save(plan.results)
        self._put_in_place(arriving, leaving)

        remaining = self._files_of(published)
        kept = [
            Version(path, own)
            for path, own in published.items()
            if remaining[path] or path in fresh
        ]
        notices = self._manifest.notices() + self._describe(kept, doomed)
        notices += withdrawal.tidy(plan, self._lineage, self._receipts, self._manifest)
        record.published, record.receipts = dict(kept), self._lineage.behind(kept)
        record.is_legacy = False
        if plan.config.recordings:
            record.files = plan.run.files
        if plan.config.withdraw:
            record.recordings -= self._gone
        record.save(plan.results)
        return notices

    def _describe(self, kept: list[Version], doomed: set[str]) -> list[str]:
        notices = []
        if doomed:
            notices.append(f"Removed: {', '.join(sorted(map(published_name, doomed)))}.")
        outdated = [version for version in kept if not self._lineage.is_true(version)]
        if names := sorted(published_name(version.path) for version in outdated):
            notices.append(
                f"Out of date, and kept in {self._plan.results / OUTDATED} until they are made "
                f"again: {', '.join(names)}."
            )
        holding = [published_name(own.path) for own in kept if self._lineage.holds_gone(own)]
        if holding:
            notices.append(
                f"Built on recordings that are gone: {', '.join(sorted(holding))}. If someone has "
                "withdrawn, run again with withdraw=true."
            )
        return notices
