"""Why a recording, or half of one, was not kept."""

from enum import StrEnum

from facevoice.errors import InputError


class Reason(StrEnum):
    """The words that start each reason in `clips.parquet`, and that the report counts."""

    MISSING = "missing file"
    EMPTY = "empty file"
    UNREADABLE = "unreadable"
    TRUNCATED = "truncated"
    TOO_LONG = "too long"
    TOO_LARGE = "frame too large"
    BAD_SELECTION = "not in the file"
    DUPLICATE = "duplicate"
    TWO_PEOPLE = "duplicate under two people"
    NO_VIDEO = "no video stream"
    NO_FACE = "no face"
    SEVERAL_FACES = "two or more faces"
    CHANGING_FACES = "cuts between different faces"
    NOT_FRONTAL = "face in profile or not frontal"
    DEGENERATE_NOSE = "degenerate nose"
    NO_AUDIO = "no audio stream"
    SILENT = "silent"
    NO_SPEECH = "no speech, only music or noise"
    LITTLE_SPEECH = "too little speech"
    OTHER_SPEAKER = "speech is someone else's"
    SPEAKER_UNKNOWN = "can't tell who speaks"

    def because(self, detail: str) -> str:
        return f"{self} ({detail})"


class UnusableFile(InputError):
    """A file that gives nothing. A command shows the message; the pipeline keeps the reason."""

    def __init__(self, path: object, reason: Reason, detail: str) -> None:
        self.reason = reason.because(detail)
        super().__init__(f"{path}: {self.reason}")
