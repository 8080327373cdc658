"""Writes recordings as cameras and editors do."""

from fractions import Fraction

import av
import numpy as np
from scipy.signal import resample_poly

CODECS = {
    ".mp4": ("libx264", "aac"),
    ".mov": ("libx264", "pcm_s16le"),
    ".mkv": ("libx264", "flac"),
    ".ts": ("libx264", "aac"),
    ".webm": ("libvpx", "libopus"),
    ".avi": ("mpeg4", "libmp3lame"),
    ".mpg": ("mpeg2video", "mp2"),
    ".wav": (None, "pcm_s16le"),
    ".flac": (None, "flac"),
    ".mp3": (None, "libmp3lame"),
    ".m4a": (None, "aac"),
    ".ogg": (None, "libopus"),
}


def write_recording(
    path,
    frames=None,
    audio=None,
    *,
    times=None,
    rate=48_000,
    gains=(1,),
    delay=0.0,
    rotation=0,
    aspect=None,
    audio_codec=None,
    options=None,
):
    """`audio` is 16 kHz mono; it is written at `rate`, a channel for each of `gains`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    video_codec, usual_codec = CODECS[path.suffix.lower()]
    with av.open(str(path), "w", options=options) as container:
        if frames is not None:
            video = container.add_stream(video_codec, 25)
            video.height, video.width = frames[0].shape[:2]
            video.bit_rate, video.codec_context.thread_count = 3_000_000, 1
            video.options = {"preset": "ultrafast", "crf": "16", "g": "50", "cpu-used": "8"}
            tick = Fraction(1, 25 if times is None else 1000)
            video.codec_context.time_base = tick
            if rotation:
                video.set_display_rotation(rotation)
            if aspect:
                video.codec_context.sample_aspect_ratio = aspect
        if audio is not None:
            layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(gains)]
            sound = container.add_stream(audio_codec or usual_codec, rate, layout=layout)
            sound.bit_rate = 96_000 * len(gains)
            wave = audio if audio.ndim == 2 else np.outer(gains, audio)
            planes = np.float32(resample_poly(wave, rate, 16_000, axis=1))

        def add_second_of_sound(second):
            if audio is not None and (piece := planes[:, second * rate :][:, :rate]).size:
                frame = av.AudioFrame.from_ndarray(piece.copy(), format="fltp", layout=layout)
                frame.rate, frame.pts = rate, round((second + delay) * rate)
                container.mux(sound.encode(frame))

        count = 0 if frames is None else len(frames)
        for second in range(1 + max(count // 25, 0 if audio is None else planes.shape[1] // rate)):
            for index in range(25 * second, min(25 * second + 25, count)):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(frames[index]), "rgb24")
                frame.pts = index if times is None else round(times[index] * 1000)
                frame.time_base = tick
                container.mux(video.encode(frame))
            add_second_of_sound(second)
        for stream in container.streams:
            container.mux(stream.encode(None))
    return path
