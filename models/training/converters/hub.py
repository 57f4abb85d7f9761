"""Pretrained models that only training needs, downloaded once into Hugging Face's cache."""

from pathlib import Path

from models.errors import TrainingError


def download(repository: str, file: str) -> Path:
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(repository, file))
    except ImportError:
        raise TrainingError("This needs the training packages: pip install '.[train]'") from None
    except OSError:
        raise TrainingError(
            f"{repository} can't be downloaded from Hugging Face. Connect once, or copy another "
            "machine's Hugging Face cache and set HF_HOME to it."
        ) from None
