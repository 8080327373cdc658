"""Writing MP4 files that play everywhere: H.264 and AAC."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from PIL import Image, ImageOps

from facevoice.voice.settings import SAMPLE_RATE

_TICK = Fraction(1, 90_000)
_QUICK_AAC = {"aac_coder": "fast"}


class VideoWriter:
    """Takes RGB frames with their times, and sound from time 0, in any interleaving."""

    def __init__(
        self,
        path: Path,
        width: int,
        height: int,
        *,
        rate: float = 25,
        sample_rate: int | None = SAMPLE_RATE,
        layout: str = "mono",
        quality: int = 23,
        threads: int = 1,
    ) -> None:
        """With 0 `threads` it takes every core, and the bytes then depend on their number."""
        self._container = av.open(str(path.absolute()), "w")
        options = {"preset": "ultrafast", "crf": str(quality)}
        self._video = self._container.add_stream(
            "libx264", Fraction(rate).limit_denominator(1001), options
        )
        self._size = (width // 2 * 2, height // 2 * 2)  # H.264 in 4:2:0 needs even sides.
        encoder = self._video.codec_context
        encoder.width, encoder.height = self._size
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = _TICK
        encoder.thread_count = threads
        encoder.thread_type = "FRAME"
        self._audio = (
            self._container.add_stream("aac", sample_rate, _QUICK_AAC, layout=layout)
            if sample_rate
            else None
        )
        self._samples = 0

    def add_frame(self, rgb: np.ndarray, time: float) -> None:
        even = rgb[: len(rgb) // 2 * 2, : rgb.shape[1] // 2 * 2]
        if (even.shape[1], len(even)) != self._size:
            # A phone that is turned changes the picture's shape, which gets bars, not a stretch.
            even = np.asarray(ImageOps.pad(Image.fromarray(rgb), self._size, color="black"))
        frame = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(even), format="rgb24")
        frame.pts, frame.time_base = round(time / _TICK), _TICK
        self._container.mux(self._video.encode(frame))

    def add_audio(self, samples: np.ndarray) -> None:
        """`samples` are (n,) or (n, channels)."""
        if self._audio and len(samples):
            encoder = self._audio.codec_context
            planar = np.ascontiguousarray(samples.reshape(len(samples), -1).T, np.float32)
            frame = av.AudioFrame.from_ndarray(planar, "fltp", encoder.layout.name)
            frame.sample_rate, frame.pts = encoder.sample_rate, self._samples
            self._samples += len(samples)
            self._container.mux(self._audio.encode(frame))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._container.mux(self._video.encode(None))
        if self._audio:
            self._container.mux(self._audio.encode(None))
        self._container.close()
