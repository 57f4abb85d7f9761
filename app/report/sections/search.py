"""The page of one search: all that another examiner needs to check it."""

from collections.abc import Sequence

from reportlab.platypus import Flowable

from app.charts import score_figure
from app.outcome import IMITATED_NOTE, WHO_SPOKE, WHOM_IMITATED, counted
from app.outcome.excerpts import choice_sentences, heard_in, turns
from app.outcome.weight import calibration_words, ratio_in_full
from app.privacy.masking import MASKED
from app.records import Candidate, Comparison, Recording, Search
from app.report.pdf.blocks import (
    CELL,
    HASH,
    NOTE,
    NUMBER,
    STRONG,
    Cell,
    Rows,
    digest,
    facts,
    heading,
    listing,
)
from app.report.pdf.figure import Chart
from app.report.pdf.text import Text
from app.report.sections.outcome import outcome_box
from app.report.sections.quality import quality
from app.report.sections.rates import rates
from app.report.sections.wording import moment

_LISTED = 10  # suspects, or more if more are leads
_IMITATED = 3
_SHORT_NAME = 45  # characters, which leave room for each ratio to have one line
_PROPOSITIONS = (
    "Each ratio weighs two propositions: that the voice is this suspect's, and that it is "
    "someone else's."
)
_MASKS = f"“{MASKED}” stands for anyone whom no result of this case is about."
_TURNS = 60  # of a voice; `trident cases CASE --json` gives them all, to the millisecond


def search_page(
    search: Search, custody: Rows = (), since: Sequence[str] = (), plotted: bool = True
) -> list[Flowable]:
    mode = "Closed set" if search.closed_set else "Open set"
    gallery = counted(search.gallery_size, "suspect")
    made = f"Record {search.id}. {mode} of {gallery}, {moment(search.searched_at)}"
    story = [*quality(search.recordings), outcome_box(search, since=since)]
    story += particulars(search, "Search", made, custody)
    if search.candidates:
        story += [*_ranking(search), *_imitated(search)]
        story += [*rates(search), *[Chart(lambda: score_figure(search))] * plotted]
    return story


def particulars(
    result: Search | Comparison, kind: str, made: str, custody: Rows = ()
) -> list[Flowable]:
    heard = result.recordings if isinstance(result, Search) else [result.recording]
    about = [row for recording in heard for row in _about(recording)]
    if isinstance(result, Search):
        about += [("Voice", Text(STRONG, result.label))] if result.label else []
        chosen = [f"{sentence} " for sentence in choice_sentences(result)]
        about += [("Choice", Text(CELL, *chosen))] if chosen else []
    by = [", by ", result.examiner] if result.examiner else []
    software = f"{result.model_name}, in Trident {result.software_version}"
    table = facts(
        [
            *about,
            (kind, Text(CELL, made, *by)),
            *custody,
            ("Model", f"{software}. Device: {result.device.name}"),
            ("Model SHA-256", Text(HASH, result.model_sha256)),
            ("Calibration", calibration_words(result.calibration)),
        ]
    )
    return [*heading("Recording and analysis"), table]


def _about(recording: Recording) -> list[tuple[str, Cell]]:
    band = {True: ", telephone band", False: ", wideband", None: ""}[recording.narrowband]
    speech = f"{recording.net_speech_s:,.1f} s, in a recording of {recording.duration_s:,.1f} s"
    coding = f"{recording.codec}, {recording.source_rate:,} Hz{band}"
    part = heard_in(recording, _TURNS) or _whole(recording)
    return [
        ("File", Text(STRONG, recording.name)),
        ("SHA-256", digest(recording.sha256)),
        ("Part heard", Text(CELL, part)),
        ("Net speech", Text(CELL, f"{speech} ({coding}, {recording.size_bytes:,} bytes)")),
    ]


def _whole(recording: Recording) -> str:
    channel = f" on channel {recording.channel}" if recording.channel else ""
    speech = turns(recording.speech_ranges, _TURNS)
    return "The whole recording" + (f", with speech{channel} at {speech}" if speech else "")


def _ranking(search: Search) -> list[Flowable]:
    leads = sum(candidate.lead for candidate in search.candidates)
    listed = search.candidates[: max(_LISTED, leads)]
    columns = [("Rank", 30), ("Suspect", None), ("Refs", 27), ("Score", 36)]
    columns += [("Threshold", 50)] if search.threshold else []
    rows = [
        [
            Text(NUMBER, str(candidate.rank)),
            Text(STRONG if candidate.lead else CELL, candidate.name),
            Text(NUMBER, str(candidate.reference_count)),
            Text(NUMBER, f"{candidate.score:.3f}"),
            *_standing(search, candidate),
            Text(CELL, ratio_in_full(candidate.ratio)),
        ]
        for candidate in listed
    ]
    ratio_width = 222 if all(len(each.name) <= _SHORT_NAME for each in listed) else 160
    gallery = counted(search.gallery_size, "suspect")
    extent = (
        gallery if len(listed) == search.gallery_size else f"the first {len(listed)} of {gallery}"
    )
    return [
        *heading(f"{WHO_SPOKE if search.imitated else 'Ranking'}: {extent}"),
        listing(
            [*columns, ("Likelihood ratio", ratio_width)], rows, {0, 2, 3}, marked=range(leads)
        ),
        Text(NOTE, _PROPOSITIONS),
        *[Text(NOTE, _MASKS)] * any(each.name == MASKED for each in listed),
    ]


def _standing(search: Search, candidate: Candidate) -> list[Flowable]:
    if search.threshold is None:
        return []
    if candidate.lead:
        return [Text(CELL, "passes")]
    return [Text(CELL, "no lead" if candidate.score > search.threshold.value else "below")]


def _imitated(search: Search) -> list[Flowable]:
    if not search.imitated:
        return []
    rows = [
        [Text(NUMBER, str(each.rank)), Text(CELL, each.name), Text(NUMBER, f"{each.score:.3f}")]
        for each in search.imitated[:_IMITATED]
    ]
    columns = [("Rank", 32), ("Suspect", None), ("Likeness", 56)]
    return [*heading(WHOM_IMITATED), listing(columns, rows, {0, 2}), Text(NOTE, IMITATED_NOTE)]
