"""The section on custody: what was checked for this report, and what that can't show."""

from reportlab.platypus import Flowable

from app.outcome.numbers import counted, utc
from app.privacy.masking import MASKED
from app.report.contents import Contents
from app.report.pdf.blocks import Fact, facts, hash_text, heading
from app.report.pdf.text import BODY, CELL, STRONG, Text

_LISTED = 40  # faults of the database and the log

_CHAIN = (
    "Each import, enrolment, search, setting, export and erasure enters the workspace's audit log. "
    "Each entry holds a hash of what it stored, and the hash of the entry before it. So the hash "
    "of the last entry, the head, stands for the whole history up to this report."
)
_BOUNDS = (
    (
        "It can show",
        "That a stored record, an evidence file or an entry was changed or removed. Given the head "
        "above, it also shows a log that was cut short or rewritten after this report.",
    ),
    (
        "It cannot show",
        "That the workspace was not rebuilt, log and all, before any head left the laboratory. "
        "That a recording was genuine when it came in. That the names and times are true: they "
        "are those that were typed, and the computer's clock. What was done in another workspace, "
        "or in a copy of this one.",
    ),
)
DAMAGED_THERE = "The workspace that the case came from did not verify when it was exported."
_NOT_IMPORTED = (
    "That workspace's log, and any search of these recordings in its other cases. So there may "
    "have been more tries than this report lists. A suspect whom no result is about reads "
    f"“{MASKED}”."
)
_NO_LOG = "None. The workspace is read-only, and was made before there was an audit log."


def custody_page(contents: Contents) -> list[Flowable]:
    story: list[Flowable] = [*heading("Checked when this report was written"), _checks(contents)]
    if sentences := damage_sentences(contents):
        story += [*heading("Damage"), *(Text(BODY, sentence) for sentence in sentences)]
    story += [*heading("The audit log", room=200), Text(BODY, _CHAIN), facts(_head(contents))]
    if origin := contents.origin:
        by = [", by ", origin.exported_by] if origin.exported_by else []
        rows: list[Fact] = [
            ("Name there", origin.case),
            ("Sender", Text(CELL if origin.sender.known else STRONG, origin.sender.sentence)),
            ("Exported", Text(CELL, utc(origin.exported_at), *by)),
            ("Imported", utc(origin.imported_at)),
            ("Bundle's SHA-256", hash_text(origin.bundle_sha256)),
            ("Head there", hash_text(origin.chain_head) if origin.chain_head else "It had no log."),
            ("What stayed there", _NOT_IMPORTED),
        ]
        story += [*heading("Imported from another workspace", room=120), facts(rows)]
    return story


def damage_sentences(contents: Contents) -> list[str]:
    """A sentence for each damage that was found."""
    files = zip(contents.damaged, contents.faults.items(), strict=False)
    said = [
        f"The stored copy of {name} ({sha256[:12]}) {fault}." for name, (sha256, fault) in files
    ]
    damages = contents.verification.damages
    said += [damage.text for damage in damages[:_LISTED]]
    if more := len(damages[_LISTED:]):
        said.append(f"`trident verify` lists {counted(more, 'more fault')}.")
    return said + [DAMAGED_THERE] * bool(contents.origin and contents.origin.damages)


def _checks(contents: Contents) -> Flowable:
    checked = contents.verification
    files = Text(CELL, "Every stored file that this report lists matches its SHA-256.")
    if contents.damaged:
        files = Text(STRONG, f"Missing or changed: {counted(len(contents.damaged), 'file')}.")
    records = Text(CELL, "The whole database and log were checked. No damage was found.")
    if checked.damages:
        records = Text(STRONG, f"Damaged: {counted(len(checked.damages), 'fault')}.")
    elif checked.head is None:
        records = Text(CELL, "With no log, an edited or removed record would not be noticed.")
    notes = [("Note", note) for note in checked.notes[:_LISTED]]
    return facts([("Evidence", files), ("Records and log", records), *notes])


def _head(contents: Contents) -> list[Fact]:
    head = contents.verification.head
    if head is None:
        return [("Head", _NO_LOG if contents.intact else "None was found.")]
    check = (
        "In the workspace, run “trident verify --head” with that hash. “trident reports” gives "
        "the SHA-256 of each PDF that was issued, to compare with this file's."
    )
    return [
        ("Head", [Text(CELL, f"Entry {head.number:,}, of {utc(head.at)}"), hash_text(head.sha256)]),
        ("To check it", check),
        *_BOUNDS,
    ]
