"""Digests of what a corpus's recordings hold and of what its sheet says, never of where they lie.

The plan takes them, and each job takes them again: it must have read what was planned.
"""

from collections.abc import Iterable

from facevoice.corpus.entries import Entry, LabelledSpeech
from facevoice.errors import InputError
from facevoice.pipeline.file_digests import DIGEST_DIGITS, MISSING, FileDigests, digest_of

_ID_DIGITS = 16


def content_of(entry: Entry, digests: FileDigests) -> str:
    """A file that is missing or can't be opened has none, and goes by its name."""
    content = digests.file(entry.path).value
    if len(content) != DIGEST_DIGITS:
        return MISSING + digest_of([entry.file])[:_ID_DIGITS]
    return content[:_ID_DIGITS]


def recording_id(entry: Entry, digests: FileDigests) -> str:
    """What makes a recording the same from run to run: its content, and the part that is taken."""
    part = digest_of([entry.clip.removeprefix(entry.file)])
    return f"{content_of(entry, digests)}-{part[:_ID_DIGITS]}"


def content_in(recording: str) -> str:
    return recording.partition("-")[0]


def is_missing(recording: str) -> bool:
    return recording.startswith(MISSING)


def recording_key(entry: Entry, digests: FileDigests) -> str:
    """Its id, and a digest of all that cleaning reads of it. Its person is no part of that."""
    speech: object = entry.speech
    if isinstance(entry.speech, LabelledSpeech):
        # An RTTM file may hold several recordings' turns, under their names.
        names = entry.speech.path.name, entry.path.stem
        speech = entry.speech.label, digests.file(entry.speech.path).value, names
    content = digests.file(entry.path).value, entry.path.suffix.lower()
    read = digest_of([content, entry.selection, entry.keep, speech])
    return f"{recording_id(entry, digests)}-{read[:_ID_DIGITS]}"


def shard_digest(entries: Iterable[Entry], digests: FileDigests) -> str:
    return digest_of((entry.clip, recording_key(entry, digests)) for entry in entries)


def listing_digest(entries: Iterable[Entry], digests: FileDigests) -> str:
    return digest_of(
        (entry.clip, entry.person, entry.columns, entry.line, recording_key(entry, digests))
        for entry in entries
    )


def changed_during_the_run(path: object) -> InputError:
    return InputError(
        f"{path}: this changed or was away during the run. Start the run again: what was "
        "finished is kept."
    )
