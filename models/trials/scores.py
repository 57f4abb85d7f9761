"""Every probe of a list against every suspect of its gallery."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.trials.corpus import Corpus
from models.trials.lists import PROBE, Entry
from models.trials.rows import ListError
from models.voiceprint import scores, template


@dataclass(frozen=True, eq=False)
class Trials:
    suspects: tuple[str, ...]
    probes: tuple[Entry, ...]
    scores: np.ndarray  # (probe, suspect)
    disguise: np.ndarray | None  # (probe,), the engine's probability where it gives one
    too_short: tuple[Entry, ...] = ()  # probes without scores
    unreadable: tuple[Entry, ...] = ()
    ratios: np.ndarray | None = None  # like `scores`: log10 likelihood ratios, NaN if not validated

    @classmethod
    def of(cls, corpus: Corpus) -> "Trials":
        suspects, probes = corpus.suspects, corpus.probes
        for role, found in (("reference", suspects), ("probe", probes)):
            if not found:
                causes = [cause for entry, cause in corpus.unreadable if entry.role == role]
                first = f"The first: {causes[0]}" if causes else "Each has too little speech."
                raise ListError(f"No {role} of {corpus.name} can be used. {first}")
        templates = np.array([template([v for _, v in clips]) for clips in suspects.values()])
        # A matrix product may round two equal rows differently, which would break their tie.
        distinct, columns = np.unique(templates, axis=0, return_inverse=True)
        disguise = [v.disguise.probability for _, v in probes if v.disguise]
        return cls(
            suspects=tuple(suspects),
            probes=tuple(entry for entry, _ in probes),
            scores=np.array([scores(v, distinct)[columns.ravel()] for _, v in probes]),
            disguise=np.array(disguise) if len(disguise) == len(probes) else None,
            too_short=tuple(entry for entry in corpus.too_short if entry.role == PROBE),
            unreadable=tuple(entry for entry, _ in corpus.unreadable if entry.role == PROBE),
        )

    @property
    def listed(self) -> tuple[Entry, ...]:
        return self.probes + self.too_short + self.unreadable

    @property
    def is_target(self) -> np.ndarray:
        """(probe, suspect): whether that suspect spoke."""
        speakers = np.array([entry.speaker for entry in self.probes], str)
        return speakers[:, None] == np.array(self.suspects, str)

    @property
    def rated(self) -> tuple[np.ndarray, np.ndarray]:
        """The validated ratios as a flat array, and whether each is of a target trial."""
        ratios = np.full(self.scores.shape, np.nan) if self.ratios is None else self.ratios
        given = ~np.isnan(ratios)
        return ratios[given], self.is_target[given]

    @property
    def enrolled(self) -> "Trials":
        """The trials of the probes whose speaker is a suspect."""
        suspects = set(self.suspects)
        return self.where(lambda entry: entry.speaker in suspects)

    def where(self, keep: Callable[[Entry], bool]) -> "Trials":
        rows = [row for row, entry in enumerate(self.probes) if keep(entry)]
        return Trials(
            suspects=self.suspects,
            probes=tuple(self.probes[row] for row in rows),
            scores=self.scores[rows],
            disguise=None if self.disguise is None else self.disguise[rows],
            too_short=tuple(filter(keep, self.too_short)),
            unreadable=tuple(filter(keep, self.unreadable)),
            ratios=None if self.ratios is None else self.ratios[rows],
        )
