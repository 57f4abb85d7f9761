"""The workspace's signing key, and the senders whose keys it knows."""

import hashlib
import re
import secrets

from nacl.signing import SigningKey

from app.bundles.records import Sender, spaced
from app.errors import CaseworkError
from app.names import clean_examiner, clean_name, printable
from app.workspace import Workspace
from database import audit
from database.queries import imports
from database.session import Session
from database.tables.imports import SenderRow

_DIGITS = 40  # of a fingerprint: 160 bits of the public key's SHA-256
_SEED_BYTES = 32


def fingerprint_of(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:_DIGITS]


def signing_key(workspace: Workspace) -> SigningKey | None:
    """None for a read-only workspace of an older format, whose key wouldn't outlast its opening."""
    if workspace.store.in_memory:
        return None
    with workspace.store.reading() as session:
        return _key(session)


def own_fingerprint(workspace: Workspace) -> str | None:
    """The fingerprint of this workspace's key, in groups of four digits."""
    key = signing_key(workspace)
    return spaced(fingerprint_of(bytes(key.verify_key))) if key else None


def renew_key(workspace: Workspace, examiner: str = "") -> str:
    """Replace a key that someone else may have, as from a backup. Returns the new fingerprint."""
    seed = secrets.token_bytes(_SEED_BYTES)
    new = spaced(fingerprint_of(bytes(SigningKey(seed).verify_key)))
    with workspace.store.writing() as session:
        imports.set_signing_seed(session, seed)
        _log(session, "signing key renewed", new, examiner)
    return new


def list_senders(workspace: Workspace) -> list[Sender]:
    with workspace.store.reading() as session:
        return [Sender(spaced(row.fingerprint), row.name) for row in imports.senders(session)]


def trust_sender(workspace: Workspace, fingerprint: str, name: str, examiner: str = "") -> Sender:
    """Name a sender's key. Take the fingerprint from its owner, and not from a bundle."""
    digits, name = _clean(fingerprint), clean_name(name, "sender")
    with workspace.store.writing() as session:
        session.merge(SenderRow(fingerprint=digits, name=name))
        _log(session, "sender trusted", spaced(digits), examiner)
    return Sender(spaced(digits), name)


def forget_sender(workspace: Workspace, fingerprint: str, examiner: str = "") -> None:
    digits = _clean(fingerprint)
    with workspace.store.writing() as session:
        if (row := session.get(SenderRow, digits)) is None:
            raise CaseworkError(f"No known sender has {spaced(digits)}. Check the list.")
        session.delete(row)
        _log(session, "sender forgotten", spaced(digits), examiner)


def sender_of(session: Session, digits: str | None) -> Sender:
    """What the workspace knows today of the key with this fingerprint."""
    if digits is None:
        return Sender(None)
    known, key = session.get(SenderRow, digits), _key(session)
    own = key is not None and digits == fingerprint_of(bytes(key.verify_key))
    return Sender(spaced(digits), known.name if known else None, own)


def _key(session: Session) -> SigningKey | None:
    seed = imports.signing_seed(session)
    return SigningKey(seed) if isinstance(seed, bytes) and len(seed) == _SEED_BYTES else None


def _clean(fingerprint: str) -> str:
    digits = "".join(fingerprint.split()).lower()
    if not re.fullmatch(f"[0-9a-f]{{{_DIGITS}}}", digits):
        raise CaseworkError(
            f"{printable(fingerprint)} is not a fingerprint. Give all {_DIGITS} hexadecimal digits "
            "that `trident bundle key` prints in the sender's workspace."
        )
    return digits


def _log(session: Session, what: str, fingerprint: str, examiner: str) -> None:
    who = clean_examiner(examiner)
    audit.record(session, audit.Action.SETTING, examiner=who, what=what, fingerprint=fingerprint)
