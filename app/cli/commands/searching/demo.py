"""`trident demo`."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app.cli.options import (
    workspace_option,
)
from app.cli.output import progress_bar, say


@click.command()
@workspace_option
def demo_command(workspace: Path) -> None:
    """Try Trident on a small fraud ring of synthetic voices.

    It opens the window or, with no display, prints the rankings and findings, and writes the PDF.
    The demo has a workspace of its own, and never uses a real one.
    """
    from app.cases.findings import list_findings
    from app.cli.commands.window import has_display, open_window
    from app.cli.output.results import result_text
    from app.demo import CASE, build_demo, claim_folder
    from app.outcome.findings import headline, voice_title
    from app.workspace import Workspace

    folder = claim_folder(workspace)
    say(f"The demo's voices are synthetic. Its workspace is {folder}", err=True)
    with Workspace(folder) as opened, progress_bar() as job:
        searches = build_demo(opened, job)
        if not has_display():
            from app.report import write_report

            for search in searches:
                say(result_text(search.recording.name, search) + "\n")
            for finding in list_findings(opened, CASE):
                say(f"{voice_title(finding)}: {headline(finding)}")
            # No report is written into a workspace, but the demo keeps all of itself in one folder.
            pdf = opened.folder / "demo-report.pdf"
            with TemporaryDirectory() as elsewhere:
                write_report(opened, CASE, Path(elsewhere) / pdf.name, job)
                shutil.move(Path(elsewhere) / pdf.name, pdf)
            say(f"The report is saved as {pdf}")
            return
    sys.exit(open_window(folder))
