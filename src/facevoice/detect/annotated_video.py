"""A copy of a video with its faces marked, and its own sound."""

from pathlib import Path

import numpy as np

from facevoice.media.decode import Recording
from facevoice.media.encode import VideoWriter

_SAMPLE_RATE = 48_000


class AnnotatedVideo(VideoWriter):
    """Takes frames on the recording's clock, and carries its sound over as they come."""

    def __init__(self, path: Path, recording: Recording, first: np.ndarray) -> None:
        assert recording.video_stream and recording.audio_stream
        rate = float(recording.video_stream.guessed_rate or 25)
        layout = "mono" if recording.audio_stream.codec_context.channels == 1 else "stereo"
        height, width = first.shape[:2]
        super().__init__(
            path, width, height, rate=rate, sample_rate=_SAMPLE_RATE, layout=layout, threads=0
        )
        self._sound = recording.samples(_SAMPLE_RATE, layout)

    def add_frame(self, rgb: np.ndarray, time: float) -> None:
        super().add_frame(rgb, time)
        self._carry_sound(time)

    def _carry_sound(self, until: float) -> None:
        while self._samples < until * _SAMPLE_RATE:
            if (samples := next(self._sound, None)) is None:
                return
            self.add_audio(samples)

    def __exit__(self, *error: object) -> None:
        if not any(error):
            self._carry_sound(np.inf)
        super().__exit__(*error)
