"""A report names only the suspects whom a bundle of its case would name."""

from collections.abc import Collection

from app.privacy.masked_records import OwnKinds, masked_records
from app.privacy.masking import TextKind
from app.records.findings import Call, CallDetails, Finding, FindingReview, Person, VoiceLink
from app.report.contents import Contents, Unsearched
from app.workspace import Workspace


def masked(
    workspace: Workspace, contents: Contents, include: Collection[str]
) -> tuple[Contents, Contents]:
    """Returns the contents to print, and a copy in which only the suspects are masked.

    The copy keeps each text as it is stored, so that an erasure can find the kept report by it.
    `include` names further suspects to show.
    """
    own: OwnKinds = {
        Unsearched: {"name": TextKind.FILE_NAME},
        Call: {"file": TextKind.FILE_NAME},
        CallDetails: dict.fromkeys(("exhibit", "from_number", "to_number"), TextKind.TYPED),
        Person: {"name": TextKind.TYPED},
        Finding: {"file": TextKind.FILE_NAME, "voice": TextKind.TYPED},
        FindingReview: {"reason": TextKind.TYPED},
        VoiceLink: {"reason": TextKind.TYPED},
    }
    return masked_records(workspace, contents.case.name, contents, include, own)
