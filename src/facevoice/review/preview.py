"""The pictures, timeline and sound of one clip, as the page loads them.

A preview is cached with its clip, so it holds no name of a file or a person.
"""

import json
from base64 import b64encode
from io import BytesIO
from typing import Any

import av
import numpy as np

from facevoice.corpus.clip import Clip
from facevoice.review.faces import Faces
from facevoice.review.timeline import Timeline
from facevoice.voice.settings import SAMPLE_RATE

KIND = "review"
"""What the store of clips files a preview under."""
_BIT_RATE = 32_000
_MP3_SAMPLE_RATE = 32_000  # Below this, FFmpeg 9.1 misstates the delay, and sound is 33 ms late.


def _as_mp3(audio: np.ndarray) -> bytes:
    """Every browser plays MP3, and it is as quick to encode as any."""
    mp3, samples = BytesIO(), np.clip(audio, -1, 1, dtype=np.float32)
    with av.open(mp3, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", _MP3_SAMPLE_RATE, layout="mono")
        stream.codec_context.bit_rate = _BIT_RATE
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return mp3.getvalue()


def make_preview(clip: Clip) -> bytes:
    """JSON, with the pictures and the sound in base 64."""
    is_timed = clip.facts.get("kind") in ("video", "audio")
    timeline = Timeline(clip.excerpts if is_timed else [])
    audio = timeline.audio()
    preview: dict[str, Any] = {
        "pieces": timeline.pieces(),
        "lanes": {"speech": timeline.speech(), "face": timeline.faces()},
        "sound": b64encode(_as_mp3(audio)).decode() if len(audio) else None,
        "portrait": None,
        "frames": [],
        "people": [],
        "measurable": False,
    }
    if any(len(excerpt.time) for excerpt in clip.excerpts):
        faces = Faces(clip)
        preview |= {
            "portrait": faces.portrait(),
            "frames": faces.frames(),
            "people": faces.people(),
            "measurable": faces.can_be_measured,
        }
    return json.dumps(preview, separators=(",", ":")).encode()
