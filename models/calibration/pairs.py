"""The facts about comparisons and searches on which decisions depend, held in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.calibration.conditions import Condition
from models.calibration.gallery import Gallery
from models.voiceprint import ADAPTED, Voiceprint

RIVALS = 5  # how many scores after the best are used to measure the gallery's likeness to the call

# The facts about one side of a comparison. Speech and references enter as inverses, because an
# embedding's noise falls that way, and because an inverse stays bounded for a call or suspect with
# more of either than the calibration saw.
SIDE = np.dtype(
    [
        ("narrowband", bool),
        ("disguised", bool),  # as the engine detects it
        ("changer", bool),
        ("adapted", bool),
        ("synthetic", bool),
        ("screened", bool),
        ("disguise", np.float32),  # the engine's probability
        ("degradation", np.float32),
        ("inverse_seconds", np.float32),  # 1 / net speech
        ("inverse_references", np.float32),  # 1 / references
        ("cohort_score", np.float32),  # the mean score against the cohort
        ("code", np.int8),  # `Condition.code` against a telephone-band reference
        ("cross_code", np.int8),  # `Condition.code` against wideband references
    ]
)


def describe_calls(voiceprints: Sequence[Voiceprint], cohort_mean: Sequence[float]) -> np.ndarray:
    """A row of `SIDE` for each call."""
    mean = np.asarray(cohort_mean, np.float32)
    return np.array([_side(call, mean) for call in voiceprints], SIDE)


def _side(call: Voiceprint, cohort_mean: np.ndarray) -> tuple:
    condition = Condition.of(call, narrowband_suspect=True)
    return (
        call.narrowband,
        bool(condition.disguised),
        condition.state == "changer",
        condition.state == ADAPTED,
        call.synthetic,
        call.screened,
        call.disguise.probability if call.disguise else 0,
        call.degradation,
        1 / call.net_speech_s,
        1,
        (call.queries @ cohort_mean).max() if cohort_mean.size else 0,
        condition.code,
        Condition.of(call, narrowband_suspect=False).code,
    )


def describe_suspects(gallery: Gallery, cohort_mean: Sequence[float]) -> np.ndarray:
    """A row of `SIDE` for each suspect. Facts that describe only a call are left at 0."""
    suspects = np.zeros(len(gallery.templates), SIDE)
    suspects["narrowband"] = gallery.narrowband
    suspects["inverse_references"] = 1 / np.asarray(gallery.references)
    if len(cohort_mean):
        suspects["cohort_score"] = gallery.templates @ np.asarray(cohort_mean, np.float32)
    return suspects


def questioned_first(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether `first` is the questioned call of two: the more disguised, or else the shorter.

    It is also True where the two are equal in both.
    """
    alike = first["disguise"] == second["disguise"]
    return np.where(
        alike,
        first["inverse_seconds"] >= second["inverse_seconds"],
        first["disguise"] > second["disguise"],
    )


@dataclass(frozen=True, eq=False)
class Pairs:
    """Comparisons of a call with a known voice. The arrays have one shape."""

    call: np.ndarray  # of `SIDE`: the questioned side
    known: np.ndarray
    score: np.ndarray  # for who spoke
    # For whom the call sounds like; equal to `score` if the engine has only one embedding.
    timbre: np.ndarray
    pronunciation: np.ndarray  # that part's cosine; 0 if the engine doesn't hear it

    @classmethod
    def table(
        cls,
        voiceprints: Sequence[Voiceprint],
        calls: np.ndarray,
        templates: np.ndarray,
        known: np.ndarray,
    ) -> "Pairs":
        """Score every call against every template: (call, template).

        `calls` and `known` hold the `SIDE` rows of the voiceprints and of the templates.
        """
        counts = np.array([len(voiceprint.queries) for voiceprint in voiceprints])
        products = np.concatenate([voiceprint.queries for voiceprint in voiceprints]) @ templates.T
        # A voiceprint may have several queries, and its best one counts.
        score = timbre = np.maximum.reduceat(products, counts.cumsum() - counts)
        for row, voiceprint in zip(score, voiceprints, strict=True):
            if voiceprint.same_words:
                row -= voiceprint.same_words.losses(templates)
        sounds = [v.imitated for v in voiceprints if v.imitated is not None]
        if len(sounds) == len(voiceprints):
            timbre = np.array(sounds) @ templates.T
        pronunciation = np.array([each.pronunciation for each in voiceprints]) @ templates.T
        return cls(*np.broadcast_arrays(calls[:, None], known[None], score, timbre, pronunciation))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(*(np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])))

    def __getitem__(self, index: object) -> "Pairs":
        return Pairs(*(array[index] for array in vars(self).values()))

    @property
    def codes(self) -> np.ndarray:
        """The `Condition.code` of each pair."""
        return np.where(self.known["narrowband"], self.call["code"], self.call["cross_code"])


@dataclass(frozen=True, eq=False)
class Searches:
    """Searches of galleries of one size."""

    size: int
    best: Pairs  # (search,): the call and the suspect who scores best
    rivals: np.ndarray  # (search, up to RIVALS): the next scores, falling

    @classmethod
    def one_to_one(cls, pairs: Pairs) -> "Searches":
        return cls(1, pairs, np.empty((len(pairs.score), 0)))

    def __getitem__(self, index: np.ndarray) -> "Searches":
        return Searches(self.size, self.best[index], self.rivals[index])

    def predictors(self, size: int) -> np.ndarray:
        """(search, predictor) for the fit at `size`. The best score itself is never among them."""
        call, known, rivals = self.best.call, self.best.known, self.rivals[:, : size - 1]
        rivalry = rivals.mean(axis=1) if rivals.size else np.zeros(len(call))
        columns = [
            np.ones(len(call)),
            rivalry,
            call["narrowband"] & known["narrowband"],
            call["narrowband"] != known["narrowband"],
            call["disguise"],
            call["inverse_seconds"],
            known["inverse_seconds"],
            known["inverse_references"],
            call["cohort_score"],
            known["cohort_score"],
            call["degradation"],
            # High rivals show a gallery full of the call's peers, whose best stands out little.
            rivalry**2,
            call["changer"],
        ]
        return np.array(columns, float).T
