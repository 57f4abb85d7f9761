"""Whether the people and references that a search or a review named still count."""

from functools import cache, partial

from database.queries import gallery, people, privacy
from database.session import Session
from database.tables.gallery import SuspectRow
from database.tables.imports import ImportedSuspectRow
from database.tables.people import PersonRow
from database.tables.privacy import ErasedSuspectRow


class Standing:
    """It caches its answers, so make a new one after any change."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.suspect = cache(self._suspect)
        self.references_hold = cache(self._references_hold)
        self.enrolments = cache(partial(gallery.count_enrolments, session))
        self._limit = cache(partial(people.limit_of, session))

    def _suspect(self, suspect_id: int) -> int | None:
        """Who the suspect is after any merge. None for an erased one, and for a bundle's mask."""
        last = privacy.survivor(self._session, suspect_id)
        imported = self._session.get(ImportedSuspectRow, last)
        erased = self._session.get(ErasedSuspectRow, last)
        return None if erased or (imported and imported.masked) else last

    def searched(self, suspect_id: int, case_id: int) -> int | None:
        """As `suspect`, but None too if they are removed, or outside the case's limit."""
        last = self.suspect(suspect_id)
        if last is None or not self.within_limit(last, case_id):
            return None
        imported = self._session.get(ImportedSuspectRow, last)
        enrolled = self._session.get_one(SuspectRow, last).removed_in is None
        return last if imported or enrolled else None

    def within_limit(self, suspect_id: int, case_id: int) -> bool:
        last = privacy.survivor(self._session, suspect_id)
        limit = self._limit(case_id, self._session.get(ImportedSuspectRow, last) is not None)
        return limit is None or last in limit

    def _references_hold(self, suspect_id: int, revision_id: int) -> bool:
        """Whether every reference behind a score of that time is still in use."""
        session, latest = self._session, gallery.latest_revision(self._session)
        if latest and latest.id == revision_id:
            return True
        then = gallery.references_at(session, suspect_id, revision_id)
        last = session.get_one(SuspectRow, privacy.survivor(session, suspect_id))
        if not session.get(ImportedSuspectRow, suspect_id):
            now = gallery.references(session, last.id)
        elif last.id == suspect_id and last.removed_in:  # as they were when the bundle was made
            now = gallery.references_at(session, last.id, last.removed_in - 1)
        else:
            return True  # a bundle lacks the references that a merger moved
        return {row.analysis.excerpt_id for row in then} <= {r.analysis.excerpt_id for r in now}

    def person(self, person_id: int, case_id: int) -> PersonRow | None:
        row = self._session.get_one(PersonRow, person_id)
        return row if row.case_id == case_id and row.removed_at is None else None
