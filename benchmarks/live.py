"""The live page in Chromium: its frame rate, and the delay from the start of speech to its mark.

Further arguments go to `facevoice live`. The delay runs from when the first word reaches the page
to when the mark is drawn, so it leaves out a real microphone's and screen's own latency.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import LEVEL_FRAME_S, frame_levels
from fixtures.browser import fake_devices, live_server, open_page, watch
from fixtures.grid_scenes import SECONDS, Clip, clips_of, read_clip, side_by_side

UNSEEN = ("s2", "s4")
"""People whom the shipped model was not fitted on."""
CLIPS_EACH, WATCHED = 4, 3 * SECONDS


def loop_start(updates: list[dict[str, Any]], clip: Clip) -> float:
    """A time on the stream's clock at which the looping WAV file began, from its loudness."""
    times, heard = np.transpose([point for update in updates for point in update["energy"]])
    levels = frame_levels(clip.audio, SAMPLE_RATE)
    ends = (np.arange(len(levels)) + 1) * LEVEL_FRAME_S
    starts = np.arange(0, SECONDS, 0.005)
    fits = [
        10 ** (heard / 20) @ np.interp(times - at, ends, levels, period=SECONDS) for at in starts
    ]
    return float(starts[np.argmax(fits)])


def delays(updates: list[dict[str, Any]], clip: Clip) -> list[float]:
    """For each sentence, the seconds until the left face was marked; infinite if it never was."""
    time, drawn = (np.array([update[key] for update in updates]) for key in ("time", "at"))
    drawn -= (drawn - time).min()
    marked = np.array(
        [any(f["speaking"] and f["box"][0] < 0.5 for f in update["faces"]) for update in updates]
    )
    onsets = np.arange(loop_start(updates, clip) + clip.speech[0], time[-1] - 2, SECONDS)
    return [
        drawn[marked & (drawn > onset) & (drawn < onset + 2)].min(initial=np.inf) - onset
        for onset in onsets[onsets > time[0]]
    ]


if __name__ == "__main__":
    one, two = (paths[:CLIPS_EACH] for paths in clips_of(UNSEEN).values())
    pairs = list(zip(one + two, two[::-1] + one[::-1], strict=True))
    waits, rates = [], []
    with live_server(*sys.argv[1:]) as address, TemporaryDirectory() as folder:
        for speaker, other in (map(read_clip, pair) for pair in pairs):
            devices = fake_devices(Path(folder), side_by_side(speaker, other), speaker.audio)
            with open_page(address, devices) as page:
                page.click("#camera")
                watch(page, 1)
                updates = watch(page, WATCHED)
            waits += delays(updates, speaker)
            rates.append(sum(update["new_frame"] for update in updates) / WATCHED)
    print(f"{min(rates):.1f} to {max(rates):.1f} frames a second from a camera of 25")
    print(
        f"speech to mark, {len(waits)} sentences: median {np.median(waits):.2f} s, longest "
        f"{max(waits):.2f} s, {np.mean(np.less(waits, 0.5)):.0%} under half a second"
    )
