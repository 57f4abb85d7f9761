"""Findings, their reviews and their links in words. Escape the text before use in markup."""

from app.outcome import NO_IDENTIFICATION
from app.outcome.numbers import counted, percent
from app.outcome.ratios import ratio_sentence
from app.records.findings import (
    Basis,
    Finding,
    FindingReview,
    LinkKind,
    Person,
    Role,
    Status,
    Verdict,
    VoiceLink,
)

STATUS_TITLES = {status: status.replace("_", " ").capitalize() for status in Status}
LINK_CAUTION = (
    "A link is a reason to listen, not an identification. Callers who share a line or a voice "
    "changer can sound alike."
)
_UNNAMED = (Status.WORTH_LISTENING, Status.LINKED, Status.UNATTRIBUTED, Status.CANNOT_ASSESS)
_BASES = {
    Basis.HIT: "The suspect was enrolled later, and found in the archive.",
    Basis.POOL: "This rests on the caller's linked calls, searched together, and so on the links.",
    Basis.REFERENCE: "This very speech is that person's reference.",
    Basis.EXAMINER: "This rests on the examiner's listening, and on no score.",
}


def person_label(person: Person) -> str:
    """Such as "Ann Lee (victim)". Suspects and unknown callers go by their names."""
    plain = person.role in (Role.SUSPECT, Role.UNKNOWN)
    return person.name if plain else f"{person.name} ({person.role})"


def voice_title(finding: Finding) -> str:
    """Such as "Call 3, Voice 2"."""
    return ", ".join(filter(None, (f"Call {finding.call}", finding.voice)))


def headline(finding: Finding, for_report: bool = False) -> str:
    """The status and the name, for a chip or a row. A report names nobody who is merely ranked."""
    title, person = STATUS_TITLES[finding.status], finding.person
    fallen = " (was a lead)" if finding.former_lead and finding.status in _UNNAMED else ""
    if person is None or (for_report and finding.status is Status.WORTH_LISTENING):
        return title + fallen
    others = finding.second_lead, finding.known_as
    names = ", or ".join(map(person_label, filter(None, (person, *others))))
    return f"{title}: {'not ' * (finding.status is Status.REJECTED)}{names}{fallen}"


def finding_sentences(finding: Finding, for_report: bool = False) -> list[str]:
    """What the finding says and rests on. `review_sentence` words each of its reviews."""
    former = finding.former_lead
    caller = finding.caller if finding.caller != finding.person else None
    said = [
        _answer(finding, for_report),
        _BASES.get(finding.basis) if finding.basis else None,
        "Its score is under the threshold, and was no lead." * confirmed_under_threshold(finding),
        finding.known_as and f"The voice is also taken for {person_label(finding.known_as)}.",
        caller and f"It is linked with the other calls of {caller.name}.",
        _other_suspect(finding, for_report),
        former and f"It was a lead to {former.name} under an earlier engine, and no longer is.",
        strength_sentence(finding),
        tries_sentence(finding),
        agreement_sentence(finding),
        "It has yet to be searched with today's references and engine." * finding.outdated,
        NO_IDENTIFICATION * (finding.status is Status.LEAD),
    ]
    return [each for each in said if each]


def _other_suspect(finding: Finding, for_report: bool) -> str:
    if (other := finding.also_like) is None:
        return ""
    if finding.second_lead:
        return f"It also passes the threshold for {other.name}: a second lead, still to review."
    if finding.also_passes:
        return f"It also passed the threshold for {other.name}."
    return "" if for_report else f"It is also like {other.name}, so listen to both."


def confirmed_under_threshold(finding: Finding) -> bool:
    strength = finding.strength if finding.status is Status.CONFIRMED else None
    return strength is not None and strength.score < strength.threshold.value


def _answer(finding: Finding, for_report: bool) -> str:
    name = person_label(finding.person) if finding.person else ""
    waits = "" if finding.blind else ", and waits for review"  # a later sentence says for which
    return {
        Status.LEAD: f"The voice passes the threshold for {name}{waits}.",
        Status.WORTH_LISTENING: (
            f"{'A suspect' if for_report else name} ranks first with some support, but is no lead."
        ),
        Status.CONFIRMED: f"The examiner takes the voice for that of {name}.",
        Status.REJECTED: f"The examiner doesn't take the voice for that of {name}.",
        Status.KNOWN: f"The voice is taken for that of {name}.",
        Status.LINKED: f"The voice is linked with the other calls of {name}. {LINK_CAUTION}",
        Status.UNATTRIBUTED: "The voice is attributed to nobody. That rules nobody out.",
        Status.CANNOT_ASSESS: finding.reason or "The voice can't be assessed.",
    }[finding.status]


def strength_sentence(finding: Finding) -> str:
    """Empty if no score supports the finding."""
    if finding.strength is None:
        return ""
    threshold = finding.strength.threshold
    return (
        f"It scores {finding.strength.score:.3f}. The threshold is {threshold.value:.3f}"
        f"{', extrapolated' * threshold.extrapolated}, for {percent(threshold.false_lead_rate)} "
        f"{errors_of(finding)}. {ratio_sentence(finding.strength.ratio)}"
    )


def errors_of(finding: Finding) -> str:
    """What the rate of its threshold counts."""
    errors = {Basis.HIT: "false hits", Basis.RECOGNITION: "false recognitions"}
    return errors.get(finding.basis or Basis.SEARCH, "false leads")


def tries_sentence(finding: Finding) -> str:
    """Empty for a voice that was tried once, since its threshold's rate then says it all."""
    if finding.tries < 2 or not finding.rate_of_tries:
        return ""
    rate = percent(float(f"{finding.rate_of_tries:.3g}"))
    return (
        f"The voice was tried {counted(finding.tries, 'time')}. "
        f"Together the tries allow a false-lead rate of up to {rate}."
    )


def agreement_sentence(finding: Finding) -> str:
    """Empty unless a second examiner is involved."""
    if finding.blind:
        return "It waits for a blind second review, so the first decision is hidden."
    if finding.disputed:
        return "Two examiners disagree, so neither decision holds until it is reviewed again."
    if len(finding.agreed_by) < 2:
        return ""
    *others, last = finding.agreed_by
    return f"{', '.join(others)} and {last} agree."


def review_sentence(review: FindingReview) -> str:
    name = person_label(review.person) if review.person else "any name"
    verb = "withdrew the decision on" if review.verdict is Verdict.WITHDRAWN else review.verdict
    blind = {None: "", True: ", blind and in agreement", False: ", blind and in disagreement"}
    return (
        f"{review.examiner or 'An examiner'} {verb} {name} on {review.reviewed_at:%Y-%m-%d}"
        f"{blind[review.agrees]}.{' The voice has been corrected since.' * review.lapsed}"
        f"{f' Reason: {review.reason}' if review.reason else ''}"
    )


def link_sentence(link: VoiceLink) -> str:
    ends = " and ".join(f"{f} (call {c})" for f, c in zip(link.findings, link.calls, strict=True))
    if link.score is None:
        verb = "cut apart" if link.kind is LinkKind.CUT else "linked"
        lapse = " That has lapsed: a voice was corrected since." * (link.kind is LinkKind.LAPSED)
        reason = f" Reason: {link.reason}" if link.reason else ""
        return f"Findings {ends} were {verb} by {link.examiner or 'an examiner'}.{lapse}{reason}"
    how = "under the threshold, but near it"
    if link.threshold is not None:
        how = f"above the threshold of {link.threshold:.3f}"
    both = " Both are disguised, so they may share only a converter." * link.disguised
    return f"Findings {ends} score {link.score:.3f}, {how}.{both}"
