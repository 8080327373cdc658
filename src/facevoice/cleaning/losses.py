"""What cleaning took away, from the rows of `clips.parquet`."""

import pandas as pd

from facevoice.cleaning.reasons import Reason

_LARGE_SHARE = 0.2
_LEAST_SECONDS = 0.1
_DROPPED_SECONDS = ["other_speech_seconds", "unjudged_speech_seconds"]
_COLUMNS = ["clip", "person", "kept", "has_face", "has_speech", "reason", "speech_seconds"]


def list_losses(clips: pd.DataFrame) -> pd.DataFrame:
    """The rows of `dropped.csv`: each recording that lacks something, even in part."""
    reasons = clips[["reason"]].astype(object)
    causes = Reason.OTHER_SPEAKER, Reason.SPEAKER_UNKNOWN
    for cause, column in zip(causes, _DROPPED_SECONDS, strict=True):
        in_part = clips[column][clips["has_speech"] & (clips[column] >= _LEAST_SECONDS)]
        reasons[column] = in_part.map(lambda s, cause=cause: cause.because(f"{s:.1f} s of it"))
    joined = ["; ".join(filter(None, row)) for row in reasons.fillna("").to_numpy()]
    rows = clips.assign(reason=joined)[[*_COLUMNS, *_DROPPED_SECONDS]].round(2)
    return rows[rows["reason"] != ""].rename(columns={"clip": "file"})


def large_losses(clips: pd.DataFrame) -> list[str]:
    """A sentence for each kind of data of which the corpus lost a large share."""
    pictured = clips[clips["kept"] & clips["kind"].isin(["video", "photo", "landmarks"])]
    dropped = clips[_DROPPED_SECONDS].sum().sum()
    heard = dropped + clips["speech_seconds"].sum()
    losses = [
        ("all of {lost} of the {whole} recordings", (~clips["kept"]).sum(), len(clips)),
        (
            "the face from {lost} of {whole} recordings",
            (~pictured["has_face"]).sum(),
            len(pictured),
        ),
        ("{lost} of {whole} s of speech, as not or not surely their person's", dropped, heard),
    ]
    return [
        f"Cleaning dropped {what.format(lost=f'{lost:,.0f}', whole=f'{whole:,.0f}')} "
        f"({lost / whole:.0%}). Read the reasons in dropped.csv before you rely on the results."
        for what, lost, whole in losses
        if lost and lost >= _LARGE_SHARE * whole
    ]
