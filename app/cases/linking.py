"""Finding the links of a case's unnamed voices. Each is compared once, with those before it."""

from collections.abc import Iterable, Sequence
from functools import partial

from app.cases.screened import look_again
from app.cases.unshared import unshared_links
from app.cases.voices import CaseVoice, Part, voices_of
from app.job import Job
from app.shared_audio.calls import stored_calls
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from database import audit
from database.findings.settling import settle
from database.queries import findings
from database.session import Session
from database.tables.findings import FindingRow, LinkKind, LinkRow
from models.calibration import Calibration, link_calls
from models.calibration.impostors import per_search_rates
from models.calibration.nearest import likeliest_links
from models.calibration.screening import near_each_other
from models.voiceprint import Voiceprint

# The chance that a new voice gets any such link with a stranger's.
LINK_RATES = {LinkKind.FOUND: 0.01, LinkKind.NEAR: 0.1}

_NEAREST = 5  # voices; one link is enough to join a caller


def pass_over_unlike(
    workspace: Workspace, session: Session, calibration: Calibration, rows: Sequence[FindingRow]
) -> None:
    """Mark the new voices that are like no other, which leaves `link_voices` nothing to do."""
    model, case_id = workspace.model, rows[0].case_id
    ids = findings.ids_to_link(session, case_id, model.sha256, (row.id for row in rows))
    for voice in voices_of(session, model, case_id, ids) if ids else ():
        if not _candidates_of(workspace, session, calibration, voice)[0]:
            _store(session, model.sha256, voice.finding, [])


def near_a_voice(
    workspace: Workspace, session: Session, calibration: Calibration, case_id: int, voice: Part
) -> bool:
    """Whether a voice that isn't filed yet may get a link with one of another file."""
    parts = findings.compared_parts(session, workspace.model.sha256, case_id)
    others, _ = _candidates(workspace, session, calibration, case_id, voice[1], parts)
    return any(each.longest[0].sha256 != voice[0].sha256 for each in others)


def link_voices(
    workspace: Workspace,
    calibration: Calibration,
    case_id: int,
    job: Job,
    ids: Iterable[int] | None = None,
) -> list[str]:
    """Link the case's voices that wait for it, or some of them. Each is stored as it is done.

    A screened voice whose second look fails is left waiting, and named in a warning.
    """
    warnings: list[str] = []
    model, finder = workspace.model, SharedAudioFinder(workspace, job.silent())
    with workspace.store.reading(routine=True) as session:
        waiting = findings.ids_to_link(session, case_id, model.sha256, ids)
        voices = voices_of(session, model, case_id, waiting) if waiting else []
    for done, waited in enumerate(voices):
        job.part(done, len(voices)).report("Looking for the caller in the case's other calls")
        attempt = partial(_looked_again, finder, calibration, waited)
        voice, others, count, left_out = finder.run(attempt)
        warnings += left_out
        if others and voice.voiceprint.screened:
            continue
        links = {each: _link(finder, calibration, voice, each, count) for each in others}
        with workspace.store.writing(routine=True) as session:
            for each in others:
                if each.voiceprint.screened and (row := _unchanged(session, each)):
                    row.compared_sha256 = None
            if row := _unchanged(session, voice):
                found = [link for each, link in links.items() if link and _unchanged(session, each)]
                _store(session, model.sha256, row, found)
                what, numbers = "links looked for", [row.number]
                audit.record(
                    session, audit.Action.FINDING, case_id=case_id, what=what, findings=numbers
                )
    return list(dict.fromkeys(warnings))


def _looked_again(
    finder: SharedAudioFinder, calibration: Calibration, voice: CaseVoice
) -> tuple[CaseVoice, list[CaseVoice], int, list[str]]:
    """The voice and what `_candidates` gives, once wav2vec2 has heard them all; and warnings."""
    workspace, row = finder.workspace, voice.finding
    with workspace.store.reading(routine=True) as session:
        if voice.voiceprint.screened:
            voice = next(iter(voices_of(session, workspace.model, row.case_id, [row.id])), voice)
        others, count = _candidates_of(workspace, session, calibration, voice)
    involved = (voice, *others) if others else ()
    screened = (each.longest[0] for each in involved if each.voiceprint.screened)
    return voice, others, count, look_again(finder, screened)


def _unchanged(session: Session, voice: CaseVoice) -> FindingRow | None:
    """Its finding, unless the voice was corrected, moved or erased while it was compared."""
    row, old = session.get_one(FindingRow, voice.finding.id), voice.finding
    return row if row.usable and (row.case_id, row.speech) == (old.case_id, old.speech) else None


def _candidates_of(
    workspace: Workspace, session: Session, calibration: Calibration, voice: CaseVoice
) -> tuple[list[CaseVoice], int]:
    row = voice.finding
    parts = findings.compared_parts(session, workspace.model.sha256, row.case_id, row.call_id)
    return _candidates(workspace, session, calibration, row.case_id, voice.longest[1], parts)


def _candidates(
    workspace: Workspace,
    session: Session,
    calibration: Calibration,
    case_id: int,
    own: Voiceprint,
    parts: Sequence[findings.VoicePart],
) -> tuple[list[CaseVoice], int]:
    """The voices that are at least near, or may be at a second look; and how many were compared."""
    owners = {each.analysis_id: each.finding_id for each in parts if each.analysis_id}
    if not owners:
        return [], 0
    ids, stored = list(owners.values()), stored_calls(workspace, session, owners)
    nearest = [ids[index] for index in likeliest_links(own, stored, _NEAREST)]
    rate = _rate(LinkKind.NEAR, len(owners))

    def is_near(other: Voiceprint) -> bool:
        test = near_each_other if own.screened or other.screened else link_calls
        return bool(test(calibration, [own, other], rate))

    others = voices_of(session, workspace.model, case_id, nearest)
    return [each for each in others if is_near(each.longest[1])], len(owners)


def _rate(kind: LinkKind, count: int) -> float:
    return float(per_search_rates(count, [LINK_RATES[kind]])[0])


def _link(
    finder: SharedAudioFinder,
    calibration: Calibration,
    voice: CaseVoice,
    other: CaseVoice,
    count: int,
) -> LinkRow | None:
    ids = sorted((voice.finding.id, other.finding.id))
    for kind in LINK_RATES:
        link = partial(link_calls, calibration, false_lead_rate=_rate(kind, count))
        for found in unshared_links(finder, ids, [voice.longest, other.longest], link)[0]:
            return LinkRow(
                first_id=ids[0],
                second_id=ids[1],
                kind=kind,
                model_sha256=finder.workspace.model.sha256,
                score=found.score,
                threshold=found.threshold if kind is LinkKind.FOUND else None,
                disguised=found.disguised,
            )
    return None


def _store(session: Session, model_sha256: str, row: FindingRow, links: Sequence[LinkRow]) -> None:
    """They replace the links that another model found."""
    dropped = findings.drop_found_links(session, row.id, except_by=model_sha256)
    row.compared_sha256 = model_sha256
    session.add_all(links)
    if dropped or links:
        settle(session, {row.id, *dropped})
