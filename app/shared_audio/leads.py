"""Whether a lead holds once the shared audio is cut from the suspect's references too.

A notice that is cut from a call is still in the suspect's template. That template is a mixture of
two voices, which lies nearer to the announcer and to strangers than the suspect's voice does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

from app.records import Outcome, SharedAudio
from app.records.decisions import Decision
from app.records.rows import to_recording
from app.shared_audio.finder import SharedAudioFinder, SharedStretch
from app.shared_audio.wording import LEAD_WITHHELD, RESTS_ON_SHARED_AUDIO
from database.tables.gallery import ReferenceRow
from database.tables.people import PersonReferenceRow
from models.voiceprint import Voiceprint, scores, template

References: TypeAlias = Mapping[ReferenceRow, Voiceprint]  # one suspect's
_Clip = TypeVar("_Clip", ReferenceRow, PersonReferenceRow)
_Shared: TypeAlias = Sequence[SharedStretch | SharedAudio]  # what was cut from the call


def confirmed(
    finder: SharedAudioFinder,
    decision: Decision,
    call: Voiceprint,
    shared: _Shared,
    leads: Sequence[References],
) -> Decision:
    """The decision without the leads that don't hold. Call it within `finder.run`.

    `leads` are in the order of their ranks. Leads are always the first ranks, so they end before
    the first that doesn't hold.
    """
    if decision.threshold is None:
        return decision
    level = decision.threshold.value
    failed = [at for at, each in enumerate(leads) if not holds(finder, call, shared, each, level)]
    if not failed:
        return decision
    ratios = tuple(
        RESTS_ON_SHARED_AUDIO if at in failed else ratio for at, ratio in enumerate(decision.ratios)
    )
    rest = replace(decision, ratios=ratios, leads=failed[0])
    return rest if rest.leads else replace(rest, outcome=Outcome.NO_MATCH, reason=LEAD_WITHHELD)


def holds(
    finder: SharedAudioFinder,
    call: Voiceprint,
    shared: _Shared,
    references: Mapping[_Clip, Voiceprint],
    threshold: float,
) -> bool:
    """Whether a call that passed the threshold still does, against what it doesn't share.

    A reference of which too little remains drops out. Call it within `finder.run`.
    """
    cuts = {
        row: (to_recording(row.analysis, row.file_name), spans)
        for row in references
        if (
            spans := [
                s for each in shared if each.reference_id == row.id for s in each.other_ranges
            ]
        )
    }
    if not cuts:
        return True
    rests = finder.remainders_without(list(cuts.values()))
    known = [voiceprint for row, voiceprint in references.items() if row not in cuts]
    known += [rest.voiceprint for rest in rests if rest and rest.voiceprint]
    return bool(known) and bool(scores(call, template(known)[None])[0] > threshold)
