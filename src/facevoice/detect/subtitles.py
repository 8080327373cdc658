"""Subtitles: Whisper's words for each utterance, under the track that spoke it."""

import html
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from facevoice.errors import InputError
from facevoice.media.sound import Sound
from facevoice.speakers.turns import Turn
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import at_standard_level

_LINE, _LINES_A_CUE = 42, 2
_PADDING = 0.15


class Cue(NamedTuple):
    start: float
    end: float
    track: int | None
    text: str

    @property
    def speaker(self) -> str:
        return "Off-screen" if self.track is None else f"Track {self.track}"


class Transcriber:
    """Whisper, from the Hugging Face hub by name or from a folder."""

    def __init__(self, model: str, language: str | None) -> None:
        try:
            import transformers
        except ImportError:
            raise InputError(
                "Subtitles need the 'subtitles' extra. In facevoice's folder, run: "
                "pip install '.[subtitles]'"
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(model)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(
                model, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"{model}: can't load this Whisper model ({str(error).splitlines()[0]}). Give "
                "--whisper a name such as openai/whisper-base, or a folder with safetensors."
            ) from None
        self._language = language and _language(language)

    def cues(self, sound: Sound, utterances: list[Turn]) -> Iterator[Cue]:
        options = {}
        if utterances and getattr(self._model.generation_config, "is_multilingual", False):
            longest = max(utterances, key=lambda utterance: utterance.end - utterance.start)
            language = self._language or self._guess_language(self._features(sound, longest))
            options = {"task": "transcribe", "language": language}
        for utterance in tqdm(utterances, "transcribing", unit="utterance", delay=1):
            # Whisper can repeat itself without end; nobody says more than this in the time.
            most = min(20 + int(16 * (utterance.end - utterance.start)), 400)
            features = self._features(sound, utterance)
            tokens = self._model.generate(features, max_new_tokens=most, **options)[0]
            yield from split_cue(
                utterance, self._processor.decode(tokens, skip_special_tokens=True)
            )

    def _features(self, sound: Sound, utterance: Turn) -> Any:
        ends = (utterance.start - _PADDING, utterance.end + _PADDING)
        audio = sound.read(*(round(time * SAMPLE_RATE) for time in ends))
        audio = at_standard_level(audio)
        return self._processor(audio, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features

    def _guess_language(self, features: Any) -> str:
        """Once, since a word or two is often taken for another language."""
        return self._processor.decode(self._model.detect_language(features))


def _language(given: str) -> str:
    from transformers.models.whisper.tokenization_whisper import LANGUAGES, TO_LANGUAGE_CODE

    if given.lower() not in {*LANGUAGES, *TO_LANGUAGE_CODE}:
        raise InputError(f"Whisper knows no language {given!r}. Give a code or a name, such as en.")
    return given.lower()


def split_cue(utterance: Turn, text: str) -> Iterator[Cue]:
    """Cues of up to two lines, which share the utterance's time by their length."""
    lines = textwrap.wrap(" ".join(text.split()), _LINE)
    texts = ["\n".join(lines[at : at + _LINES_A_CUE]) for at in range(0, len(lines), _LINES_A_CUE)]
    lengths = np.cumsum([0, *map(len, texts)])
    edges = np.interp(lengths, [0, max(lengths[-1], 1)], [utterance.start, utterance.end])
    for (start, end), part in zip(pairwise(edges.tolist()), texts, strict=True):
        yield Cue(start, end, utterance.track, part)


def _span(cue: Cue, mark: str) -> str:
    def clock(time: float) -> str:
        seconds, milliseconds = divmod(round(time * 1000), 1000)
        minutes, seconds = divmod(seconds, 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{mark}{milliseconds:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)}"


def as_webvtt(cues: list[Cue]) -> str:
    # Players show nothing of a voice tag, so the speaker is in the text as well.
    blocks = (
        f"{_span(cue, '.')}\n<v {cue.speaker}>[{cue.speaker}] {html.escape(cue.text, False)}\n"
        for cue in cues
    )
    return "\n".join(["WEBVTT\n", *blocks])


def as_srt(cues: list[Cue]) -> str:
    # SRT has no escapes, and players take these marks for styling.
    plain = str.maketrans("<>{}", "\u2039\u203a()")
    return "\n".join(
        f"{number}\n{_span(cue, ',')}\n[{cue.speaker}] {cue.text.translate(plain)}\n"
        for number, cue in enumerate(cues, 1)
    )
