"""The section on the case and its exhibits: who asked for what, and which files were examined."""

from collections.abc import Collection, Sequence

from reportlab.platypus import Flowable

from app.cases.details import Exhibit
from app.outcome.numbers import and_more, utc
from app.records import Recording, Search
from app.report.contents import Contents
from app.report.contents.tries import questioned
from app.report.pdf.blocks import Cell, facts, hash_text, heading, listing, paragraphs
from app.report.pdf.text import BODY, CELL, LABEL, NUMBER, STRONG, Text
from app.report.sections.titles import numbered


def exhibits_page(contents: Contents, paged: Collection[str]) -> list[Flowable]:
    """`paged` holds the SHA-256 of each call whose own page describes its exhibit."""
    exhibits = [each for each in contents.details.exhibits if each.sha256 not in paged]
    return [
        _particulars(contents),
        *_exhibits(contents, exhibits),
        *_unsearched(contents),
        *_notes(contents),
    ]


def _particulars(contents: Contents) -> Flowable:
    laboratory, details = contents.laboratory, contents.details
    rows = [
        ("Laboratory", laboratory.name),
        ("Address", laboratory.address),
        ("Contact", laboratory.contact),
        ("Case", contents.case.name),
        ("Case number", details.number),
        ("Case opened", utc(contents.case.opened_at)),
        ("Requested by", details.requester),
        ("Request", details.request),
        *(("Examiner", name) for name in contents.examiners),
    ]
    return facts([(label, value) for label, value in rows if value])


def _exhibits(contents: Contents, exhibits: Sequence[Exhibit]) -> list[Flowable]:
    if not exhibits:
        return []
    examined = {each.sha256 for result in contents.results for each in questioned(result)}
    rows = [[Text(STRONG, each.label), _described(contents, each, examined)] for each in exhibits]
    return [
        *heading("Exhibits"),
        listing([("Exhibit", 92), ("Description and SHA-256", None)], rows),
    ]


def _described(contents: Contents, exhibit: Exhibit, examined: set[str]) -> list[Flowable]:
    lines = paragraphs(exhibit.description) if exhibit.description else []
    if exhibit.sha256 is None:
        return [*lines, Text(LABEL, "No file is recorded for it.")]
    unexamined = [Text(LABEL, "Not examined in this report.")] * (exhibit.sha256 not in examined)
    return [*lines, hash_text(exhibit.sha256), *unexamined, *fault_lines(contents, exhibit.sha256)]


def fault_lines(contents: Contents, sha256: str) -> list[Flowable]:
    fault = contents.faults.get(sha256)
    return [Text(STRONG, f"Warning: the stored copy {fault}.")] if fault else []


def recordings(contents: Contents) -> list[Flowable]:
    copies: dict[str, dict[str, Recording]] = {}  # by SHA-256, then by name
    uses: dict[str, dict[str, list[int]]] = {}
    for result in contents.results:
        kind = "search" if isinstance(result, Search) else "comparison"
        for each in questioned(result):
            copies.setdefault(each.sha256, {})[each.name] = each
            uses.setdefault(each.sha256, {}).setdefault(kind, []).append(
                contents.number_of(result) or 0
            )
    exhibits = contents.details.exhibits
    rows = [
        _recording(contents, [*copies[sha256].values()], exhibits, used)
        for sha256, used in uses.items()
    ]
    columns = [("File and SHA-256", None), ("Size", 84), ("Used in", 78)]
    return [listing(columns, rows, {1})]


def _recording(
    contents: Contents,
    copies: Sequence[Recording],
    exhibits: Sequence[Exhibit],
    uses: dict[str, list[int]],
) -> list[Cell]:
    first, *others = copies
    lines = [Text(CELL, first.name), hash_text(first.sha256), *fault_lines(contents, first.sha256)]
    if others:
        more = and_more(len(others) - 1)
        lines.append(Text(LABEL, "The same file came as ", others[0].name, more))
    lines += [Text(LABEL, "Exhibit ", e.label) for e in exhibits if e.sha256 == first.sha256]
    return [
        lines,
        [Text(NUMBER, f"{first.duration_s:,.1f} s"), Text(NUMBER, f"{first.size_bytes:,} bytes")],
        [Text(LABEL, numbered(sorted(set(numbers)), kind)) for kind, numbers in uses.items()],
    ]


def _unsearched(contents: Contents) -> list[Flowable]:
    if not contents.unsearched:
        return []
    rows = [
        [
            [
                Text(CELL, file.name),
                *([hash_text(file.sha256)] if file.sha256 else []),
                Text(LABEL, file.reason or "It still waits in its batch."),
            ]
        ]
        for file in contents.unsearched
    ]
    return [
        *heading("Files that were not searched", room=110),
        Text(BODY, "These were given in a batch of this case. The report says nothing about them."),
        listing([("File, SHA-256 and cause", None)], rows),
    ]


def _notes(contents: Contents) -> list[Flowable]:
    notes = contents.details.notes
    rows = [
        [[Text(LABEL, utc(note.added_at)), Text(LABEL, note.examiner)], paragraphs(note.text)]
        for note in notes
    ]
    return [*heading("Notes"), listing([("Made", 104), ("Note", None)], rows)] if rows else []
