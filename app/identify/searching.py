"""One voice's search: rank the gallery, decide, and store it, all in the caller's transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from app.gallery.expiry import ALL_EXPIRED, Expired
from app.identify.at_stake import references_at_stake
from app.identify.verdict import UNCALIBRATED, Verdict
from app.intake import Intake, recording_warnings, too_little_speech
from app.names import printable
from app.outcome.disguise import synthetic_speech
from app.outcome.excerpts import named_part
from app.outcome.references import ALL_WAITING, not_searched
from app.records import Outcome
from app.records.rows import to_candidates, to_gallery
from app.shared_audio.screen import Screen
from app.shared_audio.voices import Screened, without_references
from app.shared_audio.wording import left_out, same_recording, to_rows
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.queries import archive, gallery, rulings
from database.ranking import Ranking
from database.session import Session
from database.tables.results import SearchedVoiceRow, SearchGroupRow, SearchInputRow, SearchRow
from models.calibration import decide
from models.calibration.conditions import Condition
from models.voiceprint import Voiceprint, pool, scores, template

_KEPT_IMITATED = 20


@dataclass(frozen=True)
class Speaker:
    """What is searched as one person: a voice in one file, or several to be pooled."""

    label: str
    parts: Sequence[Screened]
    warnings: Sequence[str] = ()

    @classmethod
    def of(cls, label: str, parts: Sequence[Intake]) -> "Speaker":
        return cls(label, [Screened(each) for each in parts])

    @cached_property
    def inputs(self) -> Sequence[Screened]:
        """The parts with speech enough. Failing that, those wholly shared, or else the first."""
        wholly_shared = [each for each in self.parts if each.wholly_shared]
        return [each for each in self.parts if each.voiceprint] or wholly_shared or self.parts[:1]

    @cached_property
    def heard(self) -> Sequence[Intake]:
        return [each.intake for each in self.inputs]

    @cached_property
    def voiceprints(self) -> list[Voiceprint]:
        return [each.voiceprint for each in self.inputs if each.voiceprint]

    @cached_property
    def voiceprint(self) -> Voiceprint | None:
        return pool(self.voiceprints) if self.voiceprints else None


@dataclass(frozen=True)
class Terms:
    """What holds for every voice of a group."""

    group: SearchGroupRow
    closed_set: bool
    false_lead_rate: float  # for each voice
    keep: int | None
    columns: dict[str, Any]  # the case and the examiner
    screen: Screen


def search_for(workspace: Workspace, session: Session, speaker: Speaker, terms: Terms) -> SearchRow:
    """Within `terms.screen.run`."""
    expired = Expired.noted_in(session, terms.group)
    revision = gallery.latest_revision(session)
    gallery_state = revision and revision.token, *expired.suspects
    while True:  # until the result rests on no audio that a reference has too
        voiceprint = speaker.voiceprint
        ranking, imitated = terms.screen.once(
            (gallery_state, voiceprint and voiceprint.to_bytes()),
            partial(_rank, workspace, session, voiceprint, terms.keep, expired),
        )
        verdict = _decide(workspace, session, speaker, ranking, terms)
        known = references_at_stake(session, speaker.heard, ranking, verdict)
        if not (rest := without_references(terms.screen, speaker.parts, known)):
            break
        speaker = replace(speaker, parts=rest)
    if verdict.imitation and not imitated and voiceprint and voiceprint.imitated is not None:
        question = voiceprint.imitated[None], _KEPT_IMITATED
        (imitated,) = expired.rank_others(workspace.index, session, [question])
    warnings = [
        *speaker.warnings,
        *left_out(speaker.parts),
        *expired.warnings,
        *_waiting(session),
        *_of_recordings(speaker),
        *_unlike_the_rest(workspace, session, speaker),
        *_same_file(session, speaker, ranking),
    ]
    pooled = voiceprint.to_bytes() if voiceprint and len(speaker.heard) > 1 else None
    inputs = [(each.store(session), each.name) for each in speaker.heard]
    search = SearchRow(
        **terms.columns,
        inputs=[SearchInputRow(analysis=row, file_name=name) for row, name in inputs],
        voice=SearchedVoiceRow(group=terms.group, label=speaker.label, pooled=pooled),
        shared=to_rows(
            [each.shared for each in speaker.inputs], [each.staged.sha256 for each in speaker.heard]
        ),
        closed_set=terms.closed_set or verdict.outcome is Outcome.RANKED,
        gallery_revision=ranking.revision_id,
        gallery_size=ranking.gallery_size,
        ranking=ranking.entries.tobytes(),
        imitated=imitated.entries.tobytes() if imitated else b"",
        **verdict.columns(workspace, warnings),
    )
    session.insert(search)
    if verdict.outcome is Outcome.NO_MATCH:
        archive.add(session, search)
    return search


def _rank(
    workspace: Workspace,
    session: Session,
    voiceprint: Voiceprint | None,
    keep: int | None,
    expired: Expired,
) -> tuple[Ranking, Ranking | None]:
    """Who spoke and, if the voice is heard as disguised, whom it imitates."""
    if voiceprint is None or voiceprint.synthetic:
        return expired.dropped(workspace.index.unranked(session), 0), None
    if voiceprint.imitated is None or not Condition.of(voiceprint).disguised:
        return expired.rank_others(workspace.index, session, [(voiceprint.queries, keep)])[0], None
    questions = [(voiceprint.queries, keep), (voiceprint.imitated[None], _KEPT_IMITATED)]
    spoke, imitated = expired.rank_others(workspace.index, session, questions)
    return spoke, imitated


def _decide(
    workspace: Workspace, session: Session, speaker: Speaker, ranking: Ranking, terms: Terms
) -> Verdict:
    voiceprint, first = speaker.voiceprint, speaker.heard[0]
    if speaker.inputs[0].wholly_shared:
        return Verdict(Outcome.CANNOT_ASSESS, same_recording(speaker.inputs[0]))
    if voiceprint is None:
        return Verdict(Outcome.CANNOT_ASSESS, too_little_speech(first.name, first.analysis))
    if voiceprint.synthetic:
        return Verdict(Outcome.CANNOT_ASSESS, synthetic_speech(first.name))
    if ranking.gallery_size == 0 and gallery.count_searched(session):
        return Verdict(Outcome.CANNOT_ASSESS, ALL_EXPIRED)
    if ranking.gallery_size == 0 and gallery.count_suspects(session):
        return Verdict(Outcome.CANNOT_ASSESS, ALL_WAITING)
    if ranking.gallery_size == 0:
        reason = (
            f"Nobody is enrolled in the workspace {printable(str(workspace.folder))}. "
            "Enrol a suspect, then search again."
        )
        return Verdict(Outcome.CANNOT_ASSESS, reason)
    in_use = calibration_in_use(workspace, session)
    if in_use is None:
        return UNCALIBRATED
    suspects = to_gallery(session, ranking.entries, ranking.gallery_size)
    decision = decide(in_use.calibration, voiceprint, suspects, terms.false_lead_rate)
    if terms.closed_set:
        return Verdict.ranked(decision, in_use.info)
    return Verdict.of(decision, in_use.info, 1 + decision.further_leads)


def _of_recordings(speaker: Speaker) -> list[str]:
    first = speaker.heard[0].analysis
    if len(speaker.parts) == 1:
        return recording_warnings(first)
    speech_s = sum(each.analysis.net_speech_s for each in speaker.heard)
    warnings = recording_warnings(replace(first, net_speech_s=speech_s, warnings=()))
    for part in (each.intake for each in speaker.parts):
        warnings += [f"{part.name}: {text}" for text in part.analysis.warnings]
        if speaker.voiceprint and not part.analysis.voiceprint:
            warnings.append(f"Left out: {too_little_speech(part.name, part.analysis)}")
    return list(dict.fromkeys(warnings))


def _unlike_the_rest(workspace: Workspace, session: Session, speaker: Speaker) -> list[str]:
    voiceprints = speaker.voiceprints
    if len(voiceprints) < 2 or not (in_use := calibration_in_use(workspace, session)):
        return []
    unlike = [
        named_part(part.recording)
        for part, own in zip(speaker.heard, voiceprints, strict=True)
        if scores(own, template([each for each in voiceprints if each is not own])[None])[0]
        < in_use.calibration.unlike_own_level(own)
    ]
    if not unlike:
        return []
    return [
        f"The pool may mix several people: the voice in {', '.join(unlike)} is unlike the rest. "
        "Listen to them, and search them apart."
    ]


def _waiting(session: Session) -> list[str]:
    count = len(rulings.waiting_suspects(session))
    return [not_searched(count)] if count else []


def _same_file(session: Session, speaker: Speaker, ranking: Ranking) -> list[str]:
    owners = {
        reference.suspect_id
        for part in speaker.heard
        for _, reference in gallery.references_from(session, part.staged.sha256)
    }
    if owners and any(c.suspect_id in owners for c in to_candidates(session, ranking.entries[:1])):
        return [
            "Another part of this file is a reference of the first suspect. "
            "The shared line and room raise that score, so the stated rates don't hold."
        ]
    return []
