"""Reading a case's people, calls and findings for a bundle, and the results that they rest on."""

from app.bundles.contents import Rows, values_of
from database.findings.evidence import AUTOMATIC_REVIEWER
from database.queries import archive, findings
from database.queries.transfer import rows_where
from database.session import Session
from database.tables.base import now

_WITHHELD = (
    "A finding of this call waited for a blind second review, so its decisions, the call's notes "
    "and the case's conclusion stayed with the sender."
)


def case_rows(session: Session, case_id: int) -> Rows:
    """Nothing in them is masked yet."""
    rows = {"cases": rows_where(session, "cases", "id", [case_id])}
    for name in (
        *("case_details", "case_notes", "exhibits", "comparisons", "reports"),
        *("case_counters", "conclusions", "calls", "findings", "people"),
    ):
        rows[name] = rows_where(session, name, "case_id", [case_id])
    rows["call_notes"] = rows_where(session, "call_notes", "call_id", values_of(rows["calls"]))
    own, compared = values_of(rows["findings"]), values_of(rows["comparisons"])
    for name in ("finding_inputs", "recognitions", "finding_reviews"):
        rows[name] = rows_where(session, name, "finding_id", own)
    links = rows_where(session, "links", "first_id", own)
    rows["links"] = [row for row in links if row["second_id"] in own]
    rows["comparison_inputs"] = rows_where(session, "comparison_inputs", "comparison_id", compared)
    _add_searches(session, rows, case_id)
    _add_hits(session, rows, case_id)
    _withhold_blind(rows)
    _keep_needed_people(session, rows)
    results = {"search_id": "searches", "comparison_id": "comparisons", "hit_id": "hits"}
    rows["shared_audio"] = [
        row
        for column, name in results.items()
        for row in rows_where(session, "shared_audio", column, values_of(rows[name]))
    ]
    return rows


def _add_searches(session: Session, rows: Rows, case_id: int) -> None:
    """A call that was moved here brings the searches that were made before the move."""
    inputs = values_of(rows["finding_inputs"], "input_id")
    rows["search_inputs"] = rows_where(session, "search_inputs", "id", inputs)
    ids = values_of(rows["search_inputs"], "search_id")
    searches = rows_where(session, "searches", "id", ids)
    rows["searches"] = [row | {"case_id": case_id} for row in searches]
    rows["searched_voices"] = rows_where(session, "searched_voices", "search_id", ids)
    groups = values_of(rows["searched_voices"], "group_id")
    rows["search_groups"] = rows_where(session, "search_groups", "id", groups)


def _add_hits(session: Session, rows: Rows, case_id: int) -> None:
    """A moved call may be archived both before and after its move. It travels as one entry."""
    ids = findings.entries_of_cases(session, [case_id]) - archive.erased_entries(session)
    entries = rows_where(session, "archive", "id", ids)
    last = {row["excerpt_id"]: row for row in entries}
    entry_of = {row["id"]: last[row["excerpt_id"]]["id"] for row in entries}
    rows["archive"] = [
        row | {"case_id": case_id} for row in entries if row["id"] in entry_of.values()
    ]

    listed = (hit.id for hit in archive.hits(session) if hit.archive_id in ids)
    hits = rows_where(session, "hits", "id", listed)
    hits = [row | {"archive_id": entry_of[row["archive_id"]]} for row in hits]
    kept = {(row["suspect_id"], row["archive_id"]): row["id"] for row in hits}
    hit_of = {row["id"]: kept[row["suspect_id"], row["archive_id"]] for row in hits}
    rows["hits"] = [row for row in hits if hit_of[row["id"]] == row["id"]]
    reviews = rows_where(session, "reviews", "hit_id", hit_of)
    rows["reviews"] = [row | {"hit_id": hit_of[row["hit_id"]]} for row in reviews]

    # The review of a hit that stays behind gives its reason to the finding's review.
    behind = values_of(rows["finding_reviews"], "hit_review_id") - values_of(reviews)
    reasons = {row["id"]: row["note"] for row in rows_where(session, "reviews", "id", behind)}
    for row in rows["finding_reviews"]:
        if row["hit_review_id"] in reasons:
            row["note"], row["hit_review_id"] = reasons[row["hit_review_id"]], None


def _withhold_blind(rows: Rows) -> None:
    """Anyone can read a bundle's rows, so whatever gives away a hidden decision stays behind.

    Such a finding arrives undecided, and a note on its call says why.
    """
    blind = [row for row in rows["findings"] if row["blind"]]
    if not blind:
        return
    ids, calls = values_of(blind), values_of(blind, "call_id")
    hidden = [row for row in rows["finding_reviews"] if row["finding_id"] in ids]
    of_hits = values_of(hidden, "hit_review_id")
    rows["findings"] = [row | {"blind": False} for row in rows["findings"]]
    rows["finding_reviews"] = [r for r in rows["finding_reviews"] if r["finding_id"] not in ids]
    rows["reviews"] = [row for row in rows["reviews"] if row["id"] not in of_hits]
    rows["conclusions"] = []
    note = {"first_id": None, "at_s": None, "text": _WITHHELD, "examiner": AUTOMATIC_REVIEWER}
    rows["call_notes"] = [
        *(row for row in rows["call_notes"] if row["call_id"] not in calls),
        *({"id": -call, "call_id": call, **note, "added_at": now()} for call in sorted(calls)),
    ]


def _keep_needed_people(session: Session, rows: Rows) -> None:
    """Of someone who was unmarked, only the name travels, and only if a review holds it."""
    present = values_of(row for row in rows["people"] if not row["removed_at"])
    needed = present | values_of(rows["finding_reviews"], "person_id")
    rows["people"] = [row for row in rows["people"] if row["id"] in needed]
    clips = rows_where(session, "person_references", "person_id", present)
    rows["person_references"] = [row for row in clips if not row["removed_at"]]
    carried = values_of(rows["people"])
    for row in rows["finding_reviews"]:  # a moved call's may name a caller of its former case
        row["person_id"] = row["person_id"] if row["person_id"] in carried else None
