"""Running a model over lists, in this process. torch is imported only once it is needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from models.audio.channels import to_signal
from models.audio.decode import decode
from models.evaluation.treatments import Treatment
from models.model import Model
from models.signal.speech import Speech
from models.trials.cache import Embed, cached
from models.trials.corpus import Corpus, embed_corpus
from models.trials.lists import Entry
from models.voiceprint import Voiceprint

if TYPE_CHECKING:
    from models.analyser import Analyser


class Embedder:
    def __init__(self, model: Model, cache: Path | None = None, screen: bool = False) -> None:
        """With `screen`, plainly natural recordings get screened voiceprints."""
        self._model, self._cache, self._screen = model, cache, screen
        self._embed = self._cached(self._analyse, "screened" if screen else "")
        self._last: tuple[Path, Speech] | None = None

    def corpus(self, name: str, entries: Sequence[Entry]) -> Corpus:
        """Embed a list, with a progress bar if stderr is a terminal."""
        with tqdm(entries, name, unit="clip", leave=False, disable=None) as progress:
            return embed_corpus(name, progress, self._embed)

    def treated(self, treatment: Treatment) -> Embed:
        """An `Embed` that treats the speech first. The last file decoded is kept for the next."""

        def embed(path: Path) -> Voiceprint | None:
            samples = treatment.applied_to(self._speech(path).samples)
            return None if samples is None else self._analyser.embed(Speech(samples))

        return self._cached(embed, treatment.key)

    def _cached(self, embed: Embed, variant: str = "") -> Embed:
        return embed if self._cache is None else cached(embed, self._model, self._cache, variant)

    def _analyse(self, path: Path) -> Voiceprint | None:
        analysis = self._analyser.analyse(path, str(path), screen=self._screen)
        if self._screen and not analysis.screened:  # keep it as the full voiceprint too
            self._cached(lambda _: analysis.voiceprint)(path)
        return analysis.voiceprint

    def _speech(self, path: Path) -> Speech:
        if self._last is None or self._last[0] != path:
            signal = to_signal(decode(path, str(path)))
            self._last = path, self._analyser.detector.find(signal.samples)
        return self._last[1]

    @cached_property
    def _analyser(self) -> "Analyser":
        from models.analyser import Analyser

        return Analyser(self._model)
