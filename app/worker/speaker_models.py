"""The tasks that fetch and read another maker's speaker model, for `run_once`."""

from pathlib import Path

from app.worker.once import Report
from models import hub


def download(name: str, patterns: list[str], report: Report) -> Path:
    return hub.download(name, patterns)


def read_ecapa(path: Path, report: Report) -> bytes:
    from models.engines.speaker_models import ecapa_content  # torch, which the parent never imports

    return ecapa_content(path)
