"""Whisper, from the Hugging Face hub by name or from a folder: languages, and words with times."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError

from facevoice.errors import InputError
from facevoice.io import hub
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import at_standard_level

_SAMPLES_A_FRAME = 320
_SILENT_FRAMES = 50  # After an utterance whose language is sought.
_USUAL_TOKEN = 0.25  # Seconds.
_LOOP_COPIES, _SHORT_PHRASE = 3, 2  # Up to so many tokens need one more: "no, no, no" is no loop.
_TOKENS_A_SECOND, _SPARE_TOKENS, _MOST_TOKENS = 16, 20, 400  # Nobody says more in the time.
_UNSPACED = {"zh", "yue", "ja", "th", "lo", "my", "km", "bo"}
_BROKEN = "\N{REPLACEMENT CHARACTER}"
_FILES = [
    *["config.json", "generation_config.json", "preprocessor_config.json", "normalizer.json"],
    *["tokenizer.json", "tokenizer_config.json", "added_tokens.json", "special_tokens_map.json"],
    *["vocab.json", "merges.txt", "model.safetensors"],
]
_OTHER_LAYOUTS = ["processor_config.json", "model.safetensors.index.json", "model-*.safetensors"]


class Word(NamedTuple):
    start: float
    end: float
    text: str
    """With the space before it, if there is one, and any punctuation."""


def loop_start(tokens: Sequence[int]) -> int | None:
    """Where the second copy begins, if the tokens end by saying one thing over and over."""
    for size in range(1, len(tokens) // _LOOP_COPIES + 1):
        copies = _LOOP_COPIES + (size <= _SHORT_PHRASE)
        if list(tokens[-size * copies :]) == list(tokens[-size:]) * copies:
            return len(tokens) - size * (copies - 1)
    return None


class Whisper:
    def __init__(self, name: str) -> None:
        try:
            import transformers
        except ImportError:
            raise InputError(
                "Subtitles need the 'subtitles' extra. Run: "
                f"{shlex.quote(sys.executable)} -m pip install 'facevoice[subtitles]'"
            ) from None
        folder = Path(name)
        if not folder.is_dir():
            way_out = "give --whisper a folder that holds the model"
            folder = hub.download(name, _FILES, way_out, _OTHER_LAYOUTS)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(folder)
            self._model: Any = transformers.WhisperForConditionalGeneration.from_pretrained(
                folder, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError, TypeError, SafetensorError) as error:
            raise InputError(
                f"{name}: can't load this Whisper model ({str(error).splitlines()[0]}). Give "
                "--whisper a name such as openai/whisper-base, or a folder with safetensors."
            ) from None
        self._model.requires_grad_(False)
        self.name = name
        config: Any = self._model.generation_config
        if not getattr(config, "alignment_heads", None):
            raise InputError(
                f"{name}: its generation_config.json has no alignment_heads, which time the words. "
                "Copy them from the Whisper model that it was trained from."
            )
        self._is_multilingual = getattr(config, "is_multilingual", False)
        tokens = config.lang_to_id if self._is_multilingual else ["<|en|>"]
        self.languages = [token.strip("<|>") for token in tokens]

    def _features(self, audio: np.ndarray) -> Any:
        options = {"return_tensors": "pt", "return_attention_mask": True}
        return self._processor(at_standard_level(audio), sampling_rate=SAMPLE_RATE, **options)

    def language_chances(self, audio: np.ndarray) -> np.ndarray:
        """For each of `languages`. Padding the sound to 30 s would cost far more, to no gain."""
        import torch
        from torch.nn.functional import gelu

        encoder, config = self._model.model.encoder, self._model.generation_config
        positions = encoder.embed_positions.weight[
            : len(audio) // _SAMPLES_A_FRAME + _SILENT_FRAMES
        ]
        mel = self._features(audio).input_features[..., : 2 * len(positions)]
        states = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).mT + positions
        for layer in encoder.layers:
            states = layer(states, None)
        start = torch.tensor([[config.decoder_start_token_id]])
        logits = self._model(
            encoder_outputs=(encoder.layer_norm(states),), decoder_input_ids=start
        ).logits
        return logits[0, 0, list(config.lang_to_id.values())].softmax(0).numpy()

    def words(self, audio: np.ndarray, language: str) -> list[Word]:
        """The words in up to 30 s of sound. They stop short where Whisper starts to loop."""
        seconds, features = len(audio) / SAMPLE_RATE, self._features(audio)
        # Timing the words switches to the slower kind of attention, which the encoder needn't use.
        self._model.set_attn_implementation("sdpa")
        options = {"task": "transcribe", "language": language} if self._is_multilingual else {}
        found = self._model.generate(
            encoder_outputs=self._model.model.encoder(features.input_features),
            attention_mask=features.attention_mask,
            max_new_tokens=min(_SPARE_TOKENS + int(_TOKENS_A_SECOND * seconds), _MOST_TOKENS),
            stopping_criteria=_stop_at_a_loop(),
            return_token_timestamps=True,
            force_unique_generate_call=True,
            **options,
        )
        tokens, times = found["sequences"][0].numpy(), found["token_timestamps"][0].numpy()
        is_text = tokens < self._processor.tokenizer.eos_token_id
        # The times are the tokens' ends, but the first is always zero.
        ends = np.append(times[is_text].clip(max=seconds), seconds)
        ends[0] = max(ends[1] / 2, ends[1] - _USUAL_TOKEN) if len(ends) > 1 else seconds
        said = list(zip(tokens[is_text].tolist(), np.append(0, ends), ends, strict=False))
        return self._as_words(said[: loop_start(tokens[is_text].tolist())], language)

    def _as_words(self, said: list[tuple[int, float, float]], language: str) -> list[Word]:
        words: list[Word] = []
        first = 0
        for last, (_, _, end) in enumerate(said):
            text = self._processor.decode([token for token, _, _ in said[first : last + 1]])
            if text.endswith(_BROKEN):
                continue  # A character may take several tokens.
            start, first, text = said[first][1], last + 1, text.replace(_BROKEN, "")
            is_spoken = any(map(str.isalnum, text))
            if not words or text.startswith(" ") or (language in _UNSPACED and is_spoken):
                words.append(Word(float(start), float(end), text))
            else:
                word = words.pop()
                words.append(
                    Word(word.start, float(end) if is_spoken else word.end, word.text + text)
                )
        return [word for word in words if word.text.strip()]


def _stop_at_a_loop() -> Any:
    import torch
    from transformers import StoppingCriteria, StoppingCriteriaList

    class Loops(StoppingCriteria):
        def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
            return torch.tensor([loop_start(row) is not None for row in input_ids.tolist()])

    return StoppingCriteriaList([Loops()])
