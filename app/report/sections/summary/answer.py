"""The first page's answer, in words that need no knowledge of the method."""

from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable

from app.charts.fonts import BOLD, shortened
from app.outcome import person, recordings_of, warnings_of
from app.outcome.disguise import disguise_word
from app.outcome.findings import confirmed_under_threshold, headline, strength_sentence, voice_title
from app.outcome.numbers import counted
from app.outcome.quality import quality_in_brief
from app.outcome.rates import key_rate
from app.records import Comparison, Outcome
from app.records.findings import Finding, Status
from app.report.contents import Contents
from app.report.pdf.blocks import box
from app.report.pdf.text import CELL, LABEL, Style, Text
from app.report.sections import titles
from app.report.sections.findings import POINTING, bears_out, cautions, search_outcome, title_style
from app.report.sections.titles import calls_listed

SPELLED_OUT = 2  # voices or comparisons are worded one by one up to this many
_NAME_COLUMNS = 60

_HEADLINE = Style(size=11, font=BOLD, after=3)
_ASIDE = replace(CELL, before=3)
_NOT_LISTED = {
    Status.REJECTED: "A name that the examiner rejected",
    Status.WORTH_LISTENING: "A likeness that is no lead",
    Status.UNATTRIBUTED: "A voice attributed to nobody",
    Status.CANNOT_ASSESS: "A voice that could not be assessed",
}


def headlines(contents: Contents) -> list[Flowable]:
    findings = contents.casework.findings
    if spelled := _spelled_out(contents):
        return [_plain_answer(contents, each, len(findings) > 1) for each in spelled]
    if not findings:
        filed = "No call of this case has a finding. The annex holds its searches."
        return [Text(_HEADLINE, filed)] if contents.searches else []
    named = [each for each in findings if each.status in POINTING and each.person != each.caller]
    calls = counted(len(contents.casework.calls), "call")
    if not named:
        return [Text(_HEADLINE, f"No suspect was found in {calls}. That does not clear anyone.")]
    people = {who for each in named for who in (each.person, each.second_lead) if who}
    suspects = counted(len(people), "suspect")
    held = len({each.call for each in named})
    return [
        Text(_HEADLINE, f"Voices in {held:,} of {calls} point to {suspects}. That is not proof.")
    ]


def voice_boxes(contents: Contents) -> list[Flowable]:
    """For a report on a voice or two, each answer with everything that qualifies it."""
    return [_box(contents, each) for each in _spelled_out(contents)]


def asides(contents: Contents) -> list[Flowable]:
    """What the table leaves out, and whatever qualifies it."""
    findings = contents.casework.findings
    left_out = {w: [f for f in findings if f.status is s] for s, w in _NOT_LISTED.items()}
    listed = [each for each in findings if each.status in POINTING]
    searches = [(each, contents.entry_of(each).search) for each in listed]
    doubts = {
        "A suspect's voice appears disguised": [
            each for each, search in searches if disguise_word(search.recording.disguise)
        ],
        "Warnings apply": [each for each, search in searches if warnings_of(search)],
    }
    always = {
        "Confirmed with a score under the threshold": [*filter(confirmed_under_threshold, listed)],
        "Another try gave a different answer": [f for f, s in searches if contents.contradicted(s)],
        "A lead under an earlier engine, and no longer": [f for f in findings if f.former_lead],
        "Changed since its search": [f for f in listed if contents.entry_of(f).since],
        "Not yet searched with today's references and engine": [f for f in findings if f.outdated],
    }
    said = [] if _spelled_out(contents) else [_by_call(left_out), _by_call(doubts)]
    said += [_by_call(always), _chance(findings)]
    if contents.unsearched:
        files = counted(len(contents.unsearched), "file")
        said.append(f"Not searched: {files} of the case's batches. See “{titles.EXHIBITS}”.")
    spent = {id_ for each in findings for id_ in each.spent_pools}
    spent -= {id_ for each in findings for id_ in each.searches if id_ not in each.spent_pools}
    if again := sum(tried.without(spent).count > 1 for tried in contents.tries.values()):
        said.append(f"Searched or compared more than once: {counted(again, 'recording')}.")
    return [Text(_ASIDE, " ".join(filter(None, said)))] if any(said) else []


def _by_call(groups: dict[str, list[Finding]]) -> str:
    return " ".join(
        f"{words}: {calls_listed([each.call for each in found])}."
        for words, found in groups.items()
        if found
    )


def _chance(findings: Sequence[Finding]) -> str:
    """Each voice counts once: at the rate of all its tries, or the measured one if it's higher."""
    rates = [
        max(f.rate_of_tries, (f.strength and f.strength.threshold.measured_false_lead_rate) or 0)
        for f in findings
        if f.rate_of_tries
    ]
    if len(rates) < 2 or not any(each.status in POINTING for each in findings):
        return ""
    number = f"{sum(rates):,.0f}" if sum(rates) >= 10 else f"{sum(rates):.2g}"
    return (
        f"Expect about {number} false {'lead' if number == '1' else 'leads'} by chance among the "
        f"{counted(len(rates), 'voice')} searched, even if no caller is enrolled."
    )


def _spelled_out(contents: Contents) -> list[Finding]:
    sought = [each for each in contents.casework.findings if each.status is not Status.KNOWN]
    return sought if contents.short and len(sought) <= SPELLED_OUT else []


def _plain_answer(contents: Contents, finding: Finding, several: bool) -> Flowable:
    search = contents.entry_of(finding).search
    subject = [f"{voice_title(finding)}: the voice" if several else "The voice"]
    name = shortened(finding.person.name, _NAME_COLUMNS) if finding.person else ""
    word = disguise_word(search.recording.disguise)
    appears = f" appears {word}, and" if word else ""
    behind = " appears disguised. Behind the disguise, it" if word else ""
    nobody = "gave no lead. That does not clear anyone."
    if search.outcome is Outcome.RANKED:
        nobody = "was only used to put the suspects in order. That is no lead."
    said = {
        Status.LEAD: [f"{behind} sounds like ", name, ". That is a lead, and not proof."],
        Status.CONFIRMED: [f"{appears} is confirmed by the examiner as that of ", name, "."],
        Status.REJECTED: [f"{appears} is attributed to no suspect: the examiner rejected a name."],
        Status.LINKED: [f"{appears} is that of an unknown caller, ", name, "."],
        Status.CANNOT_ASSESS: [f"{appears} could not be assessed. That says nothing about anyone."],
    }
    answer = said.get(finding.status, [f"{appears} {nobody}"])
    if second := finding.second_lead:
        answer += [" It also sounds like ", shortened(second.name, _NAME_COLUMNS), "."]
    return Text(_HEADLINE, *subject, *answer)


def _box(contents: Contents, finding: Finding) -> Flowable:
    search = contents.entry_of(finding).search
    voice = [", ", finding.voice] if finding.voice else []
    caption = [f"Call {finding.call}: ", shortened(finding.file, 2 * _NAME_COLUMNS), *voice]
    lines = [Text(LABEL, *caption), Text(title_style(finding), headline(finding, for_report=True))]
    if finding.status is Status.CANNOT_ASSESS:
        lines.append(Text(CELL, finding.reason or ""))
    elif finding.status is not Status.REJECTED:
        rate = key_rate(search) if bears_out(finding, search) else ""
        said = [strength_sentence(finding), rate, quality_in_brief(recordings_of(search))]
        if outcome := search_outcome(contents, finding):
            lines.append(Text(CELL, *outcome))
        lines += [Text(CELL, text) for text in said if text]
    return box([*lines, *cautions(search)], finding.status in POINTING)


def compared(contents: Contents, alone: bool) -> list[Flowable]:
    """The comparisons' answers. If they are `alone`, without searches, they are headlines."""
    comparisons = contents.comparisons
    if not comparisons:
        return []
    style = _HEADLINE if alone else _ASIDE
    if len(comparisons) > SPELLED_OUT:
        leads = sum(each.outcome is Outcome.LEAD for each in comparisons)
        count = counted(len(comparisons), "one-to-one comparison")
        return [Text(style, f"{leads or 'None'} of {count} gave a lead. A lead is not proof.")]
    return [Text(style, "Compared one to one, ", *_compared(each)) for each in comparisons]


def _compared(comparison: Comparison) -> list[str]:
    other = shortened(person(comparison.suspect or comparison.against), _NAME_COLUMNS)
    name = [other] if comparison.suspect else ["the speaker of ", other]
    if comparison.outcome is Outcome.LEAD:
        return ["the voice sounds like ", *name, ". That is a lead, and not proof."]
    if comparison.outcome is Outcome.NO_MATCH:
        return ["the voice gave no lead to ", *name, ". That does not clear anyone."]
    return ["the voice could not be judged against ", *name, "."]
