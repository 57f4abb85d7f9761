"""What the analyst must know about a search, besides its decision."""

from dataclasses import replace

from app.gallery.expiry import expiry_warning
from app.identify.probe import Probe
from app.intake import recording_warnings, too_little_speech
from app.outcome.disguise import disguise_word
from app.outcome.excerpts import named_part
from app.outcome.references import not_searched
from app.records.rows import to_candidates
from app.shared_audio.wording import left_out
from app.workspace.calibrations import NamedCalibration
from database.queries import gallery, rulings
from database.ranking import Ranking
from database.session import Session
from models.calibration import Calibration
from models.voiceprint import scores, template


def search_warnings(
    session: Session, probe: Probe, ranking: Ranking, expired: int, by: NamedCalibration | None
) -> list[str]:
    """`expired` is how many suspects were left out for their retention dates."""
    waiting = len(rulings.waiting_suspects(session))
    return [
        *probe.warnings,
        *left_out(probe.parts),
        *([expiry_warning(expired)] if expired else []),
        *([not_searched(waiting)] if waiting else []),
        *_of_recordings(probe),
        *_partly_disguised(probe),
        *(_unlike_the_rest(probe, by.calibration) if by else []),
        *_same_file(session, probe, ranking),
    ]


def _of_recordings(probe: Probe) -> list[str]:
    first = probe.intakes[0].analysis
    if len(probe.parts) == 1:
        return recording_warnings(first)
    speech_s = sum(each.analysis.net_speech_s for each in probe.intakes)
    warnings = recording_warnings(replace(first, net_speech_s=speech_s, warnings=()))
    for part in (each.intake for each in probe.parts):
        warnings += [f"{part.name}: {text}" for text in part.analysis.warnings]
        if probe.voiceprint and not part.analysis.voiceprint:
            warnings.append(f"Left out: {too_little_speech(part.name, part.analysis)}")
    return list(dict.fromkeys(warnings))


def _partly_disguised(probe: Probe) -> list[str]:
    words = [disguise_word(each.disguise) for each in probe.voiceprints]
    if len(set(words)) < 2:
        return []
    heard = [
        f"the voice in {named_part(part.recording)} sounds {word}"
        for part, word in zip(probe.intakes, words, strict=True)
        if word
    ]
    return [
        f"The whole pool counts as disguised, because {' and '.join(heard)}. "
        "Listen to the recordings, and search them apart."
    ]


def _unlike_the_rest(probe: Probe, calibration: Calibration) -> list[str]:
    voiceprints = probe.voiceprints
    if len(voiceprints) < 2:
        return []
    unlike = [
        named_part(part.recording)
        for part, own in zip(probe.intakes, voiceprints, strict=True)
        if scores(own, template([each for each in voiceprints if each is not own])[None])[0]
        < calibration.same_speaker_floor(own)
    ]
    if not unlike:
        return []
    return [
        f"The pool may mix several people: the voice in {', '.join(unlike)} is unlike the rest. "
        "Listen to them, and search them apart."
    ]


def _same_file(session: Session, probe: Probe, ranking: Ranking) -> list[str]:
    owners = {
        reference.suspect_id
        for part in probe.intakes
        for _, reference in gallery.references_from(session, part.staged.sha256)
    }
    if owners and any(c.suspect_id in owners for c in to_candidates(session, ranking.entries[:1])):
        return [
            "Another part of this file is a reference of the first suspect. "
            "The shared line and room raise that score, so the stated rates don't hold."
        ]
    return []
