"""Settings of the one MFCC."""

from typing import Literal, Self

from pydantic import Field, model_validator

from facevoice.settings import Settings

SAMPLE_RATE = 16_000


class FeatureSettings(Settings):
    """The part of the MFCC that leaves the 39 columns and their clock as they are."""

    mel_filters: int = Field(40, ge=13, le=80)
    """Triangular filters, evenly spaced in mel."""
    low_hz: float = Field(20.0, ge=0)
    """The lowest filter's lower corner."""
    high_hz: float = Field(8000.0, le=SAMPLE_RATE / 2)
    """The highest filter's upper corner."""
    shared_band: bool = True
    """Narrow the band to what nine in ten people's recordings hold, and leave narrower ones out."""
    pre_emphasis: float = Field(0.97, ge=0, le=1)
    """The share of the previous sample that is taken from each sample."""

    @model_validator(mode="after")
    def _check_band(self) -> Self:
        if self.high_hz - self.low_hz < 1000:
            raise ValueError("high_hz must be at least 1000 above low_hz")
        return self


class MfccSettings(FeatureSettings):
    window: Literal["hamming", "rectangular"] = "hamming"
    window_samples: int = Field(400, ge=1, le=512)
    hop_samples: int = Field(160, ge=1)
    pad_end: bool = False
    """Fill a last, partial frame with zeros, in place of dropping it."""
    lifter: int = Field(0, ge=0)
    level: Literal["relative", "energy"] = "relative"
    """The first coefficient: c0 less its peak over the clip, or the log of the frame's energy."""
    deltas: bool = True


CVMC_MFCC = MfccSettings(
    mel_filters=26,
    low_hz=0,
    window="rectangular",
    pad_end=True,
    lifter=22,
    level="energy",
    deltas=False,
)
"""python_speech_features' defaults. CVMC gives it samples on the 16-bit scale."""
