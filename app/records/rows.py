"""Turning the database's rows into the records of `app` and `models`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, replace
from itertools import chain, repeat

import numpy as np

from app.records import (
    ArchivedCall,
    Candidate,
    Comparison,
    Device,
    Outcome,
    Recording,
    Reference,
    Ruling,
    Search,
    SharedAudio,
    Suspect,
)
from app.records.choices import to_choice
from app.records.decisions import Decision
from app.version import VERSION
from database.queries import follow_ups, gallery, privacy, recordings, rulings, templates
from database.ranking import RANKING
from database.session import Session
from database.tables.gallery import ReferenceRow, RulingRow, SuspectRow
from database.tables.recordings import EDITION, SCREENED_EDITION, AnalysisRow, ExcerptRow
from database.tables.results import ArchiveRow, ComparisonRow, SearchRow, SharedAudioRow
from models.analysis import Analysis, DisguiseSpan
from models.calibration import NOT_VALIDATED, Gallery
from models.model import Model
from models.selection import Selection
from models.signal.quality import Quality
from models.voiceprint import Voiceprint


def store_analysis(
    session: Session, excerpt: ExcerptRow, model: Model, analysis: Analysis
) -> AnalysisRow:
    """Store this model's analysis of the excerpt, or return the one that is stored already.

    Within an edition, a screened analysis is never stored after a full one. If a full one hears a
    disguise that a screening missed, the cases that searched it are marked for a new search.
    """
    if stored := recordings.current_analysis(session, excerpt.id, model.sha256, analysis.screened):
        return stored
    disguise = analysis.voiceprint and analysis.voiceprint.disguise
    if disguise and disguise.detected:
        for screened_id in recordings.screened_ids(session, excerpt.id, model.sha256):
            follow_ups.mark_second_look(session, screened_id)
    row = AnalysisRow(
        excerpt=excerpt,
        model_sha256=model.sha256,
        edition=SCREENED_EDITION if analysis.screened else EDITION,
        software_version=VERSION,
        device=analysis.device,
        device_notice=analysis.device_notice,
        duration_s=analysis.duration_s,
        codec=analysis.codec,
        source_rate=analysis.source_rate,
        speech_ranges=[list(limits) for limits in analysis.speech_ranges],
        net_speech_s=analysis.net_speech_s,
        warnings=list(analysis.warnings),
        voiceprint=analysis.voiceprint.to_bytes() if analysis.voiceprint else None,
        details={
            "channel": analysis.channel,
            "quality": analysis.quality and asdict(analysis.quality),
            "disguise_spans": [list(astuple(span)) for span in analysis.disguise_spans],
        },
    )
    return session.insert(row)


def to_analysis(row: AnalysisRow) -> Analysis:
    quality = row.details.get("quality")
    return Analysis(
        duration_s=row.duration_s,
        codec=row.codec,
        source_rate=row.source_rate,
        speech_ranges=tuple((start, end) for start, end in row.speech_ranges),
        net_speech_s=row.net_speech_s,
        voiceprint=Voiceprint.from_bytes(row.voiceprint) if row.voiceprint else None,
        device=row.device,
        device_notice=row.device_notice,
        warnings=tuple(row.warnings),
        channel=row.details.get("channel"),
        selection=Selection.from_text(row.excerpt.selection),
        quality=Quality(**quality) if quality else None,
        disguise_spans=tuple(DisguiseSpan(*span) for span in row.details.get("disguise_spans", ())),
    )


def to_recording(row: AnalysisRow, name: str) -> Recording:
    return describe(to_analysis(row), name, row.excerpt.sha256, row.excerpt.recording.size_bytes)


def describe(analysis: Analysis, name: str, sha256: str, size_bytes: int) -> Recording:
    voiceprint = analysis.voiceprint
    return Recording(
        name=name,
        sha256=sha256,
        size_bytes=size_bytes,
        duration_s=analysis.duration_s,
        codec=analysis.codec,
        source_rate=analysis.source_rate,
        speech_ranges=analysis.speech_ranges,
        net_speech_s=analysis.net_speech_s,
        narrowband=voiceprint.narrowband if voiceprint else None,
        disguise=voiceprint.disguise if voiceprint else None,
        selection=analysis.selection,
        channel=analysis.channel,
        quality=analysis.quality,
        disguise_spans=analysis.disguise_spans,
        warnings=analysis.warnings,
    )


def to_suspect(session: Session, row: SuspectRow) -> Suspect:
    clips = gallery.clips(session, row.id)
    aside = sum(rulings.is_set_aside(each.rulings) for each in clips)
    return Suspect(row.id, row.name, row.enrolled_at, len(clips) - aside, aside)


def to_reference(row: ReferenceRow, revision_id: int | None = None) -> Reference:
    """As it stands, or as it stood at that revision of the gallery."""
    made = rulings.up_to(row, revision_id)
    return Reference(
        id=row.id,
        recording=to_recording(row.analysis, row.file_name),
        added_at=row.added_at,
        warnings=tuple(row.warnings),
        set_aside=rulings.is_set_aside(made),
        accepted=_to_ruling(rulings.acceptance(made)),
        natural=_to_ruling(rulings.overruling(made)),
    )


def _to_ruling(row: RulingRow | None) -> Ruling | None:
    return Ruling(row.examiner, row.made_at, row.note) if row else None


def to_shared_audio(
    rows: Sequence[SharedAudioRow], inputs: Sequence[Recording]
) -> tuple[SharedAudio, ...]:
    def other(row: SharedAudioRow) -> Recording | None:
        if row.reference:
            return to_recording(row.reference.analysis, row.reference.file_name)
        if row.call:
            return to_recording(row.call.input.analysis, row.call.input.file_name)
        return None if row.other_position is None else inputs[row.other_position]

    return tuple(
        SharedAudio(
            recording=inputs[row.position],
            ranges=tuple((start, end) for start, end in row.ranges),
            other=other(row),
            other_ranges=tuple((start, end) for start, end in row.other_ranges),
            reference_id=row.reference_id,
            search_id=row.call.input.search_id if row.call else None,
        )
        for row in rows
    )


def to_candidates(
    session: Session, entries: np.ndarray, decision: Decision | None = None
) -> tuple[Candidate, ...]:
    """The suspects of a ranking's `entries`, with the ratios and leads of its `decision`."""
    decision = decision or Decision(Outcome.RANKED)
    owners = templates.owners(session, entries["template"].tolist())
    ratios = chain(decision.ratios, repeat(NOT_VALIDATED))
    ranked = enumerate(zip(owners, entries["score"].tolist(), ratios, strict=False), start=1)
    return tuple(
        Candidate(rank, name, score, suspect_id, references, ratio, lead=rank <= decision.leads)
        for rank, ((suspect_id, name, references), score, ratio) in ranked
    )


def to_gallery(session: Session, entries: np.ndarray, size: int) -> Gallery:
    """The templates of a ranking's `entries`, which are the best of `size` suspects."""
    ids = entries["template"].tolist()
    vectors, references, narrowband, disguised = templates.contents(session, ids)
    return Gallery(vectors, references, narrowband, size, disguised)


def to_search(
    session: Session, row: SearchRow, top: int | None = None, decision: Decision | None = None
) -> Search:
    """With its best `top` candidates. A new search passes its `decision`, which spares parsing."""
    searched, voice = row.inputs[0], row.voice
    inputs = tuple(to_recording(each.analysis, each.file_name) for each in row.inputs)
    recording = inputs[0]
    if voice and voice.pooled:
        pool = Voiceprint.from_bytes(voice.pooled)
        recording = replace(recording, narrowband=pool.narrowband, disguise=pool.disguise)
    decision = decision or Decision.from_json(row.decision, row.outcome, row.reason)
    ranking, imitated = (np.frombuffer(each, RANKING) for each in (row.ranking, row.imitated))
    # A changed voice still sounds most like its own speaker, who imitates nobody by that.
    imitated = imitated[~np.isin(imitated["template"], ranking["template"][: decision.leads])]
    return Search(
        id=row.id,
        case=row.case.name,
        examiner=row.examiner,
        searched_at=row.searched_at,
        recording=recording,
        outcome=decision.outcome,
        reason=decision.reason,
        warnings=tuple(row.warnings),
        closed_set=row.closed_set,
        gallery_size=row.gallery_size,
        candidates=to_candidates(session, ranking[:top], decision),
        rates=decision.threshold,
        impostor_cdf=decision.impostor_cdf,
        model_name=row.model_name,
        model_sha256=row.model_sha256,
        device=Device(searched.analysis.device, searched.analysis.device_notice),
        software_version=row.software_version,
        imitated=to_candidates(session, imitated[:top]),
        distributions=decision.distributions,
        calibration=decision.calibration,
        label=voice.label if voice else "",
        pooled=inputs if len(inputs) > 1 else (),
        choice=to_choice(voice.group) if voice else None,
        shared_audio=to_shared_audio(row.shared, inputs),
    )


def to_comparison(row: ComparisonRow, decision: Decision | None = None) -> Comparison:
    questioned, *known = (to_recording(each.analysis, each.file_name) for each in row.inputs)
    decision = decision or Decision.from_json(row.decision, row.outcome, row.reason)
    analysis = row.inputs[0].analysis
    return Comparison(
        id=row.id,
        case=row.case.name,
        examiner=row.examiner,
        compared_at=row.compared_at,
        recording=questioned,
        suspect=privacy.name_at(row.suspect, row.compared_at) if row.suspect else None,
        known=tuple(known),
        outcome=decision.outcome,
        reason=decision.reason,
        warnings=tuple(row.warnings),
        score=row.score,
        ratio=decision.ratios[0] if decision.ratios else NOT_VALIDATED,
        threshold=decision.threshold,
        distributions=decision.distributions,
        calibration=decision.calibration,
        model_name=row.model_name,
        model_sha256=row.model_sha256,
        device=Device(analysis.device, analysis.device_notice),
        software_version=row.software_version,
        shared_audio=to_shared_audio(row.shared, [questioned, *known]),
    )


def to_archived_call(row: ArchiveRow, enrolled_as: Mapping[int, str]) -> ArchivedCall:
    (searched,) = (s for s in row.search.inputs if s.analysis.excerpt_id == row.excerpt_id)
    return ArchivedCall(
        id=row.id,
        case=row.search.case.name,
        recording=to_recording(searched.analysis, searched.file_name),
        archived_at=row.search.searched_at,
        search_id=row.search_id,
        enrolled_as=enrolled_as.get(row.excerpt_id),
    )
