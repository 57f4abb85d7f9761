"""What exporting and importing a case return."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.errors import CaseworkError

SUFFIX = ".tridentcase"


class BundleLocked(CaseworkError):
    """The bundle's passphrase is missing or wrong."""


class CaseExists(CaseworkError):
    """The case's name is taken. Another name will do."""


def spaced(digits: str) -> str:
    """A fingerprint as people read it out."""
    return " ".join(digits[start : start + 4] for start in range(0, len(digits), 4)).upper()


@dataclass(frozen=True)
class Sender:
    """Who signed a bundle, as far as this workspace knows."""

    fingerprint: str | None  # None for an unsigned bundle
    name: str | None = None  # None unless an analyst has trusted that fingerprint
    own: bool = False  # it is this workspace's key

    @property
    def known(self) -> bool:
        return self.own or self.name is not None

    @property
    def sentence(self) -> str:
        if self.fingerprint is None:
            return "Unsigned. Nothing shows who made the bundle, or that nobody has edited it."
        if self.known:
            who = "this workspace" if self.own else self.name
            return f"Signed by {who}, with the fingerprint {self.fingerprint}."
        return (
            f"Signed by an unknown sender, with the fingerprint {self.fingerprint}. "
            "Anyone can edit a bundle and sign it anew, so ask the sender for their fingerprint."
        )


@dataclass(frozen=True)
class Exported:
    path: Path
    sha256: str
    size_bytes: int
    encrypted: bool
    involved: tuple[str, ...]  # the suspects whose names, references and templates it holds
    masked: int  # the other suspects in its rankings
    notes: tuple[str, ...]  # always show them
    fingerprint: str | None = None  # of the key that signed it


@dataclass(frozen=True)
class Origin:
    """Where an imported case came from."""

    bundle_sha256: str
    case: str  # its name there
    exported_at: datetime
    exported_by: str  # empty if nobody was named
    chain_head: str  # of the exporting workspace's log
    imported_at: datetime
    records: dict[int, int]  # each search's number here, and its number there
    damages: int = 0  # that verifying the exporting workspace found
    sender: Sender = Sender(None)


@dataclass(frozen=True)
class Imported:
    case: str
    origin: Origin
    searches: int
    comparisons: int
    evidence_files: int
    involved: tuple[str, ...]  # stored with the case, and not in the gallery
    notes: tuple[str, ...]  # always show them
