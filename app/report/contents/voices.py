"""The voices that a report pictures side by side. They are measured anew from the evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from app.cases.findings import finding_recordings
from app.cases.listening import person_recordings
from app.intake.listening import load_channels
from app.intake.phonetics import VoiceProfile, voice_profile
from app.job import Job
from app.records import Recording
from app.records.findings import Finding, Status
from app.workspace import Workspace


@dataclass(frozen=True)
class PicturedPair:
    call: Recording
    reference: Recording


def pictured_pairs(
    workspace: Workspace, case: str, findings: Sequence[Finding], job: Job
) -> dict[int, PicturedPair | None]:
    """For each lead and confirmed voice, by its finding's number. None if a side's audio is gone.

    Each side is the recording with most speech, so that nobody picks the one that looks best.
    """

    def longest(recordings: Sequence[Recording]) -> Recording | None:
        job.check()
        ordered = sorted(recordings, key=lambda each: -each.net_speech_s)
        held = (each for each in ordered if each.speech_ranges and not each.erased)
        return next((r for r in held if not workspace.store.evidence.fault(r.sha256)), None)

    pairs: dict[int, PicturedPair | None] = {}
    for each in findings:
        if each.person and each.status in (Status.LEAD, Status.CONFIRMED):
            call = longest(finding_recordings(workspace, case, each.number))
            reference = longest(person_recordings(workspace, case, each.person, each))
            pairs[each.number] = PicturedPair(call, reference) if call and reference else None
    return pairs


def measure_pairs(
    workspace: Workspace, pairs: Mapping[int, PicturedPair | None], job: Job
) -> dict[int, tuple[VoiceProfile, VoiceProfile]]:
    known: dict[Recording, VoiceProfile] = {}  # a reference may serve many calls

    def profile(recording: Recording) -> VoiceProfile:
        if recording not in known:
            channels = [recording.channel] if recording.channel else []
            samples, _ = load_channels(workspace, recording, channels)
            known[recording] = voice_profile(
                samples, recording.speech_ranges, None, recording.disguise
            )
        return known[recording]

    measured = {}
    for index, (number, pair) in enumerate(pairs.items()):
        job.part(index, len(pairs)).report("Measuring the voices")
        if pair:
            measured[number] = profile(pair.call), profile(pair.reference)
    return measured
