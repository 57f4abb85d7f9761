"""Reading a case's rows for a bundle, with nothing of the suspects who aren't involved."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.bundles.contents import TABLES, Rows
from app.bundles.masking import mask_names
from app.outcome import counted
from app.privacy.involvement import involved_in
from app.privacy.masking import MASKED
from database.queries import gallery, imports, privacy, rulings
from database.ranking import RANKING
from database.tables import AnalysisRow, ExcerptRow, ReferenceRow

_IDS_AT_ONCE = 10_000
_RANKINGS = ("ranking", "imitated")


@dataclass(frozen=True)
class Gathered:
    rows: Rows
    masked: int
    notes: list[str]


def gather(session: Session, case_id: int, also: Collection[str]) -> Gathered:
    """`also` names suspects of its rankings who count as involved."""
    rows = _results(session, case_id)
    ids = {i for search in rows["searches"] for key in _RANKINGS for i in _templates(search[key])}
    owners = dict(zip(ids, gallery.template_owners(session, list(ids)), strict=True))
    erased = set(session.scalars(select(privacy.ErasedSuspectRow.suspect_id)))
    involved = involved_in(session, case_id, also)

    rows["suspects"] = _where(session, "suspects", "id", involved)
    for name in ("former_names", "merges"):
        rows[name] = _where(session, name, "suspect_id", involved)
    shown = [template for template, (owner, *_) in owners.items() if owner in involved]
    rows["templates"] = _where(session, "templates", "id", shown)
    notes = _add_recordings(session, rows, involved)
    carried = _all(rows["reference_clips"])
    rows["rulings"] = _where(session, "rulings", "reference_id", carried)
    for row in rows["shared_audio"]:  # the other recording may be an uninvolved suspect's
        row["reference_id"] = row["reference_id"] if row["reference_id"] in carried else None
    closing = set(session.scalars(imports.closing_revisions()))
    for row in (*rows["reference_clips"], *rows["templates"]):
        row["removed_in"] = None if row["removed_in"] in closing else row["removed_in"]
    _mask_places(rows, owners, involved, erased)
    if changed := mask_names(session, rows, involved):
        notes.append(f"An uninvolved suspect's name was masked in {counted(changed, 'text')}.")
    masked = {owner for owner, *_ in owners.values()} - involved - erased
    return Gathered({name: rows[name] for name in TABLES}, len(masked), notes)


def _results(session: Session, case_id: int) -> Rows:
    rows = {"cases": _where(session, "cases", "id", [case_id])}
    for name in ("case_details", "case_notes", "exhibits", "searches", "comparisons", "reports"):
        rows[name] = _where(session, name, "case_id", [case_id])
    for name in ("search_inputs", "searched_voices"):
        rows[name] = _where(session, name, "search_id", _all(rows["searches"]))
    groups, compared = _all(rows["searched_voices"], "group_id"), _all(rows["comparisons"])
    rows["search_groups"] = _where(session, "search_groups", "id", groups)
    rows["comparison_inputs"] = _where(session, "comparison_inputs", "comparison_id", compared)
    gone = set(session.scalars(select(privacy.ErasedCallRow.archive_id)))
    archived = _where(session, "archive", "case_id", [case_id])
    rows["archive"] = [row for row in archived if row["id"] not in gone]
    hits = _where(session, "hits", "archive_id", _all(rows["archive"]))
    rows["reviews"] = _where(session, "reviews", "hit_id", _all(hits))
    reviewed = _all(rows["reviews"], "hit_id")
    listed = imports.imported_people(session) | privacy.merged_into_enrolled(session)
    rows["hits"] = [  # as they are listed: a removed suspect's no longer wait
        hit
        for hit in hits
        if hit["id"] in reviewed
        or hit["suspect_id"] in listed
        or gallery.suspect_by_id(session, hit["suspect_id"])
    ]
    results = {"search_id": "searches", "comparison_id": "comparisons", "hit_id": "hits"}
    rows["shared_audio"] = [
        row
        for column, name in results.items()
        for row in _where(session, "shared_audio", column, _all(rows[name]))
    ]
    return rows


def _add_recordings(session: Session, rows: Rows, involved: set[int]) -> list[str]:
    """The case's own files, and the references that its results rest on."""
    heard = _all([*rows["search_inputs"], *rows["comparison_inputs"]], "analysis_id")
    excerpts = _all(_where(session, "analyses", "id", heard), "excerpt_id")
    own = _all([*_where(session, "excerpts", "id", excerpts), *rows["exhibits"]], "sha256")
    revisions = _all([*rows["searches"], *rows["hits"]], "gallery_revision")
    query = select(ExcerptRow.sha256, ReferenceRow.suspect_id).select_from(ReferenceRow)
    query = query.join(AnalysisRow).join(ExcerptRow)

    def of_another(sha256: str) -> bool:
        owners = session.execute(query.where(ExcerptRow.sha256 == sha256))
        return not privacy.is_erased(sha256) and any(each not in involved for _, each in owners)

    rows["reference_clips"], left_out = [], 0
    for row in _where(session, "reference_clips", "suspect_id", involved):
        excerpt = session.get_one(AnalysisRow, row["analysis_id"]).excerpt
        last = row["removed_in"] or float("inf")
        clip = session.get_one(ReferenceRow, row["id"])
        used = any(
            row["added_in"] <= each < last and not rulings.is_set_aside(rulings.up_to(clip, each))
            for each in revisions
        )
        if excerpt.id in excerpts or used:
            if excerpt.sha256 not in own and of_another(excerpt.sha256):
                left_out += 1
            else:
                rows["reference_clips"].append(row)
    heard |= _all(rows["reference_clips"], "analysis_id")
    rows["analyses"] = _where(session, "analyses", "id", heard)
    rows["excerpts"] = _where(session, "excerpts", "id", _all(rows["analyses"], "excerpt_id"))
    hashes = own | _all(rows["excerpts"], "sha256")
    rows["recordings"] = _where(session, "recordings", "sha256", hashes)

    notes = []
    if left_out:
        notes.append(
            f"Left out: {counted(left_out, 'reference')} whose file is an uninvolved suspect's "
            "reference too."
        )
    if shared := sum(map(of_another, own)):
        notes.append(
            f"The bundle holds {counted(shared, 'recording')} that the case can't do without, "
            "and from which an uninvolved suspect was enrolled. The name is masked, the voice not."
        )
    return notes


def _mask_places(
    rows: Rows, owners: dict[int, tuple[int, str, int]], involved: set[int], erased: set[int]
) -> None:
    """A mask stands for a place in a ranking, and not for a person.

    One person's scores against many voiceprints would be enough to work out their template.
    """
    suspects: dict[tuple, int] = {}
    templates: dict[tuple, int] = {}
    opened_at = rows["cases"][0]["opened_at"]

    def suspect(place: tuple, name: str) -> int:
        if (place, name) not in suspects:
            id_ = suspects[place, name] = -1 - len(suspects)
            names = {"name": name, "folded_name": name.casefold()}
            rows["suspects"].append({"id": id_, **names, "enrolled_at": opened_at})
            rows["suspects"][-1]["removed_in"] = None
        return suspects[place, name]

    def template(place: tuple, real: int) -> int:
        owner, shown, references = owners[real]
        if owner in involved:
            return real
        name = privacy.ERASED if owner in erased or shown == privacy.ERASED else MASKED
        if (key := (place, name, references)) not in templates:
            templates[key] = -1 - len(templates)
            rows["templates"].append(
                {"id": templates[key], "suspect_id": suspect(place, name), "suspect_name": name}
                | {"reference_count": references, "narrowband": False, "disguised": False}
                | {"model_sha256": "", "added_in": 0, "removed_in": None, "vector": b""}
            )
        return templates[key]

    for search in rows["searches"]:
        for key in _RANKINGS:
            entries = np.frombuffer(search[key], RANKING).copy()
            ranked = enumerate(_templates(search[key]))
            entries["template"] = [template((key, rank), real) for rank, real in ranked]
            search[key] = entries.tobytes()
    for row in (*rows["comparisons"], *rows["hits"]):
        if row["suspect_id"] is not None and row["suspect_id"] not in involved:
            row["suspect_id"] = suspect(("erased", row["suspect_id"]), privacy.ERASED)


def _templates(ranking: bytes) -> list[int]:
    return list(np.frombuffer(ranking, RANKING)["template"].tolist())


def _all(rows: Iterable[dict[str, Any]], column: str = "id") -> set[Any]:
    return {row[column] for row in rows} - {None}


def _where(session: Session, name: str, column: str, values: Iterable[Any]) -> list[dict[str, Any]]:
    """In the order in which they were stored."""
    table, wanted = TABLES[name], list(values)
    found = [
        dict(row)
        for start in range(0, len(wanted), _IDS_AT_ONCE)
        for row in session.execute(
            select(table).where(table.c[column].in_(wanted[start : start + _IDS_AT_ONCE]))
        ).mappings()
    ]
    return sorted(found, key=lambda row: [row[key.name] for key in table.primary_key])
