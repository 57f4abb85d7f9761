"""Which suspects a case is about. Whatever leaves the laboratory masks all the others."""

from collections.abc import Collection, Iterator, Sequence

from app.errors import CaseworkError
from app.names import clean_name
from app.records import Outcome
from database.queries import archive, cases, findings, imports, privacy, templates
from database.queries.cases import StoredRanking
from database.session import Session


def involved_in(session: Session, case_id: int, include: Collection[str] = ()) -> set[int]:
    """The ids of the suspects whom the case is about. `include` adds ranked suspects by name.

    A decision that waits for a blind review involves nobody.
    """
    searches = cases.rankings(session, case_id)
    first = [id_ for search in searches for id_ in search.speakers[: _pointed_to(search)]]
    named = {
        *(owner.suspect_id for owner in templates.owners(session, first)),
        *(hit.suspect_id for hit in archive.hits(session, case_id)),
        *findings.named_suspects(session, case_id),
        *cases.compared_suspects(session, case_id),
        *(_included(session, searches, include) if include else ()),
    }
    return {
        same for each in named for same in privacy.merged_with(session, each)
    } - placeholder_ids(session)


def placeholder_ids(session: Session) -> set[int]:
    """The ids that stand for no person: erased suspects, and the masks of imported rankings."""
    return privacy.erased_suspects(session) | imports.masks(session)


def _pointed_to(search: StoredRanking) -> int:
    """How many first ranks count: the leads, a closed set's first, or a lead that was withheld."""
    withheld = search.outcome == Outcome.NO_MATCH and search.reason
    return 1 if search.outcome == Outcome.RANKED or withheld else search.leads


def _included(
    session: Session, searches: Sequence[StoredRanking], names: Collection[str]
) -> Iterator[int]:
    ids = {id_ for search in searches for id_ in (*search.speakers, *search.imitated)}
    owners = templates.owners(session, list(ids))
    for name in (clean_name(each, "suspect") for each in names):
        called = {row.id for row in privacy.people_called(session, [name])}
        found = {
            each.suspect_id for each in owners if each.suspect_id in called or each.name == name
        }
        if not found:
            raise CaseworkError(f"No search of the case ranks {name}. Check the name.")
        yield from found
