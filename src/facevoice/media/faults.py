"""Why a file can't be decoded."""

from enum import StrEnum

from facevoice.errors import InputError


class Cause(StrEnum):
    """The words that start a reason in `clips.parquet`, and that the report counts."""

    def because(self, detail: str) -> str:
        return f"{self} ({detail})"


class Fault(Cause):
    MISSING = "missing file"
    EMPTY = "empty file"
    UNREADABLE = "unreadable"
    TRUNCATED = "truncated"
    TOO_LONG = "too long"
    TOO_LARGE = "frame too large"
    BAD_SELECTION = "not in the file"


class UnusableFile(InputError):
    """A file that gives nothing. A command shows the message; the pipeline keeps the reason."""

    def __init__(self, path: object, fault: Fault, detail: str) -> None:
        self.reason = fault.because(detail)
        super().__init__(f"{path}: {self.reason}")
