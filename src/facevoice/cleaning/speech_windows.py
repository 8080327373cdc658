"""Finding the speech in a recording's sound, and the windows that could be taken from it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from facevoice.cleaning.audio import is_audible, sounding_span
from facevoice.cleaning.reasons import Reason
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.clip import Excerpt
from facevoice.media.sound import Sound
from facevoice.voice.ranges import Span, seconds_in, within
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import frame_levels, frame_samples, loud_level, standard_gain
from facevoice.voice.speech import speech_in_blocks

_FRAME = frame_samples(SAMPLE_RATE)
_LEAD_IN = 2 * SAMPLE_RATE  # Silence up to this long stays in the first window's excerpt.
_SPEECH_MARGIN = SAMPLE_RATE // 4


class SpeechWindows:
    """The sound from sample `first` to `last`. Spans count from `first`."""

    def __init__(self, sound: Sound, first: int, last: int, settings: MediaSettings) -> None:
        self._sound, self._first, self._length = sound, first, last - first
        self._settings = settings
        self._heard = max(min(last, len(sound)) - first, 0)
        self._levels = np.concatenate([[], *(frame_levels(b, SAMPLE_RATE) for b in self._blocks())])
        self._gain = np.float32(standard_gain(self._levels))
        self.speech = np.empty((0, 2), np.int64)
        self._trimmed = (0, 0)
        if self._gain and settings.clean:
            self._find_speech()
        elif self._gain:
            self.speech, self._trimmed = np.array([[0, self._heard]]), (0, self._heard)

    def _blocks(self) -> Iterator[np.ndarray]:
        return self._sound.blocks(self._first, self._first + self._heard)

    def _find_speech(self) -> None:
        self.speech = speech_in_blocks(self._blocks(), float(self._gain))
        if len(self.speech):
            # A knock is neither the loudest speech nor the end of the silence.
            levels = np.minimum(self._levels, loud_level(self._levels))
            begin, end = sounding_span(levels, self._settings.trim_db)
            self._trimmed = (
                max(begin * _FRAME, int(self.speech[0, 0]) - _SPEECH_MARGIN),
                min(end * _FRAME, int(self.speech[-1, 1]) + _SPEECH_MARGIN, self._heard),
            )

    def _spans(self) -> list[Span]:
        """The whole recording, cut where windows meet."""
        size, begin = round(self._settings.window_seconds * SAMPLE_RATE), self._trimmed[0]
        first_cut = begin % size if begin > _LEAD_IN else begin + size
        return list(pairwise(sorted({0, *range(first_cut, self._length, size), self._length})))

    def choices(self) -> list[list[Span]]:
        """For each window to take, the spans that could give it, the first to try first.

        A short recording gives all of itself. A long one is cut into parts with equally many
        spans that are full of speech, and each part offers its middle one first.
        """
        spans, most = self._spans(), self._settings.max_windows
        seconds = np.array([self.speech_seconds(span) for span in spans])
        if len(spans) > most and seconds.any():
            least = min(seconds.max() / 2, np.sort(seconds[seconds > 0])[-most:][0])
            spans = [spans[at] for at in np.flatnonzero(seconds >= least)]
        edges = [len(spans) * part // most for part in range(most + 1)]
        parts = [spans[begin:end] for begin, end in pairwise(edges) if begin < end]
        places = (0.5, 0.99, 0.75, 0.25)
        return [list(dict.fromkeys(part[int(len(part) * at)] for at in places)) for part in parts]

    def _window(self, span: Span) -> Span:
        return max(span[0], self._trimmed[0]), min(span[1], self._trimmed[1])

    def speech_seconds(self, span: Span) -> float:
        """The speech in a span's window; zero if there is too little to keep the window."""
        begin, end = self._window(span)
        if begin >= end:
            return 0.0
        seconds = seconds_in(within(self.speech, (begin, end)))
        audible = is_audible(self._levels[begin // _FRAME : end // _FRAME] * self._gain)
        enough = audible and seconds >= self._settings.min_speech_seconds
        return seconds if enough or not self._settings.clean else 0.0

    def excerpt(self, span: Span) -> Excerpt:
        """An excerpt with the span's sound, speech and window, and no faces yet."""
        begin, end = span
        excerpt = Excerpt((self._first + begin) / SAMPLE_RATE)
        if len(self._sound):
            excerpt.audio = self._sound.read(self._first + begin, self._first + end) * self._gain
            excerpt.speech = within(self.speech, span) - begin
        if self.speech_seconds(span):
            excerpt.windows = np.array([self._window(span)]) - begin
        return excerpt

    def why_none(self) -> str:
        """The reason that no window was worth keeping."""
        if not self._gain:
            return Reason.SILENT
        if not len(self.speech):
            return Reason.NO_SPEECH
        return Reason.LITTLE_SPEECH.because(f"{seconds_in(self.speech):.1f} s")
