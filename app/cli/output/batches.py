"""Batches and their summaries, as text for a terminal or as lines of JSON."""

import json

import click

from app.batches.export import to_json
from app.batches.files import list_files
from app.batches.queue import Batch, list_batches
from app.batches.summary import ORDERS, Line, chance_sentence, summarise, tally
from app.outcome import json_lines
from app.records import Failure
from app.sorting import in_order
from app.workspace import Workspace


def show_batches(workspace: Workspace, as_json: bool) -> None:
    batches = list_batches(workspace)
    if not as_json:
        head = " Batch  Added (UTC)       Searched  Errors  Waiting  Calls"
        click.echo(head if batches else "There are no batches.")
    for batch in batches:
        click.echo(json.dumps(_batch_json(batch)) if as_json else _batch_text(batch))


def show_summary(
    workspace: Workspace, batch_id: int, top: int, as_json: bool, sort: str | None = None
) -> None:
    """With JSON, the totals go to stderr."""
    files = list_files(workspace, batch_id, (top or None) if as_json else 1)
    lines = summarise(files)
    if sort:
        lines = in_order(lines, ORDERS[sort], sort not in ("file", "outcome", "suspect"))
    if not as_json:
        click.echo("Outcome          Score  Threshold  Voices   Speech  Disguise  Call")
    for line in lines:
        file = line.file
        click.echo(json.dumps(to_json(file.name, file.result)) if as_json else _text(line))
    totals = [f"{tally(lines)}.", chance_sentence(files)]
    if any(isinstance(file.result, Failure) and file.result.headerless for file in files):
        totals.append(
            "If the files with no known header come from a telephone system, name their format: "
            f"trident batch --retry {batch_id} --raw-format mulaw --raw-rate 8000"
        )
    click.echo("\n".join(filter(None, totals)), err=as_json)


def _text(line: Line) -> str:
    def cell(number: float | None, form: str) -> str:
        return "" if number is None else format(number, form)

    speech = f"{line.search.net_speech_s:.1f} s" if line.search else ""
    text = (
        f"{line.status:13}  {cell(line.score, '.3f'):>7}  {cell(line.threshold, '.3f'):>9}  "
        f"{line.voices or '':>6}  {speech:>7}  {line.disguise_text:>8}  "
        f"{line.file.name}{f' ({line.suspects})' if line.suspects else ''}"
    )
    return f"{text}\n    {line.note}" if line.note else text


def _batch_text(batch: Batch) -> str:
    return (
        f"{batch.id:6}  {batch.added_at:%Y-%m-%d %H:%M}  {batch.searched:8}  {batch.failed:6}  "
        f"{batch.waiting:7}  {batch.name} (case: {batch.options.case})"
    )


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
