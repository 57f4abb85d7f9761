"""A search or a comparison as text: a few lines or, if `verbose`, all that is stored of it."""

from collections.abc import Iterator, Sequence

from app.cli.output.tables import table
from app.outcome import cautions, recordings_of, sentence, warnings_of
from app.outcome.disguise import IMITATED_NOTE, WHO_SPOKE, WHOM_IMITATED, disguise_sentence
from app.outcome.excerpts import choice_sentences, heard_in, named_part
from app.outcome.quality import finding_sentence, worst_findings
from app.outcome.rates import calibration_words, error_rates, key_rate
from app.outcome.ratios import ratio_in_full, ratio_sentence
from app.records import Candidate, Comparison, Outcome, Search
from models.calibration import VERBAL_SCALE


def result_text(name: str, result: Search | Comparison, top: int = 0, verbose: bool = False) -> str:
    """`name` is the call's, and `top` is how many suspects to list; 0 lists them all."""
    lines = _in_full(result, top) if verbose else _in_brief(result, top)
    return "\n  ".join([_heading(name, result), *filter(None, lines)])


def _heading(name: str, result: Search | Comparison) -> str:
    kind, voice = ("search", result.label) if isinstance(result, Search) else ("comparison", "")
    first, *others = recordings_of(result)
    part = f"pooled with {len(others):,} more" if others else heard_in(first)
    what = ", ".join(filter(None, [name, voice, part]))
    return f"{what} ({kind} record {result.id}, in case {result.case})"


def _in_brief(result: Search | Comparison, top: int) -> Iterator[str]:
    yield sentence(result)
    yield from (f"Warning: {caution}" for caution in cautions(result))
    if result.outcome is not Outcome.CANNOT_ASSESS:
        # Too little speech has a stored warning of its own. It is the first finding.
        poor = [each for each in worst_findings(recordings_of(result))[1:] if each.grade == "poor"]
        yield from (f"Warning: {finding_sentence(each)}" for each in poor)
    yield from _scores(result, top)
    yield key_rate(result)


def _in_full(result: Search | Comparison, top: int) -> Iterator[str]:
    imitated = result.imitated[: top or None] if isinstance(result, Search) else ()
    if isinstance(result, Search):
        yield from choice_sentences(result)
    yield from _quality(result)
    yield sentence(result)
    if result.recording.disguise:
        yield disguise_sentence(result.recording.disguise)
    yield from (f"Warning: {warning}" for warning in warnings_of(result))
    yield f"{WHO_SPOKE}:" if imitated else ""
    yield from _scores(result, top)
    yield from _imitated(imitated)
    if result.outcome is not Outcome.CANNOT_ASSESS:
        yield from (f"{label}: {words}" for label, words in error_rates(result))
    if result.calibration:
        yield "Scale: " + "; ".join(f"{limits}, {words}" for limits, words in VERBAL_SCALE) + "."
    yield _provenance(result)


def _scores(result: Search | Comparison, top: int) -> list[str]:
    if isinstance(result, Comparison):
        return [] if result.score is None else [ratio_sentence(result.ratio)]
    rows = [
        (each.rank, f"{each.score:.3f}", ratio_in_full(each.ratio), each.name)
        for each in result.candidates[: top or None]
    ]
    return table(("Rank", "Score", "Likelihood ratio", "Suspect"), rows, {0, 1})


def _imitated(people: Sequence[Candidate]) -> list[str]:
    rows = [(each.rank, f"{each.score:.3f}", each.name) for each in people]
    lines = table(("Rank", "Score", "Suspect"), rows, {0, 1})
    return [f"{WHOM_IMITATED}:", *lines, IMITATED_NOTE] if people else []


def _quality(result: Search | Comparison) -> Iterator[str]:
    recordings = recordings_of(result)
    for recording in recordings:
        of = f" of {named_part(recording)}" if len(recordings) > 1 else ""
        if recording.quality:
            yield f"Quality{of}: {recording.quality.grade}"
            yield from (f"  {finding_sentence(each)}" for each in recording.quality.findings)


def _provenance(result: Search | Comparison) -> str:
    recordings = recordings_of(result)
    duration_s = sum({each.sha256: each.duration_s for each in recordings}.values())
    return (
        f"{sum(each.net_speech_s for each in recordings):.1f} s of speech in {duration_s:.1f} s. "
        f"{result.model_name} on {result.device.name}. "
        f"Calibration: {calibration_words(result.calibration)}."
    )
