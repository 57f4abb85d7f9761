"""The section that lists each recording's other searches, so that none can be hidden."""

from reportlab.platypus import Flowable

from app.charts.fonts import shortened
from app.outcome import title
from app.outcome.excerpts import heard_in
from app.outcome.numbers import counted, percent, utc
from app.records import Comparison, Search
from app.records.findings import Call
from app.report.contents import Contents, named_suspect
from app.report.contents.tries import FileTries, Result, made_at, questioned
from app.report.pdf.blocks import Cell, hash_text, heading, listing
from app.report.pdf.text import BODY, CELL, LABEL, STRONG, Text
from app.report.sections import titles

_NAME_COLUMNS = 60
_INTRODUCTION = (
    "A recording that is searched several times, with other settings, parts or suspects, has "
    "several chances of a false lead. The stated rates hold for one try. This part lists every "
    "stored search and comparison of such recordings, in any case of the workspace. A recording "
    "that is not listed was tried once in this workspace."
)
UNSEEN = (
    "Trident recognises a recording by its exact bytes. So this report cannot list a search of an "
    "edited or converted copy, or one made in another workspace. An unmatched call is also "
    "compared with each suspect who is enrolled later; only the hits of those comparisons are kept."
)


def tries_page(contents: Contents) -> list[Flowable]:
    """Empty if the report itself holds the only try of each recording."""
    if not contents.repeated:
        return []
    story: list[Flowable] = [Text(BODY, _INTRODUCTION)]
    columns = [("Record", 120), ("Case", 84), ("Part and settings", 160), ("Outcome", None)]
    for tried in contents.repeated:
        rows = [_row(contents, tried, result) for result in tried.results]
        story += heading(tried.recording.name, room=150)
        story += [hash_text(tried.recording.sha256), listing(columns, rows)]
    return story


def tries_in_brief(contents: Contents, result: Result) -> str:
    """How many other tries the result's recordings have had."""
    tried = contents.tries_of(result)
    if not tried:
        return ""
    others = max(each.count for each in tried) - 1
    listed = contents.annex and contents.searches and any(map(contents.is_repeated, tried))
    see = f" See “{titles.TRIES}”." if listed else ""
    if not others:
        return f"None in this workspace.{see}"
    return f"{others:,} more in this workspace.{see}"


def tries_elsewhere(contents: Contents, call: Call) -> list[str]:
    """A sentence, if a call's file has had tries that its findings don't count."""
    tried, own = contents.tries.get(call.sha256), {id_ for f in call.findings for id_ in f.searches}
    others = [
        result
        for result in (tried.results if tried else ())
        if not (isinstance(result, Search) and result.id in own)
    ]
    if not others:
        return []
    searches = sum(isinstance(result, Search) for result in others)
    return [
        f"This recording was also in {titles.extent(searches, len(others) - searches)}, in this "
        "case or another. Each is a further chance of a false lead."
    ]


def _row(contents: Contents, tried: FileTries, result: Result) -> list[Cell]:
    kind = "Search" if isinstance(result, Search) else "Comparison"
    number = contents.number_of(result)
    record = [
        Text(CELL, f"{kind} {number} of this report")
        if number
        else Text(STRONG, "Not in this report"),
        Text(LABEL, f"{kind} record {result.id}"),
        Text(LABEL, utc(made_at(result))),
    ]
    own = result.case == contents.case.name
    case = [Text(CELL, "This case" if own else shortened(result.case, _NAME_COLUMNS))]
    case += [Text(LABEL, shortened(result.examiner, _NAME_COLUMNS))] if result.examiner else []
    part = heard_in(tried.parts(result)[0], most=2) or "the whole recording"
    settings = [Text(CELL, part[0].upper() + part[1:]), Text(LABEL, _settings(result))]
    return [record, case, settings, _outcome(tried, result)]


def _settings(result: Result) -> str:
    said = []
    if isinstance(result, Search):
        mode = "Closed" if result.closed_set else "Open"
        said.append(f"{mode} set of {counted(result.gallery_size, 'suspect')}")
        said += [f"{len(questioned(result)):,} parts pooled"] if result.pooled else []
    else:
        said.append("One to one")
    if result.threshold:
        said.append(f"{percent(result.threshold.false_lead_rate)} false leads")
    said.append(f"model {result.model_sha256[:8]}")
    said += [f"calibration {result.calibration.sha256[:8]}"] if result.calibration else []
    return ", ".join(said)


def _outcome(tried: FileTries, result: Result) -> list[Flowable]:
    lines: list[Flowable] = [Text(CELL, title(result))]
    if isinstance(result, Comparison):
        against = result.against
        if not result.suspect and result.recording.sha256 != tried.recording.sha256:
            against = result.recording.name
        lines.append(Text(CELL, "Against ", shortened(against, _NAME_COLUMNS)))
        return lines + ([] if result.score is None else [Text(LABEL, f"Score {result.score:.3f}")])
    if suspect := named_suspect(result):
        lines.append(Text(CELL, shortened(suspect.name, _NAME_COLUMNS)))
    if result.candidates:
        lines.append(Text(LABEL, f"Best score {result.candidates[0].score:.3f}"))
    return lines + ([Text(STRONG, "Another try disagrees")] if tried.contradicts(result) else [])
