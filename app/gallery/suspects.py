"""List, rename, merge and remove suspects and their references.

A removal takes effect on every later search. Earlier ones read as before, and the evidence files
that they rest on are kept. A lead that rests on a removed reference falls at once, and
`app.identify.updating.update_cases` then searches its voice again.
"""

from functools import partial

from app.errors import CaseworkError
from app.gallery.set_aside import agreeing, set_aside_outliers, without_copies
from app.gallery.templates import embed_clips, renew_template
from app.gallery.voiceprints import embedded
from app.intake import mostly_within
from app.job import Job
from app.names import clean_examiner, clean_name
from app.records import Reference, Suspect
from app.records.rows import to_analysis, to_reference, to_suspect
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database import audit
from database.findings.settling import settle_suspects
from database.queries import follow_ups, gallery, privacy, retention, rulings
from database.session import Session
from database.tables.gallery import ReferenceRow, SuspectRow
from database.tables.results import SearchRow


def list_suspects(
    workspace: Workspace, containing: str = "", limit: int | None = None, offset: int = 0
) -> list[Suspect]:
    """The enrolled suspects by name. `containing` filters names, in any letter case."""
    with workspace.store.reading() as session:
        rows = gallery.list_suspects(session, containing.strip(), limit, offset)
        aside = rulings.set_aside_counts(session)
    return [
        Suspect(id_, name, at, clips - aside.get(id_, 0), aside.get(id_, 0))
        for id_, name, at, clips in rows
    ]


def count_suspects(workspace: Workspace) -> int:
    with workspace.store.reading() as session:
        return gallery.count_suspects(session)


def find_suspect(workspace: Workspace, name: str) -> Suspect:
    name = clean_name(name, "suspect")
    with workspace.store.reading() as session:
        row = gallery.suspect_named(session, name)
        if row is None:
            raise CaseworkError(f"No suspect is called {name}. Check the list of suspects.")
        return to_suspect(session, row)


def list_references(workspace: Workspace, suspect_id: int) -> list[Reference]:
    """A suspect's clips, oldest first, including those set aside. A removed suspect has none."""
    with workspace.store.reading() as session:
        return [to_reference(row) for row in gallery.clips(session, suspect_id)]


def searched_references(workspace: Workspace, search_id: int, suspect_id: int) -> list[Reference]:
    """The references behind a candidate's score, whatever has happened to the suspect since."""
    with workspace.store.reading() as session:
        revision = session.get_one(SearchRow, search_id).gallery_revision or 0
        rows = gallery.references_at(session, suspect_id, revision)
        return [to_reference(row, revision) for row in rows]


def remove_suspect(workspace: Workspace, suspect_id: int) -> None:
    with workspace.store.writing() as session:
        suspect = enrolled_suspect(session, suspect_id)
        gallery.remove_suspect(session, gallery.new_revision(session), suspect)
        audit.record(session, audit.Action.REMOVAL, suspect=suspect.id)
        settle_suspects(session, [suspect.id])


def remove_reference(workspace: Workspace, reference_id: int) -> None:
    with workspace.store.writing() as session:
        reference = enrolled_reference(session, reference_id)
        suspect = session.get_one(SuspectRow, reference.suspect_id)
        if len(gallery.clips(session, suspect.id)) == 1:
            raise CaseworkError(
                f"{reference.file_name} is the only reference of {suspect.name}. "
                "Add another first, or remove the suspect."
            )
        revision = gallery.new_revision(session)
        gallery.remove_reference(session, revision, reference)
        audit.record(session, audit.Action.REMOVAL, suspect=suspect.id, reference=reference.id)
        renew_template(session, revision, suspect, workspace.model)
        settle_suspects(session, [suspect.id])


def rename_suspect(workspace: Workspace, suspect_id: int, name: str, examiner: str = "") -> Suspect:
    """Rename a suspect. Earlier searches and comparisons keep the name that they showed."""
    name, examiner = clean_name(name, "suspect"), clean_examiner(examiner)
    with workspace.store.writing() as session:
        suspect = enrolled_suspect(session, suspect_id)
        if name != suspect.name:
            if gallery.suspect_named(session, name):
                raise CaseworkError(
                    f"Another suspect is called {name}. Choose another name, or merge the two."
                )
            gallery.rename_suspect(session, gallery.new_revision(session), suspect, name)
            audit.record(session, audit.Action.RENAMING, examiner=examiner, suspect=suspect.id)
        return to_suspect(session, suspect)


def merge_suspects(
    workspace: Workspace, suspect_id: int, into_id: int, examiner: str = ""
) -> Suspect:
    """For one person who was enrolled twice. Returns the suspect who remains.

    The references, holds and retention date pass to that one. Speech that both have counts once.
    A clip that is unlike that suspect's references is set aside.
    """
    examiner = clean_examiner(examiner)
    if suspect_id == into_id:
        raise CaseworkError("A suspect can't be merged into themselves. Choose two suspects.")
    with workspace.store.reading() as session:
        clips = [*gallery.clips(session, suspect_id), *gallery.references(session, into_id)]
    embed_clips(workspace, clips, Job())  # after a change of model, so that they can be compared
    finder = SharedAudioFinder(workspace, Job())
    return finder.run(lambda: _merge(workspace, finder, suspect_id, into_id, examiner))


def _merge(
    workspace: Workspace, finder: SharedAudioFinder, suspect_id: int, into_id: int, examiner: str
) -> Suspect:
    with workspace.store.writing() as session:
        suspect, into = enrolled_suspect(session, suspect_id), enrolled_suspect(session, into_id)
        held = gallery.clips(session, into.id)
        moved = [
            row
            for row in gallery.clips(session, suspect.id)
            if not any(_repeats(row, other) for other in held)
        ]
        moved = without_copies(finder, held, moved)
        revision = gallery.new_revision(session)
        retention.merge(session, suspect.id, into.id)
        added = gallery.merge_suspect(session, revision, suspect, into, moved)
        for old, new in zip(moved, added, strict=True):
            if rulings.is_set_aside(old.rulings):  # a merge doesn't vouch for the clip
                gallery.add_ruling(session, revision, new, rulings.RulingKind.SET_ASIDE)
        in_use = [row for row in added if not rulings.is_set_aside(row.rulings)]
        aside = set_aside_outliers(finder, session, revision, into.id, in_use)
        renew_template(session, revision, into, workspace.model)
        settle_suspects(session, [into.id])
        follow_ups.mark(session, into.id, revision.id)
        audit.record(
            session,
            audit.Action.MERGER,
            examiner=examiner,
            suspect=suspect.id,
            into=into.id,
            set_aside=[row.id for row in aside] or None,
        )
        return to_suspect(session, into)


def merge_caution(workspace: Workspace, suspect_id: int, into_id: int) -> str | None:
    """A warning to show before a merge, if the two suspects don't sound like one person."""
    finder = SharedAudioFinder(workspace, Job())
    with workspace.store.reading() as session:
        in_use = calibration_in_use(workspace, session)
        own, theirs = (
            embedded(session, gallery.references(session, id_), workspace.model)
            for id_ in (suspect_id, into_id)
        )
    if not (in_use and own and theirs):
        return None
    if finder.run(partial(agreeing, finder, in_use.calibration, own, theirs)):
        return None
    return (
        "The two suspects' voices are unlike each other, so the clips that move will be set "
        "aside. Listen to both before you merge them."
    )


def former_names(workspace: Workspace, suspect_id: int) -> list[str]:
    """The suspect's former names, including those of suspects who were merged into them."""
    with workspace.store.reading() as session:
        present = session.get_one(SuspectRow, suspect_id).name
        names = privacy.names_of(session, privacy.merged_with(session, suspect_id))
        return [name for name in names if name != present]


def _repeats(reference: ReferenceRow, other: ReferenceRow) -> bool:
    own, theirs = reference.analysis, other.analysis
    same_file = own.excerpt.sha256 == theirs.excerpt.sha256
    return same_file and mostly_within(to_analysis(own), to_analysis(theirs))


def enrolled_suspect(session: Session, suspect_id: int) -> SuspectRow:
    suspect = gallery.suspect_by_id(session, suspect_id)
    if suspect is None:
        raise CaseworkError("That suspect is no longer in the gallery.")
    return suspect


def enrolled_reference(session: Session, reference_id: int) -> ReferenceRow:
    reference = session.find(ReferenceRow, reference_id)
    if reference is None or reference.removed_in is not None:
        raise CaseworkError("That reference is no longer in the gallery.")
    return reference
