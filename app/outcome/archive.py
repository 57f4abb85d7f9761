"""Hits on archived calls, and links between them, in words."""

from app.outcome.excerpts import named_part, turns
from app.outcome.numbers import counted, percent
from app.outcome.ratios import ratio_sentence
from app.records import ArchiveHit, Linking, Review
from models.selection import merged


def hit_sentence(hit: ArchiveHit) -> str:
    extrapolated = ", extrapolated" if hit.threshold.extrapolated else ""
    removed = " A reference behind this score has since been removed." * hit.reference_removed
    cut = merged(span for each in hit.shared_audio for span in each.ranges)
    shared = f" Audio that it shares with another recording was left out: {turns(cut)}." * bool(cut)
    return (
        f"{named_part(hit.call.recording)}, of the case {hit.call.case}, "
        f"scores {hit.score:.3f} against {hit.suspect}. "
        f"The threshold is {hit.threshold.value:.3f}{extrapolated}, for "
        f"{percent(hit.false_hit_rate)} false hits in a search of "
        f"{counted(hit.archive_size, 'archived call')}. {ratio_sentence(hit.ratio)}"
        f"{shared}{removed}"
    )


def review_sentence(hit: ArchiveHit) -> str:
    if hit.review is Review.WAITING or hit.reviewed_at is None:
        return "Waiting for review."
    by = f" by {hit.reviewer}" if hit.reviewer else ""
    note = f" Note: {hit.note}" if hit.note else ""
    return f"{hit.review.capitalize()}{by} on {hit.reviewed_at:%Y-%m-%d}.{note}"


def link_count(linking: Linking) -> str:
    groups, calls = len(linking.groups), linking.compared
    return f"{counted(groups, 'group')} among {counted(calls, 'archived call')}"
