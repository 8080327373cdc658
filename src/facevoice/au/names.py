"""Action units by name. Free of heavy imports, since the settings use it."""

import re

from facevoice.errors import InputError

_AU = re.compile(r"(?:AU)?[ _-]?0*(\d{1,2})", re.IGNORECASE)

# The Facial Action Coding System's names, for the AUs of py-feat and OpenFace.
MEANINGS = {
    "AU01": "inner brow raiser",
    "AU02": "outer brow raiser",
    "AU04": "brow lowerer",
    "AU05": "upper lid raiser",
    "AU06": "cheek raiser",
    "AU07": "lid tightener",
    "AU09": "nose wrinkler",
    "AU10": "upper lip raiser",
    "AU11": "nasolabial deepener",
    "AU12": "lip corner puller",
    "AU14": "dimpler",
    "AU15": "lip corner depressor",
    "AU17": "chin raiser",
    "AU20": "lip stretcher",
    "AU23": "lip tightener",
    "AU24": "lip pressor",
    "AU25": "lips part",
    "AU26": "jaw drop",
    "AU28": "lip suck",
    "AU43": "eyes closed",
    "AU45": "blink",
}
PYFEAT_AUS = tuple(name for name in MEANINGS if name != "AU45")


def au_name(spelling: str | int) -> str:
    """`AU01` for 1, `au1`, `AU 01` and the like."""
    match = _AU.fullmatch(str(spelling).strip())
    if not match:
        raise InputError(f"{spelling!r} is not an action unit. Write it like AU12.")
    return f"AU{int(match[1]):02d}"
