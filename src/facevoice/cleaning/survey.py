"""What a corpus holds, and roughly what cleaning it will cost, from its files' headers."""

from contextlib import suppress

import numpy as np

from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.entries import Corpus, Entry
from facevoice.media.container import pixels_of
from facevoice.media.decode import Recording
from facevoice.media.faults import UnusableFile

_MOST_OPENED = 100
_MOST_BYTES_READ = 20 << 20
# Seconds of one core, measured with `python -m benchmarks.media`.
_A_FILE, _A_SECOND_HEARD, _A_SECOND_WATCHED, _A_MEGAPIXEL_SECOND = 0.02, 0.004, 0.035, 0.08
# Bytes for each second kept: sound and features, and the faces with their track store.
_SOUND_BYTES, _FACE_BYTES = 1e5, 5e5


def _costs(entry: Entry, most_seconds: float) -> tuple[float, float, float]:
    """A recording's length, the time to clean it, and the bytes that it leaves."""
    if entry.kind == "stream":
        with suppress(UnusableFile), Recording(entry.path) as recording:
            # Only a pass over an MPEG stream tells its length if its clock jumps.
            is_small = entry.path.stat().st_size < _MOST_BYTES_READ
            duration = recording.duration if is_small else recording.declared_duration
            end = min(entry.selection.end or np.inf, duration)
            length = max(end - (entry.selection.start or 0), 0)
            kept, seconds = min(length, most_seconds), _A_FILE + _A_SECOND_HEARD * length
            if video := recording.video_stream:
                megapixels = pixels_of(video) / 1e6
                seconds += kept * (_A_SECOND_WATCHED + _A_MEGAPIXEL_SECOND * megapixels)
            return length, seconds, kept * (_SOUND_BYTES + _FACE_BYTES * bool(video))
    return 0, _A_FILE, _SOUND_BYTES


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} hours" if seconds >= 3600 else f"{seconds / 60:.1f} minutes"


def survey(corpus: Corpus, settings: MediaSettings) -> str:
    entries = corpus.entries
    drawn = np.random.default_rng(0).permutation(len(entries))[:_MOST_OPENED]
    most_seconds = settings.max_windows * settings.window_seconds
    costs = [_costs(entries[index], most_seconds) for index in drawn]
    length, seconds, size = np.mean(costs, axis=0) * len(entries)
    people = len({entry.person for entry in entries} - {None})
    return (
        f"Found {len(entries):,} recordings of {people:,} people, about {_duration(length)} in "
        f"all, and {corpus.ignored:,} other files. Cleaning them all takes roughly "
        f"{_duration(seconds)} of one core, and about {max(size / 1e9, 0.1):,.1f} GB of disk."
    )
