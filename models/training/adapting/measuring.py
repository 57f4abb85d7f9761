"""The held-out speakers' calls, and what a model makes of them before and after adapting."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from models.calibration.conditions import Condition
from models.calibration.fitting.fit import LEAST_SPEAKERS as LEAST_HEARD
from models.engines.trident import TridentEngine
from models.errors import TrainingError
from models.evaluation.embedding import Embedder
from models.evaluation.figures import Figures, figures_of, groups
from models.evaluation.percentages import percent_cell, percent_with_interval
from models.model import Model
from models.training.adapting import calls
from models.training.adapting.speakers import Speaker
from models.training.export.validating import Encodings
from models.training.speech.features import Features
from models.training.speech.shard import GENUINE
from models.trials.cache import cached
from models.trials.corpus import Corpus, embed_corpus
from models.trials.lists import PROBE, REFERENCE, Entry
from models.trials.scores import Trials
from models.units import Floats
from models.voiceprint import ADAPTED

HEADER = ("Calls", "Model", "Count", "EER, %", "Top-1, %", "Heard as disguised, %")
_UNDISGUISED, _BY_PHONE = "undisguised", " by phone"


@dataclass(frozen=True)
class Change:
    """The figures of one kind of call."""

    calls: str
    before: Figures
    after: Figures

    @property
    def warning(self) -> str | None:
        before, after = (each.heard_as_disguised.value or 0 for each in (self.before, self.after))
        if self.calls.startswith(_UNDISGUISED) and after > before:
            return (
                f"Some of these calls were taken for the converter's: {self.calls}. Fit on more "
                "speech, or search only that converter's calls with this model."
            )
        if (self.after.eer.value or 0) <= (self.before.eer.value or 0):
            return None
        return f"The EER rose for these calls: {self.calls}. Search such calls with the base model."

    @property
    def rows(self) -> list[list[str]]:
        return [
            [
                self.calls,
                when,
                str(figures.probes),
                percent_with_interval(figures.eer.value, figures.eer.interval),
                percent_cell(figures.top1.value),
                percent_cell(figures.heard_as_disguised.value),
            ]
            for when, figures in (("before", self.before), ("after", self.after))
        ]


def entries_of(speakers: Sequence[Speaker], converter: str, folder: Path) -> Iterator[Entry]:
    """References, calls of 20 s with and without the converter, and other probes as they are.

    Each call comes a second time by telephone.
    """
    for number, speaker in enumerate(speakers):
        yield from (Entry(path, speaker.name, REFERENCE, GENUINE) for path in speaker.references)
        undisguised = (("", call) for call in calls.calls_in(speaker.genuine))
        for made, method in ((undisguised, ""), (_converted_calls(speaker), converter)):
            condition = "converted" if method else GENUINE
            for count, (imitated, call) in enumerate(made):
                for line, heard in (("", call), (_BY_PHONE, calls.by_phone(call, number + count))):
                    path = calls.save(heard, folder / f"{number}-{condition}-{count}{line}.flac")
                    yield Entry(path, speaker.name, PROBE, condition, method, imitated)
        yield from speaker.others


def _converted_calls(speaker: Speaker) -> Iterator[tuple[str, Floats]]:
    """Each with whom it imitates. Targets with too little for a call are mixed, and go unnamed."""
    by_target, mixed = defaultdict(list), []
    for conversion, _ in speaker.pairs:
        by_target[speaker.targets[conversion]].append(conversion)
    for target, paths in by_target.items():
        own = list(calls.calls_in(paths))
        yield from ((target, call) for call in own)
        mixed += [] if own else paths
    yield from (("", call) for call in calls.calls_in(mixed))


class Listener:
    """Embeds lists with a model and with its adaptation, and runs the networks once for both."""

    def __init__(self, base: Model, encodings: Encodings, features: Features, cache: Path) -> None:
        self._base, self._encodings, self._features, self._cache = base, encodings, features, cache

    def corpus(self, model: Model, name: str, entries: Sequence[Entry]) -> Corpus:
        engine = TridentEngine(model)
        assert engine.heads
        engine.heads.features = self._features
        embed = partial(self._encodings.voiceprint, engine)
        probes = tqdm([e for e in entries if e.role == PROBE], name, unit="call", mininterval=5)
        heard = embed_corpus(name, probes, cached(embed, model, self._cache, "adapting"))
        # Adapting leaves templates as they are, so the base model's references serve both.
        references = [entry for entry in entries if entry.role != PROBE]
        known = Embedder(self._base, self._cache).corpus(name, references)
        return Corpus(
            name,
            (*((e, replace(v, model=model.sha256)) for e, v in known.clips), *heard.clips),
            known.too_short + heard.too_short,
            known.unreadable + heard.unreadable,
        )


def require_recognised(corpora: Sequence[Corpus], converter: str) -> None:
    """The calls that an adaptation changes must be calibrated, and that needs enough of them."""
    speakers = {
        entry.speaker
        for corpus in corpora
        for entry, voiceprint in corpus.probes
        if entry.method == converter and Condition.of(voiceprint).state == ADAPTED
    }
    if len(speakers) < LEAST_HEARD:
        raise TrainingError(
            f"The adaptation recognises {converter} behind {len(speakers)} held-out speakers, and "
            f"calibrating needs {LEAST_HEARD}. Add speakers, or raise --hours."
        )


def changes(before: Corpus, after: Corpus, converter: str, joined: Path) -> list[Change]:
    """For each kind of call in one list. `joined` is the folder of the calls of 20 s."""

    def kind(entry: Entry) -> str:
        if entry.path.parent != joined:
            return f"{entry.condition}, as listed"
        line = _BY_PHONE if entry.path.stem.endswith(_BY_PHONE) else ""
        return f"{converter if entry.method else _UNDISGUISED}, {calls.CALL_S} s{line}"

    trials = Trials.of(before), Trials.of(after)
    return [
        Change(name, *(figures_of(each, keep) for each in trials))
        for name, keep in groups(trials[0], kind).items()
    ]
