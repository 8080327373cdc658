"""Decode and clean those recordings of one shard that the store does not hold yet."""

import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from safetensors.numpy import load_file

from facevoice.cleaning.cleaner import Cleaner
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.listing import list_corpus
from facevoice.corpus.store import StoredClip, write_index
from facevoice.errors import MachineFault
from facevoice.media.faults import Fault
from facevoice.pipeline.file_digests import MISSING, FileDigests, stamp_of
from facevoice.pipeline.recording_keys import (
    changed_during_the_run,
    recording_id,
    recording_key,
    shard_digest,
)
from facevoice.progress import with_progress


def run(
    *,
    recordings: Path,
    models: Path,
    sound_models: list[Path],
    out: Path,
    shard: int,
    shards: int,
    settings: MediaSettings,
    planned: str | None,
    version: str,
    files: FileDigests,
    check_inputs: Callable[[], None],
    present_only: bool,
    is_forced: bool,
) -> list[str]:
    """`planned` is the shard's digest, and `version` that of the code and the settings."""
    corpus = list_corpus(recordings, present_only=present_only)
    entries = [entry for entry in corpus.entries if entry.shard(shards) == shard]
    stamps = {entry.path: stamp_of(entry.path) for entry in entries}
    if planned and shard_digest(entries, files) != planned:
        raise changed_during_the_run(recordings)
    stored = {e.clip: StoredClip.beside(out, recording_key(e, files), version) for e in entries}
    rows_of_file = defaultdict(list)
    for entry in entries:
        if is_forced or not stored[entry.clip].exists():
            rows_of_file[entry.path].append(entry)

    cleaner = Cleaner(models, settings, [load_file(path) for path in sound_models])
    for path in with_progress(list(rows_of_file), f"cleaning shard {shard}", "recordings"):
        is_there = files.file(path).value != MISSING
        try:
            clips = cleaner.clean_file(rows_of_file[path])
        except MachineFault:
            print(f"Stopped at {path}.", file=sys.stderr)
            raise
        for clip in clips:
            was_away = is_there and (clip.facts["reason"] or "").startswith(Fault.MISSING)
            if was_away or stamp_of(path) != stamps[path]:
                raise changed_during_the_run(path)
            check_inputs()
            stored[clip.name].write(clip, is_forced)
    write_index(out, stored)
    print(f"Decoded {len(rows_of_file)} of {len(stamps)} files.", file=sys.stderr)
    return [recording_id(entry, files) for entry in entries]
