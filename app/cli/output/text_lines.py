"""Records as text for a terminal. Names come last on a line, since scripts differ in width."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from app.names import printable
from app.outcome import IMITATED_NOTE, WHO_SPOKE, WHOM_IMITATED, disguise_sentence, sentence
from app.outcome.excerpts import choice_sentences, heard_in, named_part
from app.outcome.references import standing
from app.outcome.weight import (
    calibration_words,
    imitation_words,
    measured_rates,
    ratio_in_full,
    ratio_sentence,
    scale,
)
from app.records import (
    ArchivedCall,
    Candidate,
    Case,
    Comparison,
    EngineInfo,
    Recording,
    Reference,
    Search,
    SearchGroup,
    Suspect,
)
from models.calibration import Ratio, Threshold
from models.signal.quality import Quality

_RATIO = "Likelihood ratio"


def suspects(records: Sequence[Suspect]) -> Iterator[str]:
    yield "Enrolled (UTC)    References  Suspect" if records else "Nobody is enrolled."
    for each in records:
        aside = f" ({each.set_aside_count} set aside)" if each.set_aside_count else ""
        yield f"{_when(each.enrolled_at)}  {each.reference_count:10}  {each.name}{aside}"


def references(records: Sequence[Reference]) -> Iterator[str]:
    yield "  Clip  Added (UTC)         Speech  SHA-256       File"
    for each in records:
        yield f"{each.id:6}  {_when(each.added_at)}  {_recording(each.recording)}"
        yield from (f"        {line}" for line in standing(each))
        yield from (f"        Warning: {warning}" for warning in each.warnings)


def cases(records: Sequence[Case]) -> Iterator[str]:
    yield "Opened (UTC)      Searches  Case" if records else "There are no cases."
    for each in records:
        examiner = f" (examiner: {each.examiner})" if each.examiner else ""
        yield f"{_when(each.opened_at)}  {each.search_count:8}  {each.name}{examiner}"


def archive(records: Sequence[ArchivedCall]) -> Iterator[str]:
    head = "  Call  Archived (UTC)      Speech  SHA-256       File"
    yield head if records else "The archive is empty."
    for each in records:
        enrolled = f"; now a reference of {each.enrolled_as}" if each.enrolled_as else ""
        about = f"{_recording(each.recording)} (case: {each.case}{enrolled})"
        yield f"{each.id:6}  {_when(each.archived_at)}  {about}"


def engine(info: EngineInfo) -> str:
    origin = info.folder or ("bundled" if info.chosen else "the bundled default")
    uncalibrated = "None, so the engine ranks but gives no leads"
    calibration = calibration_words(info.calibration) if info.calibration else uncalibrated
    lines = [
        f"Model:        {info.name} ({printable(str(origin))})",
        f"SHA-256:      {info.sha256}",
        f"Calibration:  {calibration}",
    ]
    return "\n".join([*lines, *([f"Warning: {info.notice}"] if info.notice else [])])


def searches(records: Sequence[Search], top: int) -> Iterator[str]:
    if not records:
        yield "The case has no searches."
    for each in records:
        yield search(f"{_when(each.searched_at)} UTC  {each.recording.name}", each, top)


def comparisons(records: Sequence[Comparison]) -> Iterator[str]:
    if not records:
        yield "The case has no comparisons."
    for each in records:
        yield comparison(f"{_when(each.compared_at)} UTC  {each.recording.name}", each)


def group(heading: str, found: SearchGroup, top: int) -> str:
    return "\n".join(search(heading, each, top) for each in found.searches)


def search(heading: str, found: Search, top: int) -> str:
    listed = found.candidates[: top or None]
    lines = [f"{heading}, {found.label}" if found.label else heading, *choice_sentences(found)]
    lines += [
        *_heard(found.recordings),
        *_outcome(found),
        *_rankings(listed, found.imitated[: top or None]),
    ]
    lines += _threshold(found.threshold)
    if found.rates:
        lines.append(measured_rates(found.rates, found.closed_set))
    if found.threshold and (imitation := imitation_words(found.threshold)):
        lines.append(imitation)
    lines += _scale([candidate.ratio for candidate in listed])
    return "\n  ".join([*lines, _provenance(found, "Search")])


def comparison(heading: str, found: Comparison) -> str:
    lines = [heading, *_heard([found.recording]), *_outcome(found)]
    if found.score is not None:
        lines.append(ratio_sentence(found.ratio))
    if found.threshold:
        lines += [*_threshold(found.threshold), measured_rates(found.threshold)]
    return "\n  ".join([*lines, *_scale([found.ratio]), _provenance(found, "Comparison")])


def _heard(recordings: Sequence[Recording]) -> Iterator[str]:
    for each in recordings:
        if len(recordings) > 1:
            yield f"Heard: {named_part(each)}"
        elif part := heard_in(each):
            yield f"Heard: {part}."
        if each.quality:
            yield from _quality(each.quality)


def _quality(quality: Quality) -> Iterator[str]:
    yield f"Quality: {quality.grade}"
    width = max(len(each.value) for each in quality.findings)
    for each in quality.findings:
        yield f"  {each.measure:10}  {each.value:{width}}  {each.meaning}"


def _outcome(found: Search | Comparison) -> Iterator[str]:
    yield sentence(found)
    if found.recording.disguise:
        yield disguise_sentence(found.recording.disguise)
    for warning in filter(None, (*found.warnings, found.device.notice)):
        yield f"Warning: {warning}"


def _rankings(spoke: Sequence[Candidate], imitated: Sequence[Candidate]) -> Iterator[str]:
    if imitated:
        yield f"{WHO_SPOKE}:"
    if spoke:
        weights = [ratio_in_full(candidate.ratio) for candidate in spoke]
        width = max(map(len, [_RATIO, *weights]))
        yield f"Rank   Score  {_RATIO:{width}}  Suspect"
        for each, weight in zip(spoke, weights, strict=True):
            yield f"{each.rank:4}  {each.score:6.3f}  {weight:{width}}  {each.name}"
    if imitated:
        yield f"{WHOM_IMITATED}:"
        yield "Rank   Score  Suspect"
        yield from (f"{each.rank:4}  {each.score:6.3f}  {each.name}" for each in imitated)
        yield IMITATED_NOTE


def _threshold(threshold: Threshold | None) -> list[str]:
    if threshold is None:
        return []
    return [f"Threshold {threshold.value:.3f}{', extrapolated' * threshold.extrapolated}."]


def _scale(ratios: Sequence[Ratio]) -> list[str]:
    if all(ratio.value is None for ratio in ratios):
        return []
    return ["Scale: " + "; ".join(f"{limits}, {words}" for limits, words in scale()) + "."]


def _provenance(found: Search | Comparison, kind: str) -> str:
    heard = found.recordings if isinstance(found, Search) else [found.recording]
    duration_s = sum({each.sha256: each.duration_s for each in heard}.values())
    return (
        f"{sum(each.net_speech_s for each in heard):.1f} s of speech in {duration_s:.1f} s. "
        f"{found.model_name} on {found.device.name}. "
        f"Calibration: {calibration_words(found.calibration)}. "
        f"{kind} record {found.id}, in case {found.case}."
    )


def _recording(recording: Recording) -> str:
    return f"{recording.net_speech_s:6.1f} s  {recording.sha256[:12]}  {named_part(recording)}"


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
