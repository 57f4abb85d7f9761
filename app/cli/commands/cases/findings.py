"""`trident findings`."""

from pathlib import Path

import click

from app.cli.commands.updating import update_findings
from app.cli.options import (
    checked_by,
    count_given,
    examiner_option,
    json_option,
    row_number,
    workspace_option,
)
from app.cli.output import echo_listing, warn
from app.names import clean_note, indented


@click.command()
@click.argument("case")
@click.option("--confirm", metavar="N", type=row_number, help="Confirm this finding.")
@click.option("--reject", metavar="N", type=row_number, help="Reject this finding.")
@click.option("--note", metavar="TEXT", callback=checked_by(clean_note), help="The reason.")
@click.option("--person", metavar="NAME", help="Decide on this person, not the finding's own.")
@click.option(
    "--role",
    type=click.Choice(["victim", "witness", "officer"], case_sensitive=False),
    help="With --confirm and --person: make the voice that person's reference in the case.",
)
@click.option(
    "--blind", metavar="N", type=row_number, help="Hide its decision until a second examiner's."
)
@click.option("--unblind", metavar="N", type=row_number, help="Cancel that second review.")
@click.option("--links", is_flag=True, help="List the links between voices, near ones too.")
@click.option("--link", metavar="N M", nargs=2, type=row_number, help="They have one caller.")
@click.option("--cut", metavar="N M", nargs=2, type=row_number, help="They have two callers.")
@click.option("--update", is_flag=True, help="Search, link and pool whatever is out of date.")
@click.option("--verbose", "-v", is_flag=True, help="Explain every finding.")
@examiner_option
@json_option
@workspace_option
def findings_command(
    case: str,
    confirm: int | None,
    reject: int | None,
    note: str | None,
    person: str | None,
    role: str | None,
    blind: int | None,
    unblind: int | None,
    links: bool,
    link: tuple[int, int] | None,
    cut: tuple[int, int] | None,
    update: bool,
    verbose: bool,
    examiner: str,
    as_json: bool,
    workspace: Path,
) -> None:
    """List who speaks in each call of a case, or review one finding."""
    reviewed, pair = confirm or reject, link or cut
    if count_given(confirm, reject, blind, unblind, links, link, cut) > 1:
        raise click.UsageError("Make one decision at a time.")
    if reviewed and not note:
        raise click.UsageError("A review needs a reason. Say what you heard, with --note TEXT.")
    if note is not None and not (reviewed or pair):
        raise click.UsageError(
            "--note is the reason for --confirm, --reject, --link or --cut. "
            "For a note on a call, use `trident calls CASE N --note TEXT`."
        )
    if (person is not None and not reviewed) or (role and not (confirm and person)):
        raise click.UsageError("--person goes with a review, and --role with --confirm --person.")

    from app.cases import callers, findings, people, reviews
    from app.cases.overview import case_overview
    from app.cli.output.findings import finding_lines
    from app.outcome import findings_json
    from app.outcome.findings import link_sentence
    from app.outcome.numbers import counted
    from app.records.findings import Role, Verdict
    from app.workspace import Workspace

    with Workspace(workspace, create=False) as opened:
        if reviewed:
            if role and person:
                reviews.check_reviewer(opened, case, reviewed, examiner)
                marked = people.mark_voice(opened, case, reviewed, person, Role(role), examiner)
                named = marked.known_as or marked.person
            else:
                named = None if person is None else people.find_person(opened, case, person)
            verdict = Verdict.CONFIRMED if confirm else Verdict.REJECTED
            reviews.review_finding(opened, case, reviewed, verdict, note or "", examiner, named)
        elif blind:
            reviews.ask_second_review(opened, case, [blind], examiner)
        elif unblind:
            reviews.cancel_second_review(opened, case, [unblind], examiner)
        elif pair:
            decide = callers.add_link if link else callers.cut_link
            decide(opened, case, *pair, note or "", examiner)
        if reviewed or pair or update:
            update_findings(opened, case)
        if links:
            found = callers.list_links(opened, case)
            said = (indented(link_sentence(each)) for each in found)
            echo_listing(as_json, map(findings_json.link, found), said, "There are no links.")
            return
        numbers = pair or list(filter(None, [reviewed, blind, unblind]))
        shown = [findings.get_finding(opened, case, number) for number in numbers]
        shown = shown or findings.list_findings(opened, case)
        pending = case_overview(opened, case).pending
    lines = (line for each in shown for line in finding_lines(each, verbose))
    echo_listing(as_json, map(findings_json.finding, shown), lines, "The case has no calls.")
    if pending:
        warn([f"{counted(pending, 'voice')} must be searched or linked again. Add --update."])
