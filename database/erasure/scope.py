"""What one erasure reaches. `app.privacy.scope` works it out."""

from dataclasses import dataclass, field

from database.erasure.uses import Use
from database.tables.recordings import AnalysisRow


@dataclass
class Scope:
    """Everything that one erasure reaches."""

    suspects: set[int]
    case_id: int | None  # if it is of a whole case
    people: set[int] = field(default_factory=set)  # of a case: known ones and unknown callers
    files: dict[str, str] = field(default_factory=dict)  # to be deleted: hash and name
    kept: dict[str, list[Use]] = field(default_factory=dict)  # files that stay, and for whom
    shared_exhibits: int = 0  # files that go or stay as the analyst chooses
    uses: list[Use] = field(default_factory=list)  # rows that will say "erased"
    analyses: list[AnalysisRow] = field(default_factory=list)  # that lose their voiceprint
    calls: list[int] = field(default_factory=list)  # that leave the archive
