"""Write resources/wav2vec2 from the published weights: their first six layers, in int8.

pip install huggingface_hub
python tools/make_wav2vec2.py
"""

from safetensors.torch import load_file, save_file

from models.network.wav2vec2 import WEIGHTS, from_pretrained
from models.training.converters.hub import download

if __name__ == "__main__":
    published = load_file(download("facebook/wav2vec2-base-960h", "model.safetensors"))
    save_file(from_pretrained(published), WEIGHTS)
