"""The words of each utterance, in its own language."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from tqdm import tqdm

from facevoice.detect.whisper import Whisper, Word
from facevoice.errors import InputError
from facevoice.media.sound import Sound
from facevoice.speakers.turns import Turn
from facevoice.voice.settings import SAMPLE_RATE

_PADDING = 0.4  # Seconds. The speech detector can miss a soft first syllable.
_MARGIN = 0.15  # The same for telling the language, where the next speaker must not be heard.
_LONGEST_PASSAGE = 28.0  # Seconds. Whisper takes as long for one word as for 30 s.
_SURE_LANGUAGE, _SURE_IF_SECONDED = 0.98, 0.9  # Seconded by the utterance before or after.
_SHORTEST_SURE = 1.5  # Seconds.
_LEAST_LEFT_OUT, _LEAST_PROGRESS, _SKIPPED = 2.0, 1.0, 3.0  # Seconds.
_SHORTEST_RETRIED = 0.3  # Seconds.
_TIMING_ERROR = 0.1  # Seconds by which Whisper often ends a word too early.
_LONGEST_WORD = 1.0  # Seconds. The rest of its time is the pause before it.


@dataclass
class Utterance:
    turn: Turn
    language: str
    words: list[Word] = field(default_factory=list)
    """Timed in the recording, within the turn."""


def _language_code(given: str, whisper: Whisper) -> str:
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    name = given.strip().lower()
    code = TO_LANGUAGE_CODE.get(name, name.replace("_", "-").partition("-")[0])
    if code not in whisper.languages:
        raise InputError(
            f"{whisper.name} knows no language {given!r}. Name another model with --whisper, or "
            f"give --language one of: {', '.join(sorted(whisper.languages))}."
        )
    return code


def _read(sound: Sound, start: float, end: float) -> np.ndarray:
    return sound.read(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))


def choose_languages(chances: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For (utterances, languages) chances, each one's likeliest of those that the file surely has.

    On its own, a word or two is often taken for another language.
    """
    likeliest = chances.argmax(axis=1)
    agree = likeliest[1:] == likeliest[:-1]
    is_seconded = np.append(agree, False) | np.append(False, agree)
    is_sure = chances.max(axis=1) >= np.where(is_seconded, _SURE_IF_SECONDED, _SURE_LANGUAGE)
    is_spoken = np.isin(range(chances.shape[1]), likeliest[is_sure & (seconds >= _SHORTEST_SURE)])
    is_spoken[(seconds**2 @ chances).argmax()] = True  # Long utterances are the surest.
    return (chances * is_spoken).argmax(axis=1)


def _passages(utterances: list[Utterance]) -> Iterator[list[Utterance]]:
    """Runs of utterances in one language, as many as Whisper can hear at once."""
    passage, seconds = list[Utterance](), 0.0
    for utterance in utterances:
        length = utterance.turn.end - utterance.turn.start + 2 * _PADDING
        if passage and (
            utterance.language != passage[0].language or seconds + length > _LONGEST_PASSAGE
        ):
            yield passage
            passage, seconds = [], 0.0
        passage.append(utterance)
        seconds += length
    if passage:
        yield passage


class Transcriber:
    def __init__(self, model: str, language: str | None) -> None:
        self._whisper = Whisper(model)
        self._languages = self._whisper.languages
        if language:
            self._languages = [_language_code(language, self._whisper)]

    def transcribe(self, sound: Sound, turns: list[Turn]) -> list[Utterance]:
        """`turns` are in order, and don't overlap."""
        utterances = list(map(Utterance, turns, self._languages_of(sound, turns), strict=True))
        for passage in tqdm(list(_passages(utterances)), "transcribing", unit="passage", delay=1):
            self._fill_in(passage, sound)
            # Among others, Whisper may pass over a short answer or a sentence said twice.
            for utterance in passage:
                is_audible = utterance.turn.end - utterance.turn.start >= _SHORTEST_RETRIED
                if len(passage) > 1 and is_audible and not utterance.words:
                    self._fill_in([utterance], sound)
        return utterances

    def _languages_of(self, sound: Sound, turns: list[Turn]) -> list[str]:
        if len(self._languages) == 1 or not turns:
            return self._languages * len(turns)
        each = tqdm(turns, "telling languages", unit="utterance", delay=1)
        pieces = (_read(sound, turn.start - _MARGIN, turn.end + _MARGIN) for turn in each)
        chances = np.array([self._whisper.language_chances(piece) for piece in pieces])
        seconds = np.array([turn.end - turn.start for turn in turns])
        return [self._languages[best] for best in choose_languages(chances, seconds)]

    def _words_in(self, audio: np.ndarray, language: str) -> Iterator[Word]:
        """Where Whisper loops or gives up, it starts again after its last good word."""
        done, seconds = 0.0, len(audio) / SAMPLE_RATE
        while not done or seconds - done >= _LEAST_LEFT_OUT:
            words = self._whisper.words(audio[round(done * SAMPLE_RATE) :], language)
            yield from (Word(done + start, done + end, text) for start, end, text in words)
            progress = words[-1].end if words else 0
            done += progress if progress >= _LEAST_PROGRESS else _SKIPPED

    def _fill_in(self, passage: list[Utterance], sound: Sound) -> None:
        """Whisper hears no silence between the utterances, and so invents no words for it."""
        spans = np.array([(utterance.turn.start, utterance.turn.end) for utterance in passage])
        padded, between = (
            spans + np.array([-_PADDING, _PADDING]),
            (spans[1:, 0] + spans[:-1, 1]) / 2,
        )
        padded[1:, 0] = np.maximum(padded[1:, 0], between)
        padded[:-1, 1] = np.minimum(padded[:-1, 1], between)
        audio = np.concatenate([_read(sound, *span) for span in padded])
        edges = np.cumsum([0, *np.diff(padded).ravel()])
        # A word on either side of a pause may take it in, but none ends before it is begun.
        earliest_ends = edges[:-1] + (spans[:, 0] - padded[:, 0] - _TIMING_ERROR).clip(min=0)
        for start, end, text in self._words_in(audio, passage[0].language):
            start = max(start, end - _LONGEST_WORD)
            owner = int(earliest_ends[1:].searchsorted(end))
            times = np.clip(np.array([start, end]) - edges[owner] + padded[owner, 0], *spans[owner])
            passage[owner].words.append(Word(times[0].item(), times[1].item(), text))
