"""Voiceprints, templates and the score between them. Nothing here imports torch.

A voiceprint holds *parts*, which are averaged into a suspect's template, and *queries*, which
search templates. The engine writes its weighting of the parts into the queries, so a score is just
the best inner product of a query with a template. That is what FAISS computes, so one exact index
serves every engine. A template that has the call's very words then loses some of that score.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import safetensors.numpy

from models.same_words import SameWords
from models.units import Floats, Seconds

DISGUISED_FROM = 0.5  # a voice counts as disguised from this probability
SYNTHETIC = "synthetic"  # speech that was made from text, and has nobody behind it
ADAPTED = "adapted"  # the family of the one converter that a model was adapted to
UNKNOWN_FAMILY = "unknown"
PRONUNCIATION = 3  # its place among the parts, if the engine hears it

_ONE_SHIFT = 1.5  # semitones; estimates of pitch that lie so close are of one changer's setting
_SAME_WORDS = "same_words."  # begins the stored names of those arrays


@dataclass(frozen=True)
class Disguise:
    probability: float
    family: str  # of converters, or `UNKNOWN_FAMILY`, `ADAPTED` or `SYNTHETIC`
    # A voice changer's estimated shifts, in semitones. None if no changer was undone.
    pitch_shift: float | None = None
    formant_shift: float | None = None
    screened: bool = False  # only the light networks have heard it, and found it plainly natural

    @property
    def detected(self) -> bool:
        return self.probability >= DISGUISED_FROM

    @property
    def synthetic(self) -> bool:
        return self.family == SYNTHETIC and self.detected


@dataclass(frozen=True, eq=False)
class Voiceprint:
    model: str  # SHA-256 of the weights; voiceprints of two models can't be compared
    parts: tuple[Floats, ...]  # unit embeddings, such as timbre and pronunciation
    queries: Floats  # (query, dimension): these score a template for who spoke
    net_speech_s: Seconds
    narrowband: bool
    disguise: Disguise | None = None  # None where the engine can't tell
    imitated: Floats | None = None  # (dimension,): the query for whom the voice sounds like
    # An estimate of 1 − the cosine with a clean recording of the same speech.
    degradation: float = 0.0
    same_words: SameWords | None = None  # None where the engine doesn't hear pronunciation

    @property
    def synthetic(self) -> bool:
        return self.disguise is not None and self.disguise.synthetic

    @property
    def screened(self) -> bool:
        """It then has no pronunciation, and gives no lead, hit or link before a second look."""
        return self.disguise is not None and self.disguise.screened

    @property
    def pronunciation(self) -> Floats:
        """The query for the cosine of pronunciation alone. It is zero if there is no such part."""
        return query(self.parts, [place == PRONUNCIATION for place in range(len(self.parts))])

    def to_bytes(self) -> bytes:
        facts = {
            "model": self.model,
            "sizes": [len(part) for part in self.parts],
            "net_speech_s": self.net_speech_s,
            "narrowband": self.narrowband,
            "disguise": self.disguise and asdict(self.disguise),
            "degradation": self.degradation,
        }
        tensors: dict[str, np.ndarray] = {
            "facts": np.frombuffer(json.dumps(facts).encode(), np.uint8),
            "parts": np.concatenate(self.parts),
            "queries": np.ascontiguousarray(self.queries),
        }
        if self.imitated is not None:
            tensors["imitated"] = np.ascontiguousarray(self.imitated)
        if self.same_words:
            tensors |= {_SAME_WORDS + name: rows for name, rows in vars(self.same_words).items()}
        return safetensors.numpy.save(tensors)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Voiceprint":
        tensors = safetensors.numpy.load(data)
        facts = json.loads(tensors["facts"].tobytes())
        words = {k[len(_SAME_WORDS) :]: v for k, v in tensors.items() if k.startswith(_SAME_WORDS)}
        return cls(
            model=facts["model"],
            parts=tuple(np.split(tensors["parts"], np.cumsum(facts["sizes"])[:-1])),
            queries=tensors["queries"],
            net_speech_s=facts["net_speech_s"],
            narrowband=facts["narrowband"],
            disguise=facts["disguise"] and Disguise(**facts["disguise"]),
            imitated=tensors.get("imitated"),
            degradation=facts.get("degradation", 0.0),  # release 0.1.0 didn't measure it
            same_words=SameWords(**words) if words else None,
        )


def unit(vectors: np.ndarray) -> Floats:
    """Scale the last axis to length one."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(length, 1e-12)).astype(np.float32)


def template(references: Sequence[Voiceprint]) -> Floats:
    """The normalised mean of each part over a suspect's references, joined: (dimension,)."""
    if len({reference.model for reference in references}) != 1:
        raise ValueError("a template needs at least one voiceprint, and all from one model")
    by_part = zip(*(reference.parts for reference in references), strict=True)
    return np.concatenate([unit(np.mean(part, axis=0)) for part in by_part])


def pool(voiceprints: Sequence[Voiceprint]) -> Voiceprint:
    """Several recordings of one caller as one voiceprint, each weighed by its net speech."""
    if len({voiceprint.model for voiceprint in voiceprints}) != 1:
        raise ValueError("pooling needs at least one voiceprint, and all from one model")
    if len(voiceprints) == 1:
        return voiceprints[0]
    seconds = np.array([voiceprint.net_speech_s for voiceprint in voiceprints])
    shares = seconds / seconds.sum()
    edges = np.cumsum([len(part) for part in voiceprints[0].parts])[:-1]

    def mean(vectors: Sequence[Floats]) -> list[Floats]:
        # A mean of vectors is shorter than they are, which would lower every score.
        return [
            unit(np.average(part, 0, shares))
            * np.average(np.linalg.norm(part, axis=-1, keepdims=True), 0, shares).astype(np.float32)
            for part in np.split(np.stack(vectors), edges, axis=-1)
        ]

    most = max(len(voiceprint.queries) for voiceprint in voiceprints)
    queries = [v.queries[np.arange(most) * len(v.queries) // most] for v in voiceprints]
    imitated = [v.imitated for v in voiceprints if v.imitated is not None]
    words = [v.same_words for v in voiceprints if v.same_words]
    return Voiceprint(
        model=voiceprints[0].model,
        parts=tuple(mean([np.concatenate(voiceprint.parts) for voiceprint in voiceprints])),
        queries=np.concatenate(mean(queries), axis=-1),
        net_speech_s=float(seconds.sum()),
        narrowband=bool(shares @ [voiceprint.narrowband for voiceprint in voiceprints] >= 0.5),
        disguise=_pooled_disguise([voiceprint.disguise for voiceprint in voiceprints], shares),
        imitated=np.concatenate(mean(imitated)) if len(imitated) == len(voiceprints) else None,
        degradation=float(shares @ [voiceprint.degradation for voiceprint in voiceprints]),
        same_words=SameWords.pooled(words, shares) if len(words) == len(voiceprints) else None,
    )


def _pooled_disguise(disguises: Sequence[Disguise | None], shares: np.ndarray) -> Disguise | None:
    """The mean disguise of the disguised recordings or, if there are none, of all.

    Natural speech must not dilute a disguise, or the imitated person could become the lead. A pool
    is synthetic only if all of it is, and names a family or a shift only if they agree.
    """
    heard = [(each, share) for each, share in zip(disguises, shares, strict=True) if each]
    if not heard:
        return None
    disguised = [(each, share) for each, share in heard if each.detected]
    members, weights = zip(*(disguised or heard), strict=True)
    probability = float(np.average([each.probability for each in members], weights=weights))
    longest = members[int(np.argmax(weights))]
    if not disguised:
        return Disguise(probability, UNKNOWN_FAMILY, screened=any(e.screened for e in members))
    partly_synthetic = longest.synthetic and len(members) < len(heard)
    if partly_synthetic or any(each.family != longest.family for each in members):
        return Disguise(probability, UNKNOWN_FAMILY)
    pitches = [each.pitch_shift for each in members]
    if None in pitches or np.ptp(pitches) > _ONE_SHIFT:
        return Disguise(probability, longest.family)
    return replace(longest, probability=probability)


def scores(voiceprint: Voiceprint, templates: Floats) -> Floats:
    """The voiceprint's score against each of (template, dimension). Higher is more alike."""
    best = (templates @ voiceprint.queries.T).max(axis=1)
    return best - voiceprint.same_words.losses(templates) if voiceprint.same_words else best


def query(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """The query whose score is the weighted sum of each part's cosine."""
    weighted = [part * weight for part, weight in zip(parts, weights, strict=True)]
    return np.concatenate(weighted).astype(np.float32)
