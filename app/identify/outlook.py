"""Whether searching a voice again would change its finding. Nothing is stored."""

from collections.abc import Sequence

from app.cases.voices import CaseVoice
from app.gallery.current import CurrentGallery
from app.identify.deciding import decide, near_a_suspect
from app.identify.ranking import rank
from app.records import Candidate
from app.records.rows import to_analysis, to_candidates, to_gallery
from app.workspace import Workspace
from app.workspace.calibrations import NamedCalibration
from database.findings.claims import REAL_SUPPORT
from database.queries import findings, gallery, people, privacy
from database.ranking import Ranking, template_ids
from database.session import Session
from database.tables.findings import Status
from database.tables.results import SearchRow
from models.calibration.pairs import RIVALS
from models.voiceprint import pool


class Outlook:
    """Today's gallery, as one case sees it. With a `suspect_id`, only that suspect can be news."""

    def __init__(
        self,
        workspace: Workspace,
        session: Session,
        case_id: int,
        calibration: NamedCalibration,
        suspect_id: int | None = None,
    ) -> None:
        self._session, self._calibration, self._suspect_id = session, calibration, suspect_id
        self._suspects = CurrentGallery(workspace, session, people.limit_of(session, case_id))
        self.has_suspects = self._suspects.unranked().gallery_size > 0

    def is_near(self, voice: CaseVoice, rate: float) -> bool:
        """Whether the voice is only screened, and near enough to a suspect for a second look."""
        if not (voiceprint := voice.voiceprint).screened:
            return False
        ranking = rank(self._suspects, voiceprint, 1 + RIVALS).speaker
        return near_a_suspect(self._session, self._calibration, voiceprint, ranking, rate)

    def would_change(self, voices: Sequence[CaseVoice], rate: float, last_search_id: int) -> bool:
        """Whether these voices, as one, now point to a suspect more strongly than is on record."""
        session, voiceprint = self._session, pool([voice.voiceprint for voice in voices])
        if voiceprint.synthetic or voiceprint.screened:
            return False
        ranking = rank(self._suspects, voiceprint, 1 + RIVALS).speaker
        # Only where the first rank is a lead can a lower one be.
        has_lead = any(voice.finding.status not in findings.UNNAMED for voice in voices)
        ranked = to_candidates(session, ranking.entries[: None if has_lead else 1])
        if self._suspect_id not in (None, *(each.suspect_id for each in ranked)):
            return False
        best = to_gallery(session, ranking.entries, ranking.gallery_size)
        decision = decide(self._calibration, voiceprint, best, rate)
        first, *rest = to_candidates(session, ranking.entries[: decision.leads or 1], decision)
        if not (first.lead or ((first.ratio.value or 0) >= REAL_SUPPORT and not decision.reason)):
            return False
        last = session.get_one(SearchRow, last_search_id)
        return any(
            self._is_news(voice, each)
            for each in (first, *rest)
            if self._suspect_id in (None, each.suspect_id)
            and not _repeats(last, ranking, each.rank, rate)
            for voice in voices
        )

    def _is_news(self, voice: CaseVoice, found: Candidate) -> bool:
        session, row = self._session, voice.finding
        person = privacy.merged_with(session, found.suspect_id)
        if person & gallery.owners_of_file(session, voice.analyses[0][0].excerpt.sha256):
            return False
        decided = {each.suspect_id for each in findings.reviews(session, [row.id])}
        decided |= {hit.suspect_id for _, hit in findings.hits(session, [row.id]) if hit.reviews}
        if person & decided:
            return False
        named = row.status not in findings.UNNAMED
        promoted = row.status == Status.LEAD and found.rank == 1  # a second lead may now be first
        if found.suspect_id in (row.suspect_id, None if promoted else row.other_id):
            return found.lead and not named
        return found.lead or not named


def was_screened(search: SearchRow) -> bool:
    return any(to_analysis(each.analysis).screened for each in search.inputs)


def _repeats(search: SearchRow, ranking: Ranking, ranks: int, rate: float) -> bool:
    """Whether that search had the same first `ranks`, under a threshold that was no stricter."""
    if not search.decision or search.closed_set or was_screened(search):
        return False
    return (
        template_ids(search.ranking)[:ranks] == ranking.entries["template"][:ranks].tolist()
        and search.decision["threshold"]["false_lead_rate"] >= rate
        and search.gallery_size <= ranking.gallery_size
    )
