"""Reading a case's rows for a bundle, with nothing of the suspects who aren't involved."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from app.bundles.casework import case_rows
from app.bundles.contents import Rows, values_of
from app.bundles.masking import mask_names
from app.outcome.numbers import counted
from app.privacy.involvement import involved_in
from app.privacy.masking import MASKED
from database.erased import ERASED, is_erased
from database.findings.standing import Standing
from database.queries import findings, gallery, imports, privacy, rulings, templates
from database.queries.templates import Owner
from database.queries.transfer import TABLES, rows_where
from database.ranking import RANKING, template_ids
from database.session import Session
from database.tables.gallery import ReferenceRow
from database.tables.recordings import AnalysisRow

_RANKINGS = ("ranking", "imitated")


@dataclass(frozen=True)
class Gathered:
    rows: Rows
    masked: int
    notes: list[str]


def gather(session: Session, case_id: int, also: Collection[str]) -> Gathered:
    """Read and mask the case's rows. `also` names ranked suspects who count as involved."""
    rows = case_rows(session, case_id)
    ids = {i for search in rows["searches"] for key in _RANKINGS for i in template_ids(search[key])}
    owners = dict(zip(ids, templates.owners(session, list(ids)), strict=True))
    erased = privacy.erased_suspects(session)
    involved = involved_in(session, case_id, also)

    rows["suspects"] = rows_where(session, "suspects", "id", involved)
    for name in ("former_names", "merges"):
        rows[name] = rows_where(session, name, "suspect_id", involved)
    shown = [template for template, (owner, *_) in owners.items() if owner in involved]
    rows["templates"] = rows_where(session, "templates", "id", shown)
    notes = _add_recordings(session, rows, involved)
    carried = values_of(rows["reference_clips"])
    rows["rulings"] = rows_where(session, "rulings", "reference_id", carried)
    for row in rows["shared_audio"]:  # the other recording may be an uninvolved suspect's
        row["reference_id"] = row["reference_id"] if row["reference_id"] in carried else None
    closing = imports.closing_revision_ids(session)
    for row in (*rows["reference_clips"], *rows["templates"]):
        row["removed_in"] = None if row["removed_in"] in closing else row["removed_in"]
    _mask_places(rows, owners, involved, erased)
    _add_limit(session, rows, case_id, involved)
    if changed := mask_names(session, rows, involved):
        notes.append(f"An uninvolved suspect's name was masked in {counted(changed, 'text')}.")
    if blind := sum(row.blind for row in findings.by_ids(session, values_of(rows["findings"]))):
        notes.append(
            f"The bundle has {counted(blind, 'finding')} undecided, for a blind second review. "
            "The first decisions, those calls' notes and the conclusion stay here until it is made."
        )
    masked = {owner for owner, *_ in owners.values()} - involved - erased
    return Gathered({name: rows[name] for name in TABLES}, len(masked), notes)


def _add_recordings(session: Session, rows: Rows, involved: set[int]) -> list[str]:
    """Add the case's files and the references behind its results. Returns notes."""
    used_by = [*rows["search_inputs"], *rows["comparison_inputs"], *rows["person_references"]]
    analysed = values_of(used_by, "analysis_id")
    excerpts = values_of(rows_where(session, "analyses", "id", analysed), "excerpt_id")
    own = values_of([*rows_where(session, "excerpts", "id", excerpts), *rows["exhibits"]], "sha256")
    revisions = values_of([*rows["searches"], *rows["hits"]], "gallery_revision")

    def of_another(sha256: str) -> bool:
        return not is_erased(sha256) and bool(gallery.owners_of_file(session, sha256) - involved)

    rows["reference_clips"], left_out = [], 0
    for row in rows_where(session, "reference_clips", "suspect_id", involved):
        excerpt = session.get_one(AnalysisRow, row["analysis_id"]).excerpt
        last = row["removed_in"] or float("inf")
        clip = session.get_one(ReferenceRow, row["id"])
        used = any(
            row["added_in"] <= each < last and not rulings.is_set_aside(rulings.up_to(clip, each))
            for each in revisions
        )
        if excerpt.id in excerpts or used or (excerpt.sha256 in own and not row["removed_in"]):
            if excerpt.sha256 not in own and of_another(excerpt.sha256):
                left_out += 1
            else:
                rows["reference_clips"].append(row)
    analysed |= values_of(rows["reference_clips"], "analysis_id")
    rows["analyses"] = rows_where(session, "analyses", "id", analysed)
    rows["excerpts"] = rows_where(
        session, "excerpts", "id", values_of(rows["analyses"], "excerpt_id")
    )
    hashes = own | values_of(rows["excerpts"], "sha256")
    rows["recordings"] = rows_where(session, "recordings", "sha256", hashes)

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


def _add_limit(session: Session, rows: Rows, case_id: int, involved: set[int]) -> None:
    """Carry the case's limit if it sets an involved suspect aside. One mask stands for the rest."""
    standing = Standing(session)
    inside = sorted(each for each in involved if standing.within_limit(each, case_id))
    if len(inside) == len(involved):
        rows["case_suspects"] = []
        return
    rows["case_suspects"] = [
        {"id": number, "case_id": case_id, "suspect_id": suspect_id}
        for number, suspect_id in enumerate([*inside, _add_mask(rows, MASKED)], 1)
    ]


def _add_mask(rows: Rows, name: str) -> int:
    """Masks come last among the suspects, and their ids count down from -1."""
    id_ = min(rows["suspects"][-1]["id"] if rows["suspects"] else 0, 0) - 1
    rows["suspects"].append(
        {"id": id_, "name": name, "folded_name": name.casefold()}
        | {"enrolled_at": rows["cases"][0]["opened_at"], "removed_in": None}
    )
    return id_


def _mask_places(
    rows: Rows, owners: dict[int, Owner], involved: set[int], erased: set[int]
) -> None:
    """Replace each uninvolved suspect with a mask that stands for a rank, not for a person.

    One person's scores against many voiceprints would be enough to work out their template.
    """
    suspects: dict[tuple, int] = {}
    masks: dict[tuple, int] = {}

    def suspect(place: tuple, name: str) -> int:
        if (place, name) not in suspects:
            suspects[place, name] = _add_mask(rows, name)
        return suspects[place, name]

    def template(place: tuple, real: int) -> int:
        owner, shown, references = owners[real]
        if owner in involved:
            return real
        name = ERASED if owner in erased or shown == ERASED else MASKED
        if (key := (place, name, references)) not in masks:
            masks[key] = -1 - len(masks)
            rows["templates"].append(
                {"id": masks[key], "suspect_id": suspect(place, name), "suspect_name": name}
                | {"reference_count": references, "narrowband": False, "disguised": False}
                | {"model_sha256": "", "added_in": 0, "removed_in": None, "vector": b""}
            )
        return masks[key]

    for search in rows["searches"]:
        for key in _RANKINGS:
            entries = np.frombuffer(search[key], RANKING).copy()
            ranked = enumerate(template_ids(search[key]))
            entries["template"] = [template((key, rank), real) for rank, real in ranked]
            search[key] = entries.tobytes()
    for row in (*rows["comparisons"], *rows["hits"], *rows["finding_reviews"]):
        if (id_ := row["suspect_id"]) is not None and id_ not in involved:
            row["suspect_id"] = suspect(("erased", id_), ERASED)
