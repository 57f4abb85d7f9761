"""Step 3: store a decision with all that it rests on, in the caller's transaction."""

from collections.abc import Sequence
from typing import Any

from app.identify.probe import Probe
from app.identify.ranking import Rankings
from app.records import Outcome, Search
from app.records.decisions import Decision
from app.records.rows import to_search
from app.shared_audio.rows import shared_rows
from app.version import VERSION
from app.workspace import Workspace
from database.queries import archive
from database.session import Session
from database.tables.cases import CaseRow
from database.tables.results import SearchedVoiceRow, SearchGroupRow, SearchInputRow, SearchRow


def store_search(
    workspace: Workspace,
    session: Session,
    probe: Probe,
    rankings: Rankings,
    decision: Decision,
    warnings: Sequence[str],
    *,
    case: CaseRow,
    examiner: str,
    group: SearchGroupRow,
    closed_set: bool,
) -> Search:
    """A call that matches nobody goes into the archive too."""
    ranking, voiceprint = rankings.speaker, probe.voiceprint
    pooled = voiceprint.to_bytes() if voiceprint and len(probe.intakes) > 1 else None
    analyses = [(each.store(session), each.name) for each in probe.intakes]
    for each in probe.inputs:
        if each.uncut:  # by its voiceprint, a later call with the same notice finds this one
            each.uncut.store(session)
    hashes = [each.staged.sha256 for each in probe.intakes]
    row = SearchRow(
        case=case,
        examiner=examiner,
        inputs=[SearchInputRow(analysis=analysis, file_name=name) for analysis, name in analyses],
        voice=SearchedVoiceRow(group=group, label=probe.label, pooled=pooled),
        shared=shared_rows([each.shared for each in probe.inputs], hashes),
        closed_set=closed_set or decision.outcome is Outcome.RANKED,
        gallery_revision=ranking.revision_id,
        gallery_size=ranking.gallery_size,
        ranking=ranking.entries.tobytes(),
        imitated=rankings.imitated.entries.tobytes() if rankings.imitated else b"",
        **result_columns(workspace, decision, warnings),
    )
    session.insert(row)
    of_linked_calls = group.chosen["together"] and group.chosen.get("automatic")
    if decision.outcome is Outcome.NO_MATCH and not of_linked_calls:
        archive.add(session, row)
    return to_search(session, row, decision=decision)


def result_columns(
    workspace: Workspace, decision: Decision, warnings: Sequence[str]
) -> dict[str, Any]:
    """What a search and a comparison both store of their decision, and of what made it."""
    return {
        "outcome": decision.outcome,
        "reason": decision.reason,
        "warnings": [*warnings, *filter(None, [decision.warning, workspace.engine_notice])],
        "decision": decision.to_json(),
        "model_name": workspace.model.name,
        "model_sha256": workspace.model.sha256,
        "software_version": VERSION,
    }
