"""`trident report`, `reports`, `laboratory` and `export`."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from app.cli.commands.starting import open_or_start
from app.cli.options import (
    case_name,
    examiner_option,
    include_option,
    json_option,
    output_option,
    overwrite_option,
    row_number,
    signer_option,
    top_option,
    workspace_option,
)
from app.cli.output import progress_bar, warn
from app.names import indented, printable


@click.command()
@click.argument("case", callback=case_name)
@output_option("FILE.pdf", "Where to write it. An earlier report of this case there is replaced.")
@click.option(
    "--search",
    metavar="RECORD",
    type=int,
    help="Report only this search of the case, by its record number, with the annex.",
)
@click.option(
    "--reviewer",
    metavar="NAME",
    default="",
    help="Who has reviewed it. Without one, it says that it is not reviewed.",
)
@click.option(
    "--amendment", metavar="WHY", default="", help="Why it replaces the case's earlier report."
)
@click.option("--annex", is_flag=True, help="Add every search, with its ranking and hashes.")
@click.option(
    "--side-by-side", is_flag=True, help="Picture each lead and confirmed voice beside a reference."
)
@include_option
@click.option("--draft", is_flag=True, help="Give it no number, and let the earlier report stand.")
@overwrite_option
@workspace_option
def report_command(
    case: str,
    output: Path,
    search: int | None,
    annex: bool,
    overwrite: bool,
    workspace: Path,
    **given: Any,
) -> None:
    """Write the PDF report on a case. It replaces the one that was issued before."""
    from app.cases.issued_reports import ReportOptions
    from app.report import write_report
    from app.workspace import Workspace

    options = ReportOptions(**given)
    with Workspace(workspace, create=False) as opened, progress_bar() as job:
        written = write_report(
            opened,
            case,
            output.expanduser(),
            job,
            search,
            options,
            overwrite=overwrite,
            annex=annex,
        )
    click.echo(f"The report is saved as {printable(str(output))}")
    if issued := written.issued:
        replacing = f", and replaces report {issued.replaces}" if issued.replaces else ""
        click.echo(f"It is report {issued.number}{replacing}. SHA-256 {issued.sha256}", err=True)
    warn(map(printable, written.warnings))


@click.command()
@click.argument("case")
@click.option(
    "--save", metavar="N", type=row_number, help="Write report N again, as it was issued."
)
@output_option("FILE.pdf", "Where to write it.", required=False)
@overwrite_option
@signer_option
@json_option
@workspace_option
def reports_command(
    case: str,
    save: int | None,
    output: Path | None,
    overwrite: bool,
    as_json: bool,
    workspace: Path,
) -> None:
    """List the reports that were issued on a case, each with the SHA-256 of its PDF.

    The workspace keeps each PDF, and --save writes one again.
    """
    if (save is None) != (output is None):
        raise click.UsageError("Give --save N together with -o FILE.pdf.")

    from app.cases.issued_reports import list_reports, successors
    from app.outcome.numbers import utc
    from app.output.kept_reports import kept_reports, save_report
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if save and output:
            sha256 = save_report(opened, case, save, output.expanduser(), overwrite=overwrite)
            saved = {"number": save, "output": str(output), "sha256": sha256}
            words = f"Report {save} is saved as {printable(str(output))}\n  SHA-256 {sha256}"
            click.echo(json.dumps(saved) if as_json else words)
            return
        issued, kept = list_reports(opened, case), kept_reports(opened, case)
    replaced_by = successors(issued)
    if not issued and not as_json:
        click.echo("No report has been issued on this case.")
    for report in issued:
        later = replaced_by.get(report.number)
        if as_json:
            more = {"issued_at": report.issued_at.isoformat(), "replaced_by": later}
            click.echo(json.dumps(asdict(report) | more | {"kept": report.number in kept}))
            continue
        review = f"reviewed by {report.reviewer}" if report.reviewer else "not reviewed"
        status = f"replaced by report {later}" if later else "stands"
        click.echo(
            f"Report {report.number}, {utc(report.issued_at)}, on {report.scope}, "
            f"{review}: {status}\n  SHA-256 {report.sha256}"
        )
        if report.imported:
            click.echo("  It was issued from the workspace that the case came from.")
        if report.number not in kept:
            click.echo("  The workspace holds no copy of it.")
        if report.replaces:
            click.echo(f"  It replaces report {report.replaces}. {indented(report.reason)}")


@click.command()
@click.option("--name", metavar="TEXT", help="The laboratory's name.")
@click.option("--address", metavar="TEXT", help="Its postal address.")
@click.option("--contact", metavar="TEXT", help="A telephone number or e-mail address.")
@examiner_option
@json_option
@workspace_option
def laboratory_command(examiner: str, as_json: bool, workspace: Path, **given: str | None) -> None:
    """Show or set the laboratory that reports name. An empty TEXT clears a detail."""
    from app.workspace.laboratory import laboratory, set_laboratory

    changes = {detail: text for detail, text in given.items() if text is not None}
    with open_or_start(workspace, bool(changes)) as opened:
        details = laboratory(opened)
        if changes:
            details = set_laboratory(opened, replace(details, **changes), examiner)
    lines = (
        f"{name.capitalize()}: {text or 'not recorded'}" for name, text in asdict(details).items()
    )
    click.echo(json.dumps(asdict(details)) if as_json else "\n".join(lines))


@click.command()
@click.argument("case", required=False)
@click.option("--batch", type=int, metavar="N", help="Export this batch instead of a case.")
@output_option(
    "FILE.csv|FILE.json", "Where to write it. An earlier export of this case there is replaced."
)
@include_option
@overwrite_option
@top_option
@signer_option
@workspace_option
def export_command(
    case: str | None, batch: int | None, output: Path, top: int, workspace: Path, **options: Any
) -> None:
    """Write a case's or a batch's searches as JSON, or as CSV with their findings.

    Uninvolved suspects are masked.
    """
    if (case is None) == (batch is None):
        raise click.UsageError("Give either a CASE or --batch N.")

    from app.batches.export import export_batch, export_searches
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if batch is not None:
            export_batch(opened, batch, output.expanduser(), top, **options)
        if case is not None:
            export_searches(opened, case, output.expanduser(), top, **options)
    click.echo(f"The export is saved as {printable(str(output))}")
