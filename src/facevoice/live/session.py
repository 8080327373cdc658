"""One page's camera and microphone, turned into what the page draws.

A message is a byte for its kind, a little-endian float64, and a payload. For sound these are the
sample rate and float32 samples, without gaps. For a frame they are its time, in seconds from the
first sample, and a JPEG.
"""

import io
import struct
from dataclasses import dataclass, replace

import av
import numpy as np
from PIL import Image

from facevoice.errors import InputError
from facevoice.live.pictures import marked_jpeg
from facevoice.live.updates import Update, decibels, faces_as_json, lip_points, score_points
from facevoice.speakers.frames import Frame, SeenFace
from facevoice.speakers.stream import LONGEST_WAIT, SpeakerStream
from facevoice.voice.settings import SAMPLE_RATE

SOUND, FRAME = 1, 2
HEADER = struct.Struct("<Bd")
LARGEST_MESSAGE = 1 << 20
LARGEST_SIDE = 1920
_SHORTEST_STEP = 1 / 120
_SLOWEST_RATE, _FASTEST_RATE = 8000, 384_000


@dataclass(frozen=True)
class Message:
    kind: int
    number: float
    payload: bytes

    @classmethod
    def parse(cls, data: bytes) -> Message:
        if len(data) <= HEADER.size or data[0] not in (SOUND, FRAME):
            raise InputError("This message is neither sound nor a frame.")
        message = cls(data[0], HEADER.unpack_from(data)[1], data[HEADER.size :])
        rate_is_known = _SLOWEST_RATE <= message.number <= _FASTEST_RATE
        if message.kind == SOUND and (len(message.payload) % 4 or not rate_is_known):
            raise InputError("Sound must be float32, at 8 to 384 kHz.")
        return message


class Session:
    def __init__(self, stream: SpeakerStream) -> None:
        self.stream = stream
        self._resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        self._rate: int | None = None
        self._scored: dict[int, SeenFace] = {}
        self._picture: np.ndarray | None = None
        self._faces: list[SeenFace] = []

    def advance(self, sounds: list[Message], frame: Message | None) -> Update:
        """Take in what has arrived, and give the current faces and the new points of the plots.

        If nothing has, or the picture stopped a while ago, there are no current faces.
        """
        energy = [self._hear(sound) for sound in sounds]
        seen = frame and self._see(frame)
        scored = self.stream.release()
        if seen:
            self._faces = seen.faces
        elif not (sounds or frame) or self.stream.heard - self.stream.seen > LONGEST_WAIT:
            self._faces, self._picture = [], None
        latest = self._scored | {face.track: face for past in scored for face in past.faces}
        self._scored = {face.track: latest.get(face.track, face) for face in self._faces}
        return {
            "time": self.stream.heard,
            "mark_from": self.stream.mark_from,
            "has_picture": self._picture is not None,
            "new_frame": bool(seen),
            "faces": faces_as_json(self._marked_faces()),
            "energy": energy,
            "lips": lip_points([seen] if seen else []),
            "scores": score_points(scored),
        }

    def _marked_faces(self) -> list[SeenFace]:
        """Each face where it is now, with its latest score."""
        return [replace(self._scored[face.track], box=face.box) for face in self._faces]

    def annotated_jpeg(self) -> bytes:
        """Of the last frame, after an update that `has_picture`."""
        assert self._picture is not None
        return marked_jpeg(self._picture, self._marked_faces())

    def _hear(self, message: Message) -> tuple[float, float]:
        """The time and the level in decibels."""
        self._rate = self._rate or round(message.number)
        if round(message.number) != self._rate:
            raise InputError("The sample rate changed. Start again.")
        samples = np.nan_to_num(np.frombuffer(message.payload, "<f4")).clip(-4, 4)
        sound = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        sound.sample_rate = self._rate
        for piece in self._resampler.resample(sound):
            self.stream.hear(piece.to_ndarray()[0])
        return self.stream.heard, decibels(samples)

    def _see(self, message: Message) -> Frame | None:
        """None for a frame that is out of order, or too far from the sound to be scored."""
        time = message.number
        in_step = abs(time - self.stream.heard) <= LONGEST_WAIT
        if not (in_step and time >= max(self.stream.seen + _SHORTEST_STEP, 0)):
            return None
        try:
            image = Image.open(io.BytesIO(message.payload), formats=["JPEG"])
            if max(image.size) > LARGEST_SIDE:
                raise Image.DecompressionBombError
            self._picture = np.asarray(image.convert("RGB"))
        except OSError, Image.DecompressionBombError:
            raise InputError(
                f"A frame must be a JPEG of up to {LARGEST_SIDE} pixels a side."
            ) from None
        return self.stream.see(self._picture, time)
