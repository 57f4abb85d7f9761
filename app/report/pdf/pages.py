"""Puts the parts of a report on numbered pages."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    PageBreak,
    PageTemplate,
)

from app.charts.fonts import BOLD, REGULAR, printable
from app.charts.palette import PAPER
from app.job import Job
from app.report.pdf.blocks import MARGIN, PAGE, WIDTH
from app.report.pdf.glyphs import embedded
from app.report.pdf.text import CHAPTER, NOTE, NUMBER, Text, draw_label

_TOP, _BOTTOM = PAGE[1] - 58, 54  # of the text, in points from the foot of the page
_SECTION_ROOM = 330
_ONE_AT_A_TIME = threading.Lock()  # reportlab's fonts belong to the whole process


def chapter(title: str, body: list[Flowable], job: Job) -> list[Flowable]:
    return [PageBreak(), Bookmark(title, job), Text(CHAPTER, title), *body] if body else []


def section(
    title: str, body: list[Flowable], job: Job, room: float = _SECTION_ROOM
) -> list[Flowable]:
    """A chapter that starts on the present page, if `room` points of that are left."""
    start = [CondPageBreak(room), Bookmark(title, job)]
    return [*start, Text(replace(CHAPTER, before=18), title), *body] if body else []


def whole_section(title: str, body: list[Flowable], job: Job) -> list[Flowable]:
    """A chapter that starts on the present page only if all of it fits there.

    It also starts on a page that the last chapter barely ran onto, which would else stay empty.
    """
    story = section(title, body, job, room=0)
    return [_RoomFor(story, follows_on=True), *story]


def together(story: list[Flowable]) -> list[Flowable]:
    """Starts a new page unless all of `story` fits. Unlike KeepTogether, it can be nested."""
    return [_RoomFor(story), *story]


class _RoomFor(CondPageBreak):
    def __init__(self, story: list[Flowable], follows_on: bool = False) -> None:
        super().__init__(0)
        self._follows_on = follows_on
        self._story = [each for each in story if not isinstance(each, CondPageBreak)]

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        page = _TOP - _BOTTOM
        needed = sum(
            each.wrap(width, page)[1] + each.getSpaceBefore() + each.getSpaceAfter()
            for each in self._story
        )
        run_over = self._follows_on and self.canv.continued
        self.height = min(needed, 0.75 * page if run_over else page - 1)
        return super().wrap(width, height)


def lay_out(
    make_story: Callable[[], list[Flowable]],
    kind: str,
    subject: str,
    author: str = "",
    status: str = "",
) -> bytes:
    """The PDF of a `kind` of report. Its `subject` heads every page, and its `status` ends it."""
    margins = partial(_draw_margins, subject, status)
    pdf = BytesIO()
    frame = Frame(MARGIN, _BOTTOM, WIDTH, _TOP - _BOTTOM, 0, 0, 0, 0)
    with _ONE_AT_A_TIME:
        document = BaseDocTemplate(
            pdf,
            pagesize=PAGE,
            pageTemplates=[PageTemplate(frames=[frame], onPageEnd=margins)],
            title=f"{kind}: {printable(subject)}",
            author=printable(author),
            subject="",
            creator="Trident",
            lang="en-GB",
            initialFontName=embedded(REGULAR).fontName,
        )
        document.build(make_story(), canvasmaker=_NumberingCanvas)
    return pdf.getvalue()


class Bookmark(Flowable):
    """An entry in the viewer's outline. It also tells the job how far the layout has come."""

    def __init__(self, title: str, job: Job) -> None:
        super().__init__()
        self._title, self._job = title, job

    def draw(self) -> None:
        self._job.report("Writing the report")
        self.canv.chapter = self._title
        if self.canv.absolutePosition(0, 0)[1] > _TOP - 1:
            self.canv.continued = ""
        self.canv.starts[self._title] = self.canv.getPageNumber()
        self.canv.bookmarkHorizontal(self._title, 0, 0)
        self.canv.addOutlineEntry(self._title, self._title)


class PageNumber(Flowable):
    """The page on which the chapter of this title starts, as a link to it."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width = width
        return width, NUMBER.leading

    def draw(self) -> None:
        self.canv.cited.add(self._title)
        self.canv.linkRect("", self._title, (0, 0, self.width, NUMBER.leading), relative=1)
        self.canv.translate(self.width - WIDTH, 0)
        self.canv.doForm(_form(self._title))


def _form(title: str) -> str:
    return f"start{title.encode().hex()}"


class _NumberingCanvas(Canvas):
    """Pages refer to page numbers, which are drawn once the last page is known."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.chapter = ""  # the chapter of the current page
        self.continued = ""  # the chapter that runs on from the page before
        self.starts: dict[str, int] = {}  # each chapter's first page
        self.cited: set[str] = set()

    def showPage(self) -> None:
        self.doForm(f"number{self.getPageNumber()}")
        super().showPage()
        self.continued = self.chapter

    def save(self) -> None:
        pages = self.getPageNumber() - 1
        for page in range(1, pages + 1):
            self.beginForm(f"number{page}")
            style = replace(NOTE, right=True)
            draw_label(self, style, f"Page {page} of {pages}", MARGIN, _BOTTOM - 22, WIDTH)
            self.endForm()
        for title in sorted(self.cited):
            self.beginForm(_form(title))
            baseline = NUMBER.leading - 1.05 * NUMBER.size
            draw_label(self, NUMBER, str(self.starts[title]), 0, baseline, WIDTH)
            self.endForm()
        super().save()


def _draw_margins(subject: str, status: str, canvas: _NumberingCanvas, _: Any) -> None:
    head, foot = _TOP + 20, _BOTTOM - 22
    canvas.saveState()
    canvas.setStrokeColor(PAPER.line)
    canvas.setLineWidth(0.6)
    for y in (head - 6, foot + 12):
        canvas.line(MARGIN, y, MARGIN + WIDTH, y)
    canvas.restoreState()
    brand = replace(NOTE, font=BOLD, colour=PAPER.accent)
    draw_label(canvas, brand, "Trident speaker search", MARGIN, head, WIDTH)
    draw_label(canvas, replace(NOTE, right=True), subject, MARGIN + 120, head, WIDTH - 120)
    draw_label(canvas, NOTE, "For investigative use. Not proof of who spoke.", MARGIN, foot, WIDTH)
    if status:
        draw_label(canvas, replace(NOTE, font=BOLD), status, MARGIN, foot - 11, WIDTH)
    draw_label(canvas, replace(NOTE, right=True), canvas.chapter, MARGIN, foot, WIDTH - 95)
    if canvas.continued:  # or a plot might be taken for the next search's
        draw_label(canvas, NOTE, f"{canvas.continued}, continued", MARGIN, _TOP + 4, WIDTH)
