"""The first page's answer, in words that need no knowledge of the method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable

from app.charts.fonts import BOLD, shortened
from app.outcome import NO_IDENTIFICATION, TITLES, person, warnings_of
from app.outcome.disguise import disguise_word
from app.outcome.numbers import and_more, counted
from app.outcome.rates import expected_false_leads
from app.records import Comparison, Outcome, Review, Search
from app.report.contents import Contents, NumberedSearch
from app.report.pdf.blocks import box
from app.report.pdf.text import BODY, Style, Text
from app.report.sections import titles
from app.report.sections.titles import numbered

SPELLED_OUT = 2  # results are worded one by one up to this many, and tallied beyond it
_NAME_COLUMNS = 60
_LEADS_NAMED = 6  # suspects; the list names the rest
_HITS_NAMED = 3

_HEADLINE = Style(size=12, font=BOLD)
_LINE = Style(size=10)
_ASIDE = replace(BODY, before=3, after=0)


def plain_answer(entry: NumberedSearch, several: bool) -> Flowable:
    search = entry.search
    subject = [f"In search {entry.number}, the voice" if several else "The voice"]
    gallery = counted(search.gallery_size, "enrolled suspect")
    word = disguise_word(search.recording.disguise)
    appears = f" appears {word}, and" if word else ""
    if search.outcome is Outcome.LEAD:
        verb = " appears disguised. Behind the disguise, it" if word else ""
        others = sum(candidate.lead for candidate in search.candidates) - 1
        also = f", and like {counted(others, 'other suspect')}" if others else ""
        said = [f"{verb} sounds like ", _name(search), f"{also}. That is a lead, and not proof."]
    elif search.outcome is Outcome.NO_MATCH:
        said = [f"{appears} gave no lead among the {gallery}. That does not clear anyone."]
    elif search.outcome is Outcome.RANKED:
        said = [f" was only used to put the {gallery} in order. That is no lead."]
    else:
        said = [f"{appears} could not be assessed. That says nothing about anyone."]
    return Text(replace(_HEADLINE, size=11, after=3), *subject, *said)


def tally(contents: Contents) -> Flowable:
    searches = contents.searches
    outcomes = Counter(entry.search.outcome for entry in searches)
    leads = outcomes.pop(Outcome.LEAD, 0)
    headline = f"{leads or 'None'} of {counted(len(searches), 'search')} gave an investigative lead"
    rest = [
        f"{TITLES[outcome]}: {counted(count, 'search')}." for outcome, count in outcomes.items()
    ]
    words = Counter(filter(None, (disguise_word(e.search.recording.disguise) for e in searches)))
    rest += [f"The voice appears {word} in {counted(n, 'search')}." for word, n in words.items()]
    if warned := sum(bool(warnings_of(entry.search)) for entry in searches):
        rest.append(f"Warnings apply to {counted(warned, 'search')}.")
    lines = [Text(_HEADLINE, headline), *_leads(searches)]
    lines += [Text(_LINE, " ".join(rest))] if rest else []
    if leads:
        chance = expected_false_leads([entry.search for entry in searches])
        lines.append(Text(_LINE, f"{NO_IDENTIFICATION} {chance}"))
    return box(lines, lead=leads > 0)


def other_findings(contents: Contents) -> list[Flowable]:
    """Lines on later hits, other tries and unsearched files, which all qualify the answer."""
    said = [*_hits(contents), *_tries(contents)]
    if contents.unsearched:
        files = counted(len(contents.unsearched), "file")
        said.append([f"Not searched: {files} of the case's batches. See “{titles.EXHIBITS}”."])
    return [Text(_ASIDE, *parts) for parts in said]


def compared(contents: Contents, alone: bool) -> list[Flowable]:
    """The comparisons' answers. If they are `alone`, without searches, they are headlines."""
    comparisons = contents.comparisons
    if not comparisons:
        return []
    style = replace(_HEADLINE, size=11, after=3) if alone else _ASIDE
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


def _name(search: Search) -> str:
    return shortened(person(search.candidates[0].name), _NAME_COLUMNS)


def _leads(searches: Sequence[NumberedSearch]) -> list[Flowable]:
    by_suspect: dict[int, list[NumberedSearch]] = {}  # not by name: all who were erased share one
    for entry in searches:
        if entry.search.outcome is Outcome.LEAD:
            by_suspect.setdefault(entry.search.candidates[0].suspect_id, []).append(entry)
    most_often = sorted(by_suspect.values(), key=len, reverse=True)
    lines: list[Flowable] = []
    for led in most_often[:_LEADS_NAMED]:
        where = numbered([entry.number for entry in led])
        since = [shortened(part, _NAME_COLUMNS) for part in led[-1].since]
        lines.append(
            Text(
                _LINE, "•  The voice sounds like ", _name(led[-1].search), f" in {where}. ", *since
            )
        )
    if more := len(most_often[_LEADS_NAMED:]):
        lines.append(Text(_LINE, f"•  The list below names {counted(more, 'more suspect')}."))
    return lines


def _hits(contents: Contents) -> list[list[str]]:
    if not contents.hits:
        return []
    reviews = Counter(hit.review for hit in contents.hits)
    counts = ", ".join(f"{count} {review}" for review, count in reviews.items())
    said = [f"Suspects who were enrolled later gave hits in the archive ({counts})."]
    confirmed = {h.suspect_id: h.suspect for h in contents.hits if h.review is Review.CONFIRMED}
    for index, name in enumerate([*confirmed.values()][:_HITS_NAMED]):
        said += [
            ", " if index else " Confirmed as a lead: ",
            shortened(person(name), _NAME_COLUMNS),
        ]
    more = and_more(len(confirmed) - _HITS_NAMED)
    return [[*said, f"{more}." if confirmed else ""]]


def _tries(contents: Contents) -> list[list[str]]:
    again = [tried for tried in contents.tries.values() if tried.count > 1]
    if not again:
        return []
    said = f"Searched or compared more than once: {counted(len(again), 'recording')}."
    if numbers := [e.number for e in contents.searches if contents.contradicted(e.search)]:
        said += f" Another try disagrees with {numbered(numbers)}."
    return [[f"{said} See “{titles.TRIES}”."]]
