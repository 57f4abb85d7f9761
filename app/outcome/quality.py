"""The quality of a result's speech in words."""

from collections.abc import Sequence
from dataclasses import replace

from app.records import Recording
from models.signal.quality import Finding

_SEVERITY = {"good": 0, "fair": 1, "poor": 2}


def worst_findings(recordings: Sequence[Recording]) -> list[Finding]:
    """One finding for each measure: pooled recordings' net speech is summed, the rest are worst."""
    speech_s = sum(each.net_speech_s for each in recordings)
    qualities = [replace(r.quality, net_speech_s=speech_s) for r in recordings if r.quality]
    worst: dict[str, Finding] = {}
    for finding in (finding for quality in qualities for finding in quality.findings):
        worst[finding.measure] = max(worst.get(finding.measure, finding), finding, key=_severity)
    return list(worst.values())


def finding_sentence(finding: Finding) -> str:
    return f"{finding.measure} ({finding.value}): {finding.meaning}"


def quality_in_brief(recordings: Sequence[Recording]) -> str:
    """The measures that fall short. Empty for results from before quality was measured."""
    findings = worst_findings(recordings)
    if not (short := [each for each in findings if each.grade != "good"]):
        return "Quality: good on every measure." if findings else ""
    return " ".join([f"Quality: {max(short, key=_severity).grade}.", *map(finding_sentence, short)])


def _severity(finding: Finding) -> int:
    return _SEVERITY[finding.grade]
