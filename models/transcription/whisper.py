"""Whisper, run by Transformers on the CPU. Word times come from its attention to the sound.

Radford et al., "Robust Speech Recognition via Large-Scale Weak Supervision".
"""

import hashlib
import zlib
from bisect import bisect_left, bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

from models.errors import ModelError
from models.transcription.folders import weight_files
from models.transcription.passages import Passage
from models.transcription.words import UNCLEAR, TimedText, into_lines, plain, word_spans
from models.units import SAMPLE_RATE

_LOOPING = 2.4  # the paper's limit: a text that compresses better than this repeats itself
_MOST_TOKENS = 440  # the decoder has room for 448, with its prompt


class Whisper:
    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        files, digest = weight_files(folder), hashlib.sha256()
        try:
            # The weights are read here, so that no file of the folder can name a pickle instead.
            weights = {name: each for file in files for name, each in load_file(file).items()}
            loaded: Any = transformers.WhisperForConditionalGeneration.from_pretrained(
                None,
                config=transformers.WhisperConfig.from_json_file(folder / "config.json"),
                state_dict=weights,
                dtype=torch.float32,
                attn_implementation="eager",  # the only kind that gives its attention out
                output_loading_info=True,
            )
            self._network, loading = loaded
            self._settings: Any = transformers.GenerationConfig.from_pretrained(folder)
            self._tokenizer = transformers.WhisperTokenizer.from_pretrained(folder)
            self._features = transformers.WhisperFeatureExtractor.from_pretrained(folder)
        except Exception as error:
            raise ModelError(f"{folder} can't be loaded ({error}). Get the model again.") from None
        if loading["missing_keys"] or len(self._tokenizer) < self._network.config.eos_token_id:
            raise ModelError(f"{folder} lacks some weights or its tokenizer. Get the model again.")
        if not getattr(self._settings, "alignment_heads", None):
            raise ModelError(
                f"{folder} gives no word times, since its generation_config.json has no "
                "alignment_heads. Copy them from the model that it was tuned from."
            )
        self._network.generation_config = self._settings
        self._multilingual = getattr(self._settings, "is_multilingual", False)
        for file in files:
            with file.open("rb") as opened:
                hashlib.file_digest(opened, lambda: digest)
        self.sha256 = digest.hexdigest()

    def language_code(self, typed: str) -> str:
        """For a code such as "de" or "de-AT", or an English name such as "German"."""
        name = typed.strip().lower().replace("_", "-").partition("-")[0]
        code = TO_LANGUAGE_CODE.get(name, name)
        if f"<|{code}|>" not in (self._settings.lang_to_id if self._multilingual else ["<|en|>"]):
            raise ModelError(f"The model knows no language '{typed}'. Give a code, such as en.")
        return code

    @torch.inference_mode()
    def transcribe(self, passage: Passage, language: str = "") -> tuple[list[TimedText], str]:
        """The lines, with times in the recording, and the language, which is detected if empty."""
        heard = self._features(
            passage.samples,
            sampling_rate=SAMPLE_RATE,
            return_tensors="pt",
            return_attention_mask=True,
        )
        # Encoded apart, or word times would keep the encoder's attention too, which is gigabytes.
        encoded = self._network.get_encoder()(heard.input_features)
        language = language or self._language_of(encoded)
        said = self._network.generate(
            encoder_outputs=encoded,
            attention_mask=heard.attention_mask,
            return_token_timestamps=True,
            return_timestamps=False,
            force_unique_generate_call=True,
            num_beams=1,
            max_new_tokens=min(20 + round(25 * passage.duration_s), _MOST_TOKENS),
            **({"language": language, "task": "transcribe"} if self._multilingual else {}),
        )
        timed = self._timed(said["sequences"][0], said["token_timestamps"][0], passage)
        text, pieces = timed.text.encode(), passage.pieces
        if len(text) <= _LOOPING * len(zlib.compress(text)):
            return [line for line in into_lines(timed) if plain(line.text)], language
        if len(pieces) == 1:
            return [TimedText(UNCLEAR, (passage.in_recording(0, passage.duration_s),))], language
        halves = Passage(pieces[: len(pieces) // 2]), Passage(pieces[len(pieces) // 2 :])
        return [line for half in halves for line in self.transcribe(half, language)[0]], language

    def _language_of(self, encoded: Any) -> str:
        if not self._multilingual:
            return "en"
        token = int(self._network.detect_language(encoder_outputs=encoded)[0])
        return next(key[2:-2] for key, id_ in self._settings.lang_to_id.items() if id_ == token)

    def _timed(self, tokens: torch.Tensor, ends_s: torch.Tensor, passage: Passage) -> TimedText:
        """Each token's time is its end, and so the start of the next."""
        spoken = tokens < self._tokenizer.eos_token_id
        ids, edges_s = tokens[spoken].tolist(), [0.0, *ends_s[spoken].tolist()]
        # A character may take several tokens, and decodes as U+FFFD until its last.
        texts = [
            str(self._tokenizer.decode(ids[:count])).replace("\ufffd", "")
            for count in range(len(ids) + 1)
        ]
        reached = list(accumulate(map(len, texts), max))
        times = (
            passage.in_recording(
                edges_s[bisect_right(reached, start) - 1], edges_s[bisect_left(reached, end)]
            )
            for start, end in word_spans(texts[-1])
        )
        return TimedText(texts[-1], tuple(times))
