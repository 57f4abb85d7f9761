"""How the rates move with the channel, the gallery and the caller. See docs/validation.md."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from tqdm import tqdm

from models.evaluation.figures import Rate, groups, speaker_eer, top
from models.evaluation.sweep_records import TITLES, Point, Sweep
from models.evaluation.treatments import SECOND_CONVERSION, TREATMENTS, Treatment
from models.signal.codecs import MissingCodec
from models.trials.cache import Embed
from models.trials.corpus import Clip, Corpus
from models.trials.lists import PROBE, Entry
from models.trials.rows import folded
from models.trials.scores import Trials
from models.voiceprint import Voiceprint, pool

AS_LISTED = "as listed"

_GALLERY_SIZES = (5, 10, 20, 100, 300, 1000)  # and the list's own, and the largest
_MOST_REFERENCES = 5
_POOLED_S = (10, 20, 40)
_SEED = 0
_NEEDS = {
    "language": "It needs a 'language' column, or conditions that are two-letter language codes.",
    "converters": "It needs disguised probes with a 'method'.",
    "twice": "It needs disguised probes.",
    "sex": "It needs a 'sex' column.",
}


def run_sweeps(
    names: Collection[str],
    corpus: Corpus,
    treated: Callable[[Treatment], Embed],
    most_probes: int | None = None,
    cohort: Corpus | None = None,
    converters_seen: Collection[str] = (),
) -> list[Sweep]:
    """`most_probes` limits each condition in the sweeps that must embed the audio again."""
    trials = Trials.of(corpus)
    sample = capped(corpus.probes, most_probes)
    treatments = [treatment for treatment in TREATMENTS if treatment.sweep in names]
    changed, skipped = _treat(sample, treatments, treated)
    from_scores = {
        "pooled": partial(_by_pooling, corpus),
        "references": partial(_by_references, corpus),
        "gallery": partial(_by_gallery_size, corpus, cohort),
        "language": partial(_by_language, corpus, trials),
        "converters": partial(_by_converter, trials, converters_seen),
        "twice": partial(_by_conversions, trials),
        "sex": partial(_by_sex, corpus, trials),
    }
    sweeps = []
    for name in (name for name in TITLES if name in names):
        points = list(from_scores[name]()) if name in from_scores else []
        if own := [treatment for treatment in treatments if treatment.sweep == name]:
            before = [clip for clip in sample if _suits(own[0], clip[0])]
            for level, probes in [(AS_LISTED, before), *((t.level, changed[t]) for t in own)]:
                if probes:
                    points += _points(level, Trials.of(_with_probes(corpus, probes)))
        reasons = [f"{t.level} was skipped. {skipped[t]}" for t in own if t in skipped]
        if not points:
            reasons.append(f"Nothing was measured. {_NEEDS.get(name, '')}".strip())
        sweeps.append(Sweep(name, tuple(points), tuple(reasons)))
    return sweeps


def capped(probes: Sequence[Clip], most: int | None) -> list[Clip]:
    """At most `most` probes of each condition, taken from its speakers in turn."""
    turns: Counter[tuple[str, str]] = Counter()
    queues = defaultdict(list)
    for entry, voiceprint in _shuffled(probes):
        turns[entry.condition, entry.speaker] += 1
        queues[entry.condition].append((turns[entry.condition, entry.speaker], (entry, voiceprint)))
    return [
        clip for queue in queues.values() for _, clip in sorted(queue, key=lambda q: q[0])[:most]
    ]


def _shuffled(probes: Sequence[Clip]) -> list[Clip]:
    """In an order that depends on the files' names alone."""
    return sorted(
        probes, key=lambda c: (zlib.crc32(c[0].path.name.encode(errors="replace")), c[0].path)
    )


def _treat(
    probes: Sequence[Clip], treatments: Sequence[Treatment], treated: Callable[[Treatment], Embed]
) -> tuple[dict[Treatment, list[Clip]], dict[Treatment, str]]:
    embedders = {treatment: treated(treatment) for treatment in treatments}
    changed: dict[Treatment, list[Clip]] = {treatment: [] for treatment in treatments}
    skipped: dict[Treatment, str] = {}
    for entry, _ in tqdm(probes, "Sweeps", unit="probe", leave=False, disable=None):
        for treatment, embed in embedders.items():
            if treatment in skipped or not _suits(treatment, entry):
                continue
            try:
                if voiceprint := embed(entry.path):
                    changed[treatment].append((entry, voiceprint))
            except MissingCodec as error:
                changed[treatment], skipped[treatment] = [], str(error)
    return changed, skipped


def _suits(treatment: Treatment, probe: Entry) -> bool:
    return treatment is not SECOND_CONVERSION or (probe.disguised and _conversions(probe) == 1)


def _conversions(probe: Entry) -> int:
    """How many converters the method names: `A+B` is two, `VQVC+` one and `VQVC++B` two."""
    steps = probe.method.partition("(")[0].split("+")
    return max(sum(bool(step.strip()) for step in steps), 1)


def _with_probes(corpus: Corpus, probes: Sequence[Clip]) -> Corpus:
    references = [clip for clip in corpus.clips if clip[0].role != PROBE]
    return Corpus(corpus.name, (*references, *probes))


def _points(level: str, trials: Trials, suspects: int | None = None) -> Iterator[Point]:
    """A point for each condition. `suspects` is the gallery size, if each probe had its own."""
    for condition, keep in groups(trials, lambda entry: entry.condition).items():
        group = trials.where(keep)
        eer = Rate() if suspects else speaker_eer(group)
        probes, size = len(group.probes) + len(group.too_short), suspects or len(group.suspects)
        yield Point(level, condition, probes, size, eer, top(1, group), top(5, group))


def _by_label(trials: Trials, label: Callable[[Entry], str]) -> Iterator[Point]:
    for level, keep in groups(trials, label).items():
        yield from _points(level, trials.where(keep))


def _by_pooling(corpus: Corpus) -> Iterator[Point]:
    yield from _points(AS_LISTED, Trials.of(corpus))
    for seconds in _POOLED_S:
        if pools := list(_pools(corpus.probes, seconds)):
            yield from _points(f"{seconds} s", Trials.of(_with_probes(corpus, pools)))


def _pools(probes: Sequence[Clip], seconds: float) -> Iterator[Clip]:
    """Pool each speaker's probes of a condition into voiceprints of at least `seconds`."""
    waiting: dict[tuple[str, str], list[Voiceprint]] = defaultdict(list)
    for entry, voiceprint in _shuffled(probes):
        own = waiting[entry.condition, entry.speaker]
        own.append(voiceprint)
        if sum(each.net_speech_s for each in own) >= seconds:
            yield entry, pool(own)
            own.clear()


def _by_references(corpus: Corpus) -> Iterator[Point]:
    random = np.random.default_rng(_SEED)
    shuffled = [
        [sorted(clips, key=lambda clip: clip[0].path)[i] for i in random.permutation(len(clips))]
        for clips in corpus.suspects.values()
    ]
    for count in range(1, min(max(map(len, shuffled)), _MOST_REFERENCES) + 1):
        references = [clip for clips in shuffled for clip in clips[:count]]
        level = str(count) if count <= min(map(len, shuffled)) else f"up to {count}"
        yield from _points(level, Trials.of(replace(corpus, clips=(*references, *corpus.probes))))


def _by_gallery_size(corpus: Corpus, cohort: Corpus | None) -> Iterator[Point]:
    """A probe's gallery has its speaker, then the list's other suspects, and then the cohort."""
    trials = Trials.of(corpus.with_cohort(cohort)).enrolled
    peers = corpus.suspects
    stranger = np.array([name not in peers for name in trials.suspects])
    turn = np.random.default_rng(_SEED).random(trials.scores.shape) + stranger
    place = np.where(trials.is_target, -1, turn).argsort(axis=1).argsort(axis=1)
    largest = len(trials.suspects)
    for size in sorted({*(s for s in _GALLERY_SIZES if s < largest), len(peers), largest}):
        met = replace(trials, scores=np.where(place < size, trials.scores, -np.inf))
        yield from _points(str(size), met, size)


def _by_language(corpus: Corpus, trials: Trials) -> Iterator[Point]:
    """Rank among all suspects, and among those of the same language, which is harder."""

    def language(entry: Entry) -> str:
        is_code = len(entry.condition) == 2 and entry.condition.isalpha()
        return entry.language or (entry.condition if is_code else "")

    for level, keep in groups(trials, language).items():
        group = trials.where(keep)
        speakers = {entry.speaker for entry, _ in corpus.clips if keep(entry)}
        columns = [index for index, name in enumerate(group.suspects) if name in speakers]
        galleries = {level: group}
        if 1 < len(columns) < len(group.suspects):
            suspects = tuple(group.suspects[column] for column in columns)
            alike = replace(group, suspects=suspects, scores=group.scores[:, columns])
            galleries[f"{level}, among its speakers"] = alike
        for name, gallery in galleries.items():
            for point in _points(name, gallery):
                yield replace(point, condition="all") if point.condition == level else point


def _by_converter(trials: Trials, converters_seen: Collection[str]) -> Iterator[Point]:
    """By whether training saw the converter. A variant such as `X (ablation)` counts as `X`."""

    def system(method: str) -> str:
        return folded(method.partition("(")[0])

    seen = set(map(system, converters_seen))

    def label(entry: Entry) -> str:
        if not (entry.disguised and entry.method) or _conversions(entry) > 1:
            return ""
        return "seen" if system(entry.method) in seen else "unseen"

    return _by_label(trials, label)


def _by_conversions(trials: Trials) -> Iterator[Point]:
    return _by_label(trials, lambda e: e.method if e.disguised and _conversions(e) > 1 else "")


def _by_sex(corpus: Corpus, trials: Trials) -> Iterator[Point]:
    """A speaker's sex may be given on just one of their rows."""
    sexes = {entry.speaker: entry.sex for entry, _ in corpus.clips if entry.sex}

    def source(entry: Entry) -> str:
        return entry.sex or sexes.get(entry.speaker, "")

    def pair(entry: Entry) -> str:
        imitated = entry.imitated_sex or sexes.get(entry.imitated)
        return f"{source(entry)} to {imitated}" if source(entry) and imitated else ""

    yield from _by_label(trials, source)
    yield from _by_label(trials, pair)
