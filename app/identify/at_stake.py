"""Which references a call is checked against, so that a large gallery costs no more."""

from collections.abc import Sequence

from app.identify.verdict import Verdict
from app.intake import Intake
from app.records import Outcome
from app.records.decisions import from_stored
from app.records.rows import to_candidates
from app.shared_audio.voices import Known
from database.queries import gallery
from database.ranking import Ranking
from database.session import Session

_LISTED = 5  # the first ranks, whose ratios an analyst acts on


def references_at_stake(
    session: Session, parts: Sequence[Intake], ranking: Ranking, verdict: Verdict
) -> list[Known]:
    """Those that were cut from the call's own files, and those of the suspects it points to.

    It points to anyone who passes the threshold, to the first of a closed set, and to those among
    the first ranks whose ratio favours them. Shared audio only raises a score, so leaving it out
    would help nobody else.
    """
    grounds = from_stored(verdict.grounds)
    level = grounds.threshold.value if grounds.threshold else float("inf")
    first = to_candidates(session, ranking.entries[: max(grounds.leads, _LISTED)], grounds)
    suspects = [
        each
        for each in first
        if each.score > level
        or (each.ratio.value or 0) > 1
        or (each.rank == 1 and verdict.outcome is Outcome.RANKED)
    ]
    found = [(s.name, row) for s in suspects for row in gallery.references(session, s.suspect_id)]
    for part in parts:
        found += gallery.references_from(session, part.staged.sha256)
    return [Known.of(row, name) for name, row in dict.fromkeys(found)]
