"""Batches and their summaries, as text for a terminal or as lines of JSON."""

import click

from app.batches.export import to_json
from app.batches.files import list_files
from app.batches.queue import Batch, list_batches
from app.batches.summary import ORDERS, Line, chance_sentence, summarise, tally
from app.cli.output import echo_listing
from app.cli.output.tables import table
from app.outcome import json_lines
from app.records import Failure
from app.sorting import in_order
from app.workspace import Workspace


def show_batches(workspace: Workspace, as_json: bool) -> None:
    batches = list_batches(workspace)
    rows = [
        (b.id, f"{b.added_at:%Y-%m-%d %H:%M}", b.searched, b.failed, b.waiting, _title(b))
        for b in batches
    ]
    lines = table(
        ("Batch", "Added (UTC)", "Searched", "Errors", "Waiting", "Calls"), rows, {0, 2, 3, 4}
    )
    echo_listing(as_json, map(_batch_json, batches), lines, "There are no batches.")


def show_summary(
    workspace: Workspace, batch_id: int, top: int, as_json: bool, sort: str | None = None
) -> None:
    """With JSON, the totals go to stderr."""
    files = list_files(workspace, batch_id, (top or None) if as_json else 1)
    lines = summarise(files)
    if sort:
        lines = in_order(lines, ORDERS[sort], sort not in ("file", "outcome", "suspect"))
    header = "Outcome", "Score", "Threshold", "Voices", "Speech", "Disguise", "Call"
    items = (to_json(line.file.name, line.file.result) for line in lines)
    echo_listing(as_json, items, table(header, list(map(_row, lines)), range(1, 6)))
    totals = [f"{tally(lines)}.", chance_sentence(files)]
    if any(isinstance(file.result, Failure) and file.result.headerless for file in files):
        totals.append(
            "If the files with no known header come from a telephone system, name their format: "
            f"trident batch --retry {batch_id} --raw-format mulaw --raw-rate 8000"
        )
    click.echo("\n".join(filter(None, totals)), err=as_json)


def _row(line: Line) -> tuple[object, ...]:
    score, threshold = ("" if x is None else f"{x:.3f}" for x in (line.score, line.threshold))
    speech = f"{line.search.net_speech_s:.1f} s" if line.search else ""
    call = line.file.name + (f" ({line.suspects})" if line.suspects else "")
    call += f"\n  {line.note}" if line.note else ""
    return line.status, score, threshold, line.voices or "", speech, line.disguise_text, call


def _title(batch: Batch) -> str:
    return f"{batch.name} (case: {batch.options.case})"


def _batch_json(batch: Batch) -> json_lines.Json:
    return {
        "batch": batch.id,
        "name": batch.name,
        "case": batch.options.case,
        "added_at": json_lines.time(batch.added_at),
        "searched": batch.searched,
        "errors": batch.failed,
        "waiting": batch.waiting,
    }
