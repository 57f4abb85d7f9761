"""The default model's layout, at a tiny size and with random weights."""

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from transformers.models.whisper.tokenization_whisper import LANGUAGES

from models.transcription.passages import Passage, Piece
from models.transcription.whisper import Whisper
from models.transcription.words import words_of

END, START = 50257, 50258
# A hundredth language moves every later special token on by one.
CODES = {f"<|{code}|>": START + 1 + at for at, code in enumerate(LANGUAGES)}


def save_like_turbo(folder):
    """128 mel bands, a deeper encoder than decoder, 20 heads, and half precision."""
    tiny = snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.txt"])
    transformers.WhisperTokenizer.from_pretrained(tiny).save_pretrained(folder)
    transformers.WhisperFeatureExtractor(feature_size=128).save_pretrained(folder)
    ids = {"decoder_start_token_id": START, "eos_token_id": END, "pad_token_id": END}
    config = transformers.WhisperConfig(
        vocab_size=51866,
        num_mel_bins=128,
        d_model=40,
        encoder_layers=5,
        encoder_attention_heads=1,
        encoder_ffn_dim=8,
        decoder_layers=4,
        decoder_attention_heads=20,
        decoder_ffn_dim=8,
        init_std=1.0,  # or it would say one word again and again
        **ids,
    )
    torch.manual_seed(0)
    transformers.WhisperForConditionalGeneration(config).half().save_pretrained(folder)
    transformers.GenerationConfig(
        alignment_heads=[[2, 4], [2, 11], [3, 3], [3, 6], [3, 11], [3, 14]],
        forced_decoder_ids=[[1, None], [2, 50360]],
        is_multilingual=True,
        lang_to_id=CODES,
        task_to_id={"translate": 50359, "transcribe": 50360},
        no_timestamps_token_id=50364,
        max_length=448,
        **ids,
    ).save_pretrained(folder)


def test_a_model_with_the_defaults_layout_gives_timed_words(tmp_path):
    save_like_turbo(tmp_path)
    whisper = Whisper(tmp_path)
    noise = np.random.default_rng(0).normal(size=16_000).astype(np.float32)
    lines, language = whisper.transcribe(Passage([Piece(60.0, noise)]))
    assert f"<|{language}|>" in CODES and whisper.language_code("Cantonese") == "yue"
    assert sum(len(line.times) for line in lines) > 5
    for line in lines:
        assert len(line.times) == len(words_of(line.text)) and "<|" not in line.text
        assert all(60 <= start < end <= 61 for start, end in line.times)
