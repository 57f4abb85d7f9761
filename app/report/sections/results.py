"""The page of one search or comparison: all that another examiner needs to check it."""

from collections.abc import Sequence
from dataclasses import replace

from reportlab.platypus import Flowable, Table

from app.charts import score_figure
from app.charts.fonts import BOLD
from app.charts.palette import PAPER
from app.outcome import explanation, person, recordings_of, title, warnings_of
from app.outcome.disguise import IMITATED_NOTE, WHO_SPOKE, WHOM_IMITATED, disguise_sentence
from app.outcome.excerpts import choice_sentences, heard_in, named_part, turns
from app.outcome.numbers import counted, utc
from app.outcome.quality import finding_sentence, quality_in_brief
from app.outcome.rates import calibration_words, error_rates, key_rate
from app.outcome.ratios import ratio_in_full, ratio_sentence
from app.privacy.masking import MASKED
from app.records import Candidate, Comparison, Outcome, Recording, Search
from app.report.contents import named_suspect
from app.report.pdf.blocks import Cell, Fact, box, facts, hash_text, heading, listing
from app.report.pdf.figure import Chart
from app.report.pdf.text import CELL, HASH, LABEL, NOTE, NUMBER, STRONG, Style, Text

_LISTED = 10  # suspects, or more if more are leads
_IMITATED = 3
# The ratios' column gets the room that the names leave: the longest name's characters, to points.
_RATIO_WIDTHS, _LEAST_RATIO_WIDTH = {14: 260, 45: 222}, 160
_PROPOSITIONS = (
    "Each ratio weighs two propositions: that the voice is this suspect's, and that it is "
    "someone else's."
)
_MASKS = f"“{MASKED}” stands for anyone whom no result of this case is about."
_TURNS = 60  # turns of a voice; `trident cases CASE --json` lists them all


def search_page(
    search: Search, custody: Sequence[Fact], since: Sequence[str], plotted: bool
) -> list[Flowable]:
    mode = "Closed set" if search.closed_set else "Open set"
    gallery = counted(search.gallery_size, "suspect")
    made = f"Record {search.id}. {mode} of {gallery}, {utc(search.searched_at)}"
    story = [*_quality(search), outcome_box(search, since=since)]
    story += _particulars(search, "Search", made, custody)
    if search.candidates:
        story += [*_ranking(search), *_imitated(search), *_error_rates(search)]
        story += [Chart(lambda: score_figure(search))] if plotted else []
    return story


def comparison_page(comparison: Comparison, custody: Sequence[Fact]) -> list[Flowable]:
    made = f"Record {comparison.id}, {utc(comparison.compared_at)}"
    rows = [
        [
            [Text(CELL, named_part(known)), hash_text(known.sha256)],
            [Text(NUMBER, f"{known.net_speech_s:,.1f} s")],
        ]
        for known in comparison.known
    ]
    suspect = comparison.suspect
    against = ("the references of ", person(suspect)) if suspect else ("a recording",)
    story = [*_quality(comparison), outcome_box(comparison)]
    story += _particulars(comparison, "Comparison", made, custody)
    story += heading("Compared with ", *against)
    story.append(listing([("File and SHA-256", None), ("Net speech", 62)], rows, {1}))
    if comparison.score is not None:
        story += [*_error_rates(comparison), Chart(lambda: score_figure(comparison))]
    return story


def outcome_box(
    result: Search | Comparison, caption: Sequence[str] = (), since: Sequence[str] = ()
) -> Table:
    """The outcome, with everything that qualifies it.

    A box with a `caption` stands on the first page, so it also gives the quality and the key rate.
    `since` is a sentence on what has become of the suspect.
    """
    lead = result.outcome is Outcome.LEAD
    if isinstance(result, Comparison):
        name, ratio = result.against, None if result.score is None else result.ratio
    else:
        suspect = named_suspect(result)
        name, ratio = (suspect.name, suspect.ratio) if suspect else ("", None)
    sentence, disguise = explanation(result), result.recording.disguise
    lines = [Text(LABEL, *caption)] if caption else []
    if caption and (quality := quality_in_brief(recordings_of(result))):
        lines.append(Text(CELL, quality))
    lines += [
        Text(
            Style(size=12, font=BOLD, colour=PAPER.attention if lead else PAPER.accent),
            title(result),
        ),
        Text(Style(size=10), *(sentence.partition(name) if name else [sentence])),
    ]
    notes = [
        ratio_sentence(ratio) if ratio else "",
        key_rate(result) if caption else "",
        disguise_sentence(disguise) if disguise else "",
    ]
    lines += [Text(CELL, note) for note in notes if note]
    lines += [Text(STRONG, *since)] if since else []
    lines += [Text(STRONG, "Warning: ", text) for text in warnings_of(result)]
    return box(lines, lead)


def _quality(result: Search | Comparison) -> list[Flowable]:
    """A measure that falls short has its own line. The rest run on, to keep a search to a page."""
    story: list[Flowable] = []
    recordings = recordings_of(result)
    for recording in recordings:
        if quality := recording.quality:
            of = [" of ", named_part(recording)] if len(recordings) > 1 else []
            story.append(Text(STRONG, "Quality", *of, f": {quality.grade}"))
            good = [each for each in quality.findings if each.grade == "good"]
            story += [Text(CELL, finding_sentence(f)) for f in quality.findings if f not in good]
            if good:
                story.append(Text(replace(NOTE, before=0), " ".join(map(finding_sentence, good))))
    return story


def _error_rates(result: Search | Comparison) -> list[Flowable]:
    words = "Error rates and threshold" if result.threshold else "Error rates"
    return [*heading(words, room=125), facts(error_rates(result))]


def _particulars(
    result: Search | Comparison, kind: str, made: str, custody: Sequence[Fact]
) -> list[Flowable]:
    about = [row for recording in recordings_of(result) for row in _about(recording)]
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
        ("SHA-256", hash_text(recording.sha256)),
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
            *_against_threshold(search, candidate),
            Text(CELL, ratio_in_full(candidate.ratio)),
        ]
        for candidate in listed
    ]
    longest = max((len(each.name) for each in listed), default=0)
    fitting = (width for characters, width in _RATIO_WIDTHS.items() if longest <= characters)
    ratio_width = next(fitting, _LEAST_RATIO_WIDTH)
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


def _against_threshold(search: Search, candidate: Candidate) -> list[Flowable]:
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
